"""Stages, knockouts and Swiss rounds, as an organiser runs them."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import pytest

from brisca.records.folder import Folder
from tests.arena.support import Arena
from tests.e2e.support import brisca, replays, run_json
from tests.launch.support import needs_bubblewrap, write
from tests.web.support import page, served

EXAMPLE = Path(__file__).parents[2] / "docs/examples/contest.toml"
SHORT = ("--matches", 4, "--rounds-to-win", 1, "--seed", "spring", "--move-time", "60s")
KILLED_AT_A_STATEMENT = """
import os, sqlite3, sys
from brisca import cli

start, armed = sys.argv.pop(1), []

def trace(statement):
    if armed and statement.startswith(start):
        os.kill(os.getpid(), 9)
    if statement.startswith("INSERT INTO pairings"):
        armed.append(True)

def connect(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.set_trace_callback(trace)
    return db

sqlite3.connect = connect
cli.main()
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    out = tmp_path_factory.mktemp("contest") / "out"
    return out, run_json(EXAMPLE, *SHORT, "--out", out)


def whole(test):
    return pytest.mark.slow(pytest.mark.xdist_group("contest")(test))


@whole
def test_the_example_as_it_is_written_ends_with_a_placing(tmp_path):
    summary = run_json(EXAMPLE, "--out", tmp_path / "out")
    qualifier, finals = summary["stages"]
    assert [row["rank"] for row in summary["standings"]][:8] == [1, 2, 3, 4, 5, 5, 5, 5]
    assert [row["played"] for row in qualifier["standings"]] == [200] * 12
    assert {row["bot"] for row in summary["standings"][8:]} == {"tres", "seis", "caballo", "baza"}
    quarters, _, final, third = finals["bracket"]
    assert [one["seeds"] for one in quarters["pairings"]] == [[1, 8], [4, 5], [2, 7], [3, 6]]
    assert quarters["pairings"][0]["bots"] == [qualifier["advanced"][0], qualifier["advanced"][7]]
    winners = [round["pairings"][0]["winner"] for round in (final, third)]
    assert winners == [row["bot"] for row in summary["standings"]][0:3:2]
    assert "Verified" in brisca("verify", tmp_path / "out").stdout


@whole
def test_kills_at_every_boundary_and_another_concurrency_change_nothing(example, tmp_path):
    """Each run dies just before it commits its first new pairings, or just after."""
    out, kills = tmp_path / "out", 0
    words = ["run", EXAMPLE, *SHORT, "--concurrency", 1, "--out", out]
    while True:
        moment = ("COMMIT", "SELECT first, second, deal")[kills % 2]
        done = subprocess.run(
            [sys.executable, "-c", KILLED_AT_A_STATEMENT, moment, *map(str, words), "--json"],
            capture_output=True,
        )
        if done.returncode != -signal.SIGKILL:
            break
        words, kills = ["resume", out], kills + 1
        assert json.loads(brisca("standings", out, "--format", "json").stdout)["state"] == "interrupted"
    assert kills == 6, done.stderr
    assert json.loads(done.stdout)["fingerprint"] == example[1]["fingerprint"]


@whole
def test_the_terminal_the_pages_and_the_report_lead_from_the_bracket_to_its_matches(example, tmp_path):
    out, summary = example
    final = summary["stages"][1]["bracket"][2]["pairings"][0]
    assert re.search(rf"├─ {final['winner']}$", brisca("standings", out).stdout, re.MULTILINE)
    listed = json.loads(brisca("matches", out, "--stage", "Finals", "--format", "json").stdout)
    ids = {one["match_id"] for one in listed if {one["bot0"], one["bot1"]} == {*final["bots"]}}
    assert len(ids) == sum(final["won"]) and {one["stage"] for one in listed} == {"finals"}
    link = (
        rf'href="([^"]*)" aria-label="(?:Matches|Deciding match|Last match) of {" and ".join(final["bots"])}"'
    )
    with served(Folder(out)) as url:
        matches = page(urljoin(url, re.search(link, page(url))[1].replace("&amp;", "&")))
    assert {*re.findall(r'href="../../matches/([^"]*)"', matches)} == ids
    brisca("report", out, "-o", tmp_path / "report.html")
    assert re.search(link, (tmp_path / "report.html").read_text("utf-8"))[1][1:] in ids


@whole
def test_a_late_entry_is_refused_unless_the_finals_are_played_again(example, tmp_path):
    out = tmp_path / "copy"
    brisca("backup", example[0], out)
    late = ("resume", out, "--add", "house:expert", "--json")
    assert "qualifier has matches to play" in brisca(*late, status=2).stderr
    assert (
        "--redo-later"
        in brisca("disqualify", out, example[1]["standings"][0]["bot"], "--reason", "x", status=2).stderr
    )
    summary = json.loads(brisca(*late, "--redo-later").stdout)
    assert summary["state"] == "finished" and len(summary["stages"][0]["standings"]) == 13
    brisca("verify", out)


@pytest.mark.slow
def test_two_identical_bots_end_with_a_winner(tmp_path):
    twins = ("zoe=house:greedy", "ana=house:greedy")
    summary = run_json(*twins, "--schedule", "knockout", *SHORT, cwd=tmp_path)
    assert summary["stages"][0]["bracket"][0]["pairings"] == [
        {"bots": ["zoe", "ana"], "seeds": [1, 2], "won": [22, 22], "winner": "zoe", "decided_by": "seed"}
    ]
    assert [(row["rank"], row["bot"]) for row in summary["standings"]] == [(1, "zoe"), (2, "ana")]


@pytest.mark.slow
@needs_bubblewrap
def test_a_swiss_runs_in_the_sandbox_and_its_dry_run_counts_its_matches(tmp_path):
    event = (*["house:random"] * 5, "--schedule", "swiss", *SHORT, "--sandbox", "--seed", "spring" * 6)
    summary = run_json(*event, cwd=tmp_path)
    assert run_json(*event, "--dry-run", cwd=tmp_path)["matches"] == summary["matches"] == 16
    assert sum(row["score"] for row in summary["stages"][0]["standings"]) == 6


@pytest.mark.slow
def test_an_arena_takes_such_a_file_and_goes_on_after_a_kill(tmp_path):
    stages = (
        '[[stage]]\nschedule = "swiss"\nadvance = 2\n[[stage]]\nschedule = "knockout"\nrules.players = 4\n'
    )
    bots = [f'name = "{name}"\nrun = "remote"' for name in ("ana", "bo")] + [
        'run = "house:random"',
        'run = "house:greedy"',
    ]
    file = write(
        tmp_path / "cup.toml",
        "seed = 1\nmatches = 4\n" + "[[bot]]\n".join([stages, *(f"{bot}\n" for bot in bots)]),
    )
    with Arena(tmp_path / "arena") as arena:
        arena.connect("ana")
        arena.register("bo")
        made = arena.command("tournament", "create", file, "--rounds-to-win", 1, "--move-time", "none")
        assert "Leaving out seed" in made.stderr
        arena.stop(kill=True)
        arena.start()
        arena.connect("bo")
        arena.finish("1")
        shown = json.loads(arena.command("tournament", "show", 1, "--format", "json").stdout)
        assert shown == json.loads(brisca("standings", arena.folder, "--format", "json").stdout)
        assert [len(stage["standings"]) for stage in shown["stages"]] == [4, 2] and shown[
            "state"
        ] == "finished"
        assert {len(replay["seats"]) for replay in replays(arena.folder)} == {2, 4}
        brisca("verify", arena.folder)
