import os
from dataclasses import replace

import pytest

from brisca.config.bot_argument import parse_bot
from brisca.launching.failure import StartFailure
from brisca.scheduler.workers.ray import parcel


def write(folder, *names, text=""):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def deliver(spec, home, barred=(), sandboxed=False):
    """The bot on a node, and the names of the files in the folder where it starts."""
    packed = parcel.pack(spec, barred, sandboxed=sandboxed)
    parcel.unpack(packed.archive, spec, home)
    there = parcel.moved(spec, packed.roots, home)
    files = [os.path.join(top, name) for top, _, names in os.walk(home) for name in names]
    return there, {os.path.relpath(file, there.dir) for file in files}


@pytest.fixture
def ana(tmp_path):
    folder = tmp_path / "ana"
    write(folder, "bot.toml", text='run = "./bot --weights=data/weights"')
    write(folder, "bot", "data/weights")
    (folder / "bot").chmod(0o755)
    return folder


def test_a_folder_arrives_ready_to_run(ana, tmp_path):
    there, files = deliver(parse_bot(str(ana)), tmp_path / "node")
    assert files == {"bot.toml", "bot", "data/weights"}
    assert there.dir.startswith(str(tmp_path / "node"))
    assert there.run == (f"{there.dir}/bot", "--weights=data/weights")
    assert os.access(there.run[0], os.X_OK)


def test_secrets_histories_and_other_bots_stay_behind(ana, tmp_path):
    write(ana, "event.toml", "runs/old/brisca.db", "runs/old/tokens/x.token", ".git/config", "bea/bot.py")
    write(ana, "env/pyvenv.cfg", ".brisca/venv/python")
    (ana / "peek").symlink_to("event.toml")
    _, files = deliver(parse_bot(str(ana)), tmp_path / "node", [ana / "event.toml", ana / "bea", tmp_path])
    assert files == {"bot.toml", "bot", "data/weights"}


def test_what_a_build_makes_again_is_sent_only_where_there_is_no_build(ana, tmp_path):
    write(ana, "node_modules/x.js", "target/CACHEDIR.TAG")
    spec = parse_bot(str(ana))
    assert deliver(spec, tmp_path / "a")[1] >= {"node_modules/x.js", "target/CACHEDIR.TAG"}
    assert deliver(replace(spec, build=("make",)), tmp_path / "b")[1] == {"bot.toml", "bot", "data/weights"}


@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_link_out_of_the_folder_brings_its_file_only_without_the_sandbox(ana, tmp_path, sandboxed):
    write(tmp_path, "mine.txt", "out/referee.log", text="private")
    (ana / "outside").symlink_to(tmp_path / "mine.txt")
    (ana / "barred").symlink_to(tmp_path / "out/referee.log")
    (ana / "inside").symlink_to(ana / "data")
    os.mkfifo(ana / "pipe")
    there, _ = deliver(parse_bot(str(ana)), tmp_path / "node", [tmp_path / "out"], sandboxed)
    assert os.path.islink(f"{there.dir}/outside") == sandboxed
    assert os.path.islink(f"{there.dir}/barred")
    assert os.path.realpath(f"{there.dir}/inside") == f"{there.dir}/data"


def test_a_script_brings_its_imports_and_the_files_that_it_names(tmp_path, monkeypatch):
    write(tmp_path, "work/bots/bot.py", text="import helper")
    write(tmp_path, "work/bots/helper.py", "work/bots/other.py", "work/diary.txt", "weights.json")
    monkeypatch.chdir(tmp_path / "work")
    there, files = deliver(
        parse_bot(f"bots/bot.py --from={tmp_path}/weights.json /no/such"), tmp_path / "node"
    )
    assert files == {"bots/bot.py", "bots/helper.py", "../weights.json"}
    assert there.run[1:] == (f"--from={tmp_path}/node{tmp_path}/weights.json", "/no/such")


def test_a_folder_that_is_too_large_is_refused_unread(ana):
    with (ana / "huge").open("wb") as file:
        file.truncate(parcel.MOST_BYTES + 1)
    with pytest.raises(StartFailure, match="more than the 2 GiB"):
        parcel.pack(parse_bot(str(ana)), (), sandboxed=False)
