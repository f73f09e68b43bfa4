"""What a real tournament leaves, read back through the commands."""

import json

import pytest

from tests.e2e.support import brisca, run_json

# It keeps each turn that it is sent, with its answer, and now and then has none.
DIARIST = """
import json, os
from pathlib import Path
from brisca.wire.json import to_dict
from brisca_bot import run

diary = Path(__file__).with_name(f"{os.getpid()}.diary").open("w", buffering=1)

def choose(turn):
    choice = None if turn.rng.random() < 0.05 else turn.rng.randrange(len(turn.legal_actions))
    print(json.dumps([to_dict(turn.message), choice]), file=diary)
    return turn.legal_actions[choice]

run(choose)
"""


@pytest.fixture(scope="module", params=[2, pytest.param(4, marks=pytest.mark.slow)], ids=["two", "pairs"])
def played(request, tmp_path_factory):
    """The folder, its summary, and the diarist's turns, without their ids and clocks, with its answers."""
    home = tmp_path_factory.mktemp("records")
    (home / "diarist.py").write_text(DIARIST)
    settings = (
        "--players",
        request.param,
        "--matches",
        6,
        "--rounds-to-win",
        2,
        "--strikes",
        1,
        "--seed",
        "diary",
    )
    summary = run_json("diarist.py", "house:greedy", *settings, "--concurrency", 1, "--out", "run", cwd=home)
    diary = [json.loads(line) for path in home.glob("*.diary") for line in path.read_text().splitlines()]
    for turn, _ in diary:
        turn["id"] = 0
        del turn["clock"]
    return home / "run", summary, diary


def distinct(values):
    """A turn may be sent twice, if the referee takes back a batch."""
    return {json.dumps(value, sort_keys=True) for value in values}


def test_exported_turns_are_those_that_the_bot_was_sent_and_answered(played):
    folder, _, diary = played
    lines = list(map(json.loads, brisca("export", folder, "--turns", "--bot", "diarist").stdout.splitlines()))
    answered = distinct((turn, turn["legal_actions"][choice]) for turn, choice in diary if choice is not None)
    assert distinct((line["turn"], line["action"]) for line in lines) == answered
    assert 100 < len(lines) == len(answered) < len(diary)


def test_the_turn_that_forfeited_a_match_is_printed_as_it_was_sent(played):
    folder, _, diary = played
    replays = map(json.loads, brisca("export", folder).stdout.splitlines())
    replay = next(one for one in replays if one["result"]["ending"] == "MATCH_ENDING_FORFEIT")
    fault = replay["faults"][-1]
    place = f"{fault['round']}:{fault['moves_made'] + 1}"
    assert [json.loads(brisca("replay", folder, replay["match_id"], "--turn", place).stdout), None] in diary


def test_a_real_folder_and_its_export_verify_until_a_card_is_changed(played):
    folder, summary, _ = played
    assert brisca("verify", folder).stdout == f"Verified 6 matches and {summary['moves']:,} moves.\n"
    export = brisca("export", folder).stdout
    assert f"Fingerprint: {summary['fingerprint']}" in brisca("verify", "-", input=export).stdout
    replay = json.loads(export.splitlines()[0])
    moves = replay["rounds"][0]["moves"]
    moves[1]["action"] = moves[0]["action"]
    problem = brisca("verify", "-", input=json.dumps(replay), status=1).stdout
    assert problem.startswith("match 1-2-1a (line 1), round 1, move 2: ")
