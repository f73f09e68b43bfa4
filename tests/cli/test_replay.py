import json
import re
import subprocess

import pytest

from brisca.cli.render.transcript import print_transcript
from brisca.errors import UsageError
from brisca.match.positions import find_turn
from brisca.records.search import find_replays
from brisca.rules import Rules
from brisca.v1.match_pb2 import MATCH_ENDING_FORFEIT, MATCH_ENDING_WALKOVER
from brisca_bot import Turn
from tests.cli.in_process import brisca_here
from tests.e2e.support import BRISCA, brisca
from tests.records.sample import make_folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path, rules = tmp_path_factory.mktemp("replay"), Rules(rounds_to_win=2)
    return make_folder(path, rules=rules, faulty={"bo": 0.06}, strikes=1, absent=["cy"], note="mine\x1b[2J")


def first(folder, ending):
    with folder.open() as store:
        return next(replay for replay in find_replays(store, 1) if replay.result.ending == ending)


def turns_shown(text):
    return re.findall(r"^ *\d+:\d+  .*", text, re.MULTILINE)


def test_a_transcript_has_every_move_and_what_a_dispute_needs(folder):
    replay = first(folder, MATCH_ENDING_FORFEIT)
    text = brisca_here("replay", folder.path, replay.match_id).stdout
    assert len(turns_shown(text)) == sum(len(record.moves) for record in replay.rounds) + 2
    assert re.findall(r"FAULT: .*, (\w+)", text) == ["forgiven", "forfeits"]
    for fact in [
        replay.deal_key,
        replay.faults[-1].detail,
        "2027-01-15 08:00:00.250 UTC",
        "1,000 ms for the move, and 9,500 ms in the bank",
        f"Charged:   {replay.faults[-1].elapsed_ms:,} ms",
        "40 ms of the referee's own delay",
        "| still thinking",
        "by referee",
        r'"mine\x1b[2J"',
        "ana won the match by forfeit",
    ]:
        assert fact in text


def test_a_seat_is_shown_nothing_private_to_another(folder, capsys):
    replay = first(folder, MATCH_ENDING_FORFEIT)
    print_transcript(replay, replay.seats[:].index("ana"))
    text = capsys.readouterr().out
    others = [line for line in turns_shown(text) if line.split()[1] == "bo"]
    assert others
    assert all(line.split()[2] in ("plays", "swaps", "FAULT:") and "mine" not in line for line in others)
    assert "mine" in text
    assert not any(private in text for private in (replay.deal_key, replay.faults[0].detail, "thinking"))


def test_a_transcript_of_pairs_reaches_the_stored_scores(tmp_path, capsys):
    with make_folder(tmp_path, ["ana", "bo"], rules=Rules(players=4)).open() as store:
        replay = next(find_replays(store, 1))
    print_transcript(replay)
    text = capsys.readouterr().out
    scores = [[int(a), int(b)] for a, b in re.findall(r"won round \d+ \((\d+)-(\d+)\)", text)]
    assert scores == [record.result.points[:] for record in replay.rounds]
    assert "Trick 10: " in text
    assert "bo/3" in text


def test_a_walkover_has_a_transcript_but_no_turn(folder, capsys):
    replay = first(folder, MATCH_ENDING_WALKOVER)
    print_transcript(replay)
    assert capsys.readouterr().out.endswith("ana won the match by walkover.\n")
    with pytest.raises(UsageError, match="it never started"):
        find_turn(replay, 1, 1)


def test_the_kit_loads_the_turn_that_went_unanswered(folder):
    replay = first(folder, MATCH_ENDING_FORFEIT)
    fault = replay.faults[-1]
    place = f"{fault.round}:{fault.moves_made + 1}"
    turn = Turn.from_json(brisca_here("replay", folder.path, replay.match_id, "--turn", place).stdout)
    assert (turn.match_id, turn.seat, turn.round) == (replay.match_id, fault.seat, fault.round)
    assert turn.legal_actions
    with pytest.raises(UsageError, match=f"{fault.round}:1 to {place}$"):
        find_turn(replay, fault.round, fault.moves_made + 2)


@pytest.mark.parametrize(
    ("command", "arguments", "cure"),
    [
        ("replay", ["seven"], "looks like 1-2-17a"),
        ("replay", ["1-2-1"], "Did you mean 1-2-1a or 1-2-1b?"),
        ("replay", ["1-2-1a", "--seat", 2], "its seats are 0 (ana), 1 (bo)"),
        ("replay", ["1-2-1a", "--turn", 5], "such as 2:17"),
        ("matches", ["--lost"], "add --bot NAME"),
        ("export", ["--bot", "anna"], "The bots are ana, bo, cy."),
    ],
)
def test_a_mistake_gets_its_cure(folder, command, arguments, cure):
    done = brisca_here(command, folder.path, *arguments, status=2)
    assert cure in done.stderr
    assert not done.stdout


def test_matches_lists_a_bots_lost_matches_with_its_faults(folder):
    heading, *lines = brisca_here(
        "matches", folder.path, "--bot", "bo", "--lost", "--faults"
    ).stdout.splitlines()
    assert heading.split()[:3] == ["Match", "Winner", "Loser"]
    assert {tuple(line.split()[1:3]) for line in lines} == {("ana", "bo")}
    forfeited = first(folder, MATCH_ENDING_FORFEIT).match_id
    assert any(line.startswith(forfeited) and "forfeit; bo: " in line for line in lines)


def test_one_bots_export_verifies_until_it_is_changed(folder, tmp_path):
    text = brisca_here("export", folder.path, "--bot", "bo").stdout
    assert brisca("verify", "-", input=text).stdout.startswith("Verified 8 matches")
    replay, *rest = text.splitlines()
    (tmp_path / "bo.jsonl").write_text(
        "\n".join([json.dumps(json.loads(replay) | {"deal_key": "0" * 64}), *rest])
    )
    done = brisca_here("verify", tmp_path / "bo.jsonl", status=1)
    assert done.stdout.startswith("match 1-2-1a (line 1), deal key: ")
    assert done.stderr == "brisca: 1 of 8 matches failed verification\n"


def test_an_export_ends_quietly_when_its_reader_has_had_enough(folder):
    command = [BRISCA, "export", folder.path, "--turns"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as export:
        assert set(json.loads(export.stdout.readline())) == {"turn", "action", "round_result", "match_result"}
        export.stdout.close()
        assert export.stderr.read() == b""
