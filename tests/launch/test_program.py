import json
import os
import subprocess
import sys

import pytest

from brisca.config.run_line import find_program
from brisca.config.spec import BotSpec
from brisca.house_bots import HOUSE_PLAY
from brisca.launching.snapshot import changes, snapshot
from tests.launch.support import write


def noticed(spec, folder, files, **options):
    """Which of `files` count as changed once all of them have been."""
    for name, text in files.items():
        write(folder / name, text)
    record = json.loads(json.dumps(snapshot(spec, **options)))
    assert changes(spec, record) == []
    for name, text in files.items():
        write(folder / name, text + "\n# edited")
    write(folder / "new.py")
    return sorted(changes(spec, record))


def folder_bot(folder, *run, **fields):
    return BotSpec("ana", "command", run, dir=str(folder), folder=True, **fields)


def test_code_is_the_program_and_what_a_bot_writes_is_not(tmp_path):
    code = {"bot": "\x7fELF", "bot.toml": "", "lib/search.py": "", "start": "#!/bin/sh"}
    written = dict.fromkeys(
        ["bot.log", "learned.json", "q.pkl", "memory", "__pycache__/a.py", ".git/x.sh"], ""
    )
    spec = folder_bot(tmp_path, "./start", "--memory", "learned.json")
    assert noticed(spec, tmp_path, code | written) == sorted(code)


def test_the_referees_redirected_output_is_no_part_of_a_bot(tmp_path):
    spec = folder_bot(tmp_path, "python", write(tmp_path / "bot.py").name)
    source = f"from brisca.launching.snapshot import *; print(*snapshot({spec!r}, read_only=True))"
    with (tmp_path / "results.txt").open("w") as results:
        subprocess.run([sys.executable, "-c", source], stdout=results, check=True)
    assert (tmp_path / "results.txt").read_text() == "bot.py\n"


def test_data_is_part_of_a_bot_that_cannot_write(tmp_path):
    files = {"bot.py": "", "weights.pt": ""}
    assert noticed(folder_bot(tmp_path, "python", "bot.py"), tmp_path, files, read_only=True) == sorted(files)


@pytest.mark.parametrize("read_only", [False, True])
def test_a_rebuild_is_no_change(tmp_path, read_only):
    source = dict.fromkeys(["pom.xml", "src/build/Bot.java", "lib/chess.jar"], "")
    built = dict.fromkeys(["target/bot.jar", "dist/bot.js", "Bot.class", "node_modules/a/a.js"], "")
    spec = folder_bot(tmp_path, "java", "-jar", "target/bot.jar", build=("mvn",))
    assert noticed(spec, tmp_path, source | built | {"a.out": "\x7fELF"}, read_only=read_only) == sorted(
        source
    )


def test_records_and_environments_inside_the_folder_are_left_out(tmp_path):
    files = dict.fromkeys(["bot.py", "here/a.log", "runs/1/brisca.db", "env/pyvenv.cfg", "env/lib/a.py"], "")
    spec = folder_bot(tmp_path, "python", "bot.py")
    assert noticed(spec, tmp_path, files, ignore=[tmp_path / "here"], read_only=True) == ["bot.py"]


def test_a_script_is_itself_and_its_imports_but_not_its_neighbours(tmp_path):
    own = {
        "ana.py": "import os, cards\ndef choose():\n    from ai import search",
        "cards.py": "import ana",
        "ai/__init__.py": "",
        "ai/search.py": "from . import tables",
        "ai/tables.py": "not python (",
    }
    spec = BotSpec("ana", "python", (str(tmp_path / "ana.py"),), dir=str(tmp_path))
    assert noticed(spec, tmp_path, own | {"ben.py": "import cards", "ai/unused.py": ""}) == sorted(own)


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        (("node", "ana.js", "--log=ana.log"), ["ana.js"]),
        (("python", "-m", "ana"), ["ana/__main__.py", "cards.py"]),
        (("java", "-cp", "classes", "Bot"), ["classes/Bot.class"]),
    ],
)
def test_a_command_is_the_code_that_it_names(tmp_path, run, expected):
    files = dict.fromkeys(["ana.js", "ben.js", "ana.log", "cards.py", "classes/Bot.class"], "")
    spec = BotSpec("ana", "command", run, dir=str(tmp_path))
    assert noticed(spec, tmp_path, files | {"ana/__main__.py": "import cards"}) == expected


def test_a_missing_file_is_a_change_and_a_touched_one_is_not(tmp_path):
    gone, touched = write(tmp_path / "a.py"), write(tmp_path / "b.jar", "x" * 2**21)
    os.mkfifo(tmp_path / "pipe")
    spec = folder_bot(tmp_path, "python", "a.py")
    record = snapshot(spec)
    gone.unlink()
    os.utime(touched, (1, 1))
    assert changes(spec, record) == ["a.py"]
    write(touched, "y" * 2**21)
    assert changes(spec, record) == ["a.py", "b.jar"]


def test_a_house_bot_changes_with_its_play_and_not_with_the_version(monkeypatch):
    spec = BotSpec("greedy", "house", ("greedy",))
    record = snapshot(spec)
    assert changes(spec, record) == []
    monkeypatch.setattr("brisca.__version__", "99")
    assert changes(spec, {"brisca-referee": "0.1.0"}) == []
    monkeypatch.setitem(HOUSE_PLAY, "greedy", "99")
    assert "now 99" in changes(spec, record)[0]


def test_on_windows_a_path_finds_its_program_without_the_ending(tmp_path, monkeypatch):
    monkeypatch.setenv("PATHEXT", ".COM;.EXE")
    (tmp_path / "bot.EXE").touch(0o755)
    assert find_program(str(tmp_path / "bot"), windows=True) == str(tmp_path / "bot.EXE")
    assert find_program(str(tmp_path / "bot"), windows=False) is None
