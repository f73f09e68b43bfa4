import json
import os
import pty
import select
import subprocess

import pytest

from tests.e2e.referee import Referee
from tests.e2e.support import BRISCA, brisca, replays, rows, wait_for
from tests.launch.support import write

TEST = ("--sprt", 0, 30, "--rounds-to-win", 1, "--seed", "x")


def duel(*arguments, **options):
    return json.loads(brisca("duel", *arguments, "--json", **options).stdout)


@pytest.mark.slow
def test_a_seed_gives_one_answer_and_no_pair_past_it_is_stored(tmp_path):
    bots = ("house:greedy", "house:random")
    wide = duel(*bots, *TEST, "--out", tmp_path / "wide")
    narrow = duel(*bots, *TEST, "--matches-at-once", 1, "--concurrency", 1, cwd=tmp_path)
    assert (wide["duel"]["verdict"], wide["state"]) == ("H1", "finished")
    assert (wide["duel"], wide["fingerprint"]) == (narrow["duel"], narrow["fingerprint"])
    pairs = sum(wide["duel"]["pairs"])
    assert [replay["match_id"] for replay in replays(tmp_path / "wide")] == [
        f"1-2-{deal}{leg}" for deal in range(1, pairs + 1) for leg in "ab"
    ]


@pytest.mark.slow
def test_the_gate_is_shut_unless_h1_is_accepted(tmp_path):
    assert duel("house:random", "house:greedy", *TEST, cwd=tmp_path, status=1)["duel"]["verdict"] == "H0"
    capped = duel(
        "house:greedy",
        "house:random",
        *TEST,
        "--matches",
        3,
        "--deals",
        "independent",
        cwd=tmp_path,
        status=1,
    )
    assert (capped["duel"]["verdict"], capped["matches"]) == ("undecided", 3)


@pytest.mark.slow
def test_an_interrupted_duel_resumes_to_the_same_answer(tmp_path):
    event = ("house:greedy", "house:random", "--sprt", 0, 2, "--rounds-to-win", 1, "--seed", "x")
    with Referee(tmp_path / "out", *event, command="duel") as first:
        wait_for(lambda: first.address and first.query("SELECT 1 FROM matches LIMIT 1"))
    with Referee(tmp_path / "out") as second:
        resumed = second.result()
    assert len(second.events("finished")) == 1
    assert second.query("SELECT epoch FROM tournaments") == [(2,)]
    assert resumed["duel"] == duel(*event, cwd=tmp_path)["duel"]


@pytest.mark.slow
def test_one_folder_meets_itself_with_other_variables_and_keeps_them_when_it_is_lengthened(tmp_path):
    write(tmp_path / "mine/bot.toml", 'run = "bot.py"\nenv = { PLACE = "0" }')
    write(
        tmp_path / "mine/bot.py",
        "import os\n"
        "from brisca_bot import run\n"
        "run(lambda turn: turn.hand[int(os.environ['PLACE'])], version=os.environ['PLACE'])\n",
    )
    event = ("new=mine", "old=mine", "--env", "new:PLACE=-1", "--rounds-to-win", 1, "--seed", "x")
    duel(*event, "--matches", 4, "--out", "short", cwd=tmp_path)
    longer = json.loads(brisca("resume", "short", "--matches", 10, "--json", cwd=tmp_path).stdout)
    assert {name: row["version"] for name, row in rows(longer).items()} == {"new": "-1", "old": "0"}
    whole = duel(*event, "--matches", 10, cwd=tmp_path)
    assert (longer["matches"], longer["state"]) == (10, "finished")
    assert (longer["fingerprint"], longer["duel"]) == (whole["fingerprint"], whole["duel"])
    assert "Lengthened: from 4 to 10 matches a pairing" in brisca("standings", "short", cwd=tmp_path).stdout
    assert (
        "so give a larger number" in brisca("resume", "short", "--matches", 6, cwd=tmp_path, status=2).stderr
    )


@pytest.mark.slow
def test_a_capped_test_is_lengthened_to_its_verdict_and_no_further(tmp_path):
    event = ("house:greedy", "house:random", *TEST)
    duel(*event, "--matches", 4, "--out", "out", cwd=tmp_path, status=1)
    resumed = json.loads(brisca("resume", "out", "--matches", 5000, "--json", cwd=tmp_path).stdout)
    assert resumed["duel"] == duel(*event, cwd=tmp_path)["duel"]
    assert "reached its verdict" in brisca("resume", "out", "--matches", 6000, cwd=tmp_path, status=2).stderr


def test_a_bot_under_debug_stops_at_a_breakpoint_and_goes_on(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import os\n"
        "from brisca_bot import run\n"
        "def choose(turn):\n"
        "    if not turn.tricks:\n"
        "        breakpoint()\n"
        "    turn.note = str(os.getpid())\n"
        "    return turn.legal_actions[0]\n"
        "run(choose)\n"
    )
    ours, theirs = pty.openpty()
    words = ("duel", "mine.py", "house:random", "--debug", "mine", "--matches", "2", "--rounds-to-win", "1")
    words += ("--out", "out", "--json")
    screen = bytearray()

    def shown(text, times):
        while select.select([ours], [], [], 0)[0]:
            screen.extend(os.read(ours, 4096))
        return screen.count(text) >= times

    with subprocess.Popen(
        [BRISCA, *words], cwd=tmp_path, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
    ) as referee:
        try:
            for stop in (1, 2):
                wait_for(lambda stop=stop: shown(b"(Pdb)", 2 * stop - 1))
                os.write(ours, b"p 'clock', turn.clock\n")
                wait_for(lambda stop=stop: shown(b"('clock', None)", stop))
                os.write(ours, b"continue\n")
            summary = json.loads(referee.communicate(timeout=60)[0])
        finally:
            referee.kill()
            os.close(ours)
            os.close(theirs)
    assert (summary["debug"], summary["matches"]) == ("mine", 2)
    played = replays(tmp_path / "out")
    assert {replay["result"]["ending"] for replay in played} == {"MATCH_ENDING_PLAYED"}
    assert len({move["note"] for replay in played for move in replay["rounds"][0]["moves"]} - {""}) == 1
