import json

import pytest
from google.protobuf import json_format

from brisca.match.positions import turn_at, walk
from brisca.records.export import replay_from_json, replay_line, turn_lines
from brisca.records.search import find_replays
from brisca.rules import Rules
from brisca.wire.json import to_dict
from tests.records.sample import make_folder

AWKWARD = '"rounds":[] \\ ñ\n\x1b[2J\u2028'


@pytest.fixture(scope="module", params=[2, 4])
def replays(request, tmp_path_factory):
    folder = make_folder(
        tmp_path_factory.mktemp("export"),
        ["ana", '"rounds":[]', "cy", "di"],
        name=AWKWARD,
        rules=Rules(players=request.param, rounds_to_win=2, black_hand=True),
        faulty={"ana": 0.05},
        strikes=1,
        absent=["di"],
        note=AWKWARD,
    )
    with folder.open() as store:
        return list(find_replays(store, 1))


def test_a_line_is_protobufs_json_in_printable_ascii(replays):
    for replay in replays:
        line = replay_line(replay)
        assert json.loads(line) == to_dict(replay)
        assert line.isascii()
        assert line.isprintable()


def test_a_replay_is_read_back_from_any_spelling_that_protobuf_allows(replays):
    for replay in replays[::3]:
        assert replay_from_json(json.loads(replay_line(replay))) == replay
        assert replay_from_json(json_format.MessageToDict(replay)) == replay
        assert replay_from_json(json_format.MessageToDict(replay, use_integers_for_enums=True)) == replay


def test_turn_lines_hold_each_chosen_move_with_its_outcome(replays):
    seen = []
    for replay in replays[::2]:
        expected = [
            {
                "turn": to_dict(turn_at(replay, step)),
                "action": to_dict(step.move.action),
                "round_result": to_dict(replay.rounds[step.round - 1]).get("result"),
                "match_result": to_dict(replay.result),
            }
            for step in walk(replay)
            if step.move and not step.move.substituted
        ]
        assert list(map(json.loads, turn_lines(replay))) == expected
        seen += expected
    assert any(line["round_result"] is None for line in seen)
    assert any(line["turn"]["observation"]["exchanges"] for line in seen)


def test_one_bots_turns_leave_out_its_opponents_and_the_referees_moves(replays):
    replay = next(replay for replay in replays if replay.faults)
    own = [move for record in replay.rounds for move in record.moves if replay.seats[move.seat] == "ana"]
    seats = [json.loads(line)["turn"]["observation"]["seat"] for line in turn_lines(replay, "ana")]
    assert seats == [move.seat for move in own if not move.substituted]
    assert len(seats) < len(own)
