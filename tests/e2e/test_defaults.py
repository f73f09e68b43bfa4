"""A contest with no options, through the real commands."""

import csv
import io
import json
import os
import shutil
import subprocess

import pytest

from brisca.records.folder import Folder
from tests.e2e.support import BRISCA, brisca, replays, rows, run_json, wait_for
from tests.launch.archives import BOT, ENTRY, zipped
from tests.launch.support import needs_bubblewrap, write

SHORT = ("--matches", 2, "--rounds-to-win", 1, "--move-time", "30s")
SPY = BOT.replace("run(", "import glob; print('SAW', glob.glob('../../brisca.db'))\nrun(")


def resume(*arguments, **options):
    return json.loads(brisca("resume", *arguments, "--json", **options).stdout)


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@needs_bubblewrap
@pytest.mark.slow
def test_a_class_of_archives_is_confined_named_and_played_without_its_broken_entries(tmp_path):
    entries = [
        zipped(tmp_path / "class/Ana Gil/bot.zip", ENTRY | {"bot.py": SPY}),
        zipped(tmp_path / "class/bo/bot.zip", ENTRY),
        zipped(tmp_path / "class/cy/bot.zip", ENTRY | {"bot.py": "raise SystemExit(3)"}),
        write(tmp_path / "class/di/bot.zip", "nonsense"),
    ]
    out = tmp_path / "out"
    found = rows(run_json(*entries, "--reference", "house:random", *SHORT, "--out", out))
    statuses = {name: row["status"] for name, row in found.items()}
    assert statuses == {"Ana Gil": "ok", "bo": "ok", "cy": "benched", "di": "benched"}
    assert "SAW []" in (out / "logs/Ana Gil.seat0.log").read_text()
    seen = [replay["deal_key"] for replay in replays(out) if replay["rounds"]]
    assert len(set(seen)) == len(seen) == 4

    late = zipped(tmp_path / "class/ed/bot.zip", ENTRY)
    assert "ed" in rows(resume(out, "--replace", f"Ana Gil={entries[1]}", "--add", late))
    now = {replay["deal_key"] for replay in replays(out) if replay["rounds"]}
    assert (len(now), len(now & set(seen))) == (6, 2)


@pytest.mark.slow
def test_without_a_sandbox_a_contest_is_refused_and_the_way_out_works(tmp_path):
    words = ("run", zipped(tmp_path / "ana.zip", ENTRY), "house:random", *SHORT, "--out", tmp_path / "out")
    options = {"env": os.environ | {"PATH": str(tmp_path)}}
    said = brisca(*words, status=2, **options).stderr
    assert "bubblewrap" in said and "--no-sandbox" in said and "sandbox = false" in said
    assert not (tmp_path / "out").exists()
    brisca(*words, "--no-sandbox", **options)
    assert resume(tmp_path / "out", "--matches", 4, **options)["matches"] == 4


@needs_bubblewrap
@pytest.mark.slow
def test_check_uses_the_sandbox_where_it_works(tmp_path):
    bot = write(tmp_path / "ana/bot.py", "open(__file__ + '.log', 'w')\n" + BOT)
    assert "folder is read-only" in " ".join(brisca("check", bot, status=1).stdout.split())
    done = brisca("check", bot, env=os.environ | {"PATH": str(tmp_path)})
    assert "passed all" in done.stdout and "outside the sandbox" in done.stderr


@pytest.mark.parametrize("out", ["data", "new/../data", "data/new/newer", None])
def test_a_refused_run_leaves_the_disk_as_it_found_it(tmp_path, out):
    for name in ("data/keep", "data/unpacked/keep", "data/logs/keep"):
        write(tmp_path / name, "mine")
    bots = (zipped(tmp_path / "good.zip", ENTRY), write(tmp_path / "bad.zip", "nonsense"))
    before = everything_in(tmp_path)
    brisca("run", *bots, "--no-sandbox", *(["--out", out] if out else []), status=2, cwd=tmp_path)
    assert everything_in(tmp_path) == before


@pytest.mark.parametrize("name", ["address", "tokens/far.token"])
def test_a_run_does_not_write_over_a_file_of_the_users(tmp_path, name):
    write(tmp_path / name, "Calle Mayor 1\n")
    before = everything_in(tmp_path)
    assert name in brisca("run", "far=remote", "house:random", "--out", tmp_path, status=2).stderr
    assert everything_in(tmp_path) == before


@pytest.mark.slow
def test_a_replaced_bot_keeps_its_new_path_and_the_organisers_limits(tmp_path):
    for version in ("v1", "v2"):
        write(tmp_path / f"{version}/bot.py", BOT.replace("0])", f"0], version='{version}')"))
        write(tmp_path / f"{version}/bot.toml", 'run = "bot.py"\nmemory = "1GiB"')
    tables = '[[bot]]\nname = "a = b"\ndir = "v1"\nmemory = "200MiB"\n[[bot]]\nrun = "house:random"'
    run_json(write(tmp_path / "cup.toml", tables), *SHORT, "--out", tmp_path / "out")
    for argument in ("a = b=v2", "a = b"):
        assert rows(resume("out", "--replace", argument, cwd=tmp_path))["a = b"]["version"] == "v2"
    with Folder(tmp_path / "out").open() as store:
        assert store.entrants(1)[0].spec.memory == 200 * 2**20


@pytest.mark.parametrize("schedule", ["knockout", "swiss"])
@pytest.mark.slow
def test_an_entry_that_cannot_start_is_left_out_of_the_rounds_until_it_is_mended(tmp_path, schedule):
    broken, out = write(tmp_path / "broken.py", "raise SystemExit(1)"), tmp_path / "out"
    bots = (broken, "house:random", "house:greedy", "--seeding", "listed", "--keep-going")
    summary = run_json(*bots, "--schedule", schedule, *SHORT, "--out", out)
    [stage] = summary["stages"]
    paired = [one["bots"] for round in stage.get("bracket") or stage["rounds"] for one in round["pairings"]]
    assert (paired, rows(summary)["broken"]["rank"]) == ([["random", "greedy"]], 3)
    if schedule == "swiss":
        table = csv.DictReader(io.StringIO(brisca("standings", out, "--format", "csv").stdout[1:]))
        figures = [(row["bot"], float(row["score"]), float(row["buchholz"])) for row in table]
        assert figures == [(row["bot"], row["score"], row["buchholz"]) for row in stage["standings"]]
        assert figures[2] == ("broken", 0, 0)
    write(broken, BOT)
    assert "--redo-later" in brisca("resume", out, "--replace", "broken", status=2).stderr
    assert rows(resume(out, "--replace", "broken", "--redo-later"))["broken"]["status"] == "ok"
    brisca("verify", out)


@pytest.mark.slow
@needs_bubblewrap
@pytest.mark.parametrize("flag", ["--sandbox", "--no-sandbox"])
def test_a_referee_that_is_killed_during_a_build_builds_afresh_on_resume(tmp_path, flag):
    recipe = "run = 'bot.py'\nbuild = \"sh -c 'mkdir out && echo begun && sleep 3 && touch out/model'\""
    entry = zipped(tmp_path / "ana.zip", {"bot.toml": recipe, "bot.py": "open('out/model')\n" + BOT})
    out = tmp_path / "out"
    log = write(out / "logs/ana.build.log")
    with subprocess.Popen(
        [BRISCA, "run", entry, "house:random", flag, "--matches=2", "--out", out]
    ) as referee:
        wait_for(lambda: "begun" in log.read_text())
        referee.kill()
    row = rows(resume(out))["ana"]
    assert (row["status"], row["walkovers"]) == ("ok", 0)


@pytest.mark.slow
@needs_bubblewrap
def test_a_disk_that_fills_during_a_build_stops_the_run_and_benches_nobody(tmp_path):
    recipe = "run = 'bot.py'\nbuild = \"sh -c 'head -c 9000000 /dev/zero >model'\""
    zipped(tmp_path / "ana.zip", ENTRY | {"bot.toml": recipe})
    script = f"""
mkdir disk && mount -t tmpfs -o size=16m disk disk && head -c 10000000 /dev/zero >disk/other || exit
{BRISCA} run ana.zip house:random --keep-going --matches 2 --out disk/out 2>said; echo $? >status
ls disk/out/built >left; rm disk/other; {BRISCA} resume disk/out --json
"""
    if not shutil.which("unshare") and os.environ.get("CI") != "true":
        pytest.skip("needs unshare")
    done = subprocess.run(
        ["unshare", "-Urm", "sh", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    status, said, left = ((tmp_path / name).read_text() for name in ("status", "said", "left"))
    assert (status, left) == ("1\n", "") and "No space left" in said and "brisca resume" in said
    assert rows(json.loads(done.stdout))["ana"]["walkovers"] == 0
