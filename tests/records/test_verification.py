import copy
import gzip
import io
import json
import random
import shutil

import pytest

from brisca.errors import UsageError
from brisca.records.export import replay_line, turn_lines
from brisca.records.folder import Folder
from brisca.records.search import find_replays
from brisca.records.verification import Verification
from brisca.results.summary import summarise
from brisca.rules import Rules, commitment
from tests.records.sample import make_folder, scheduled_deals

OTHER_KEY = "ab" * 32


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path, bots = tmp_path_factory.mktemp("verify"), ["ana", "bo", "cy", "di", "ed"]
    rules = Rules(rounds_to_win=2)
    return make_folder(path, bots, rules=rules, faulty={"cy": 0.04}, strikes=1, absent=["di", "ed"], note="ñ")


@pytest.fixture(scope="module")
def lines(folder):
    with folder.open() as store:
        return list(map(replay_line, find_replays(store, 1)))


def verify(data, checked=None):
    if not isinstance(data, bytes):
        data = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in data).encode()
    return list((checked or Verification()).of_export(io.BufferedReader(io.BytesIO(data)), "file"))


def first(lines, ending, faults):
    return next(
        replay
        for replay in map(json.loads, lines)
        if (replay["result"]["ending"], len(replay["faults"])) == (f"MATCH_ENDING_{ending}", faults)
    )


def move(replay, number=4):
    return replay["rounds"][1]["moves"][number]


def substitute(replay):
    fault = replay["faults"][0]
    return replay["rounds"][fault["round"] - 1]["moves"][fault["moves_made"]]


def flip(result):
    result["winning_side"] = 1 - result["winning_side"]


def test_a_real_export_passes_and_has_the_fingerprint_of_the_standings(folder, lines):
    checked = Verification()
    assert verify(lines, checked) == []
    with folder.open() as store:
        summary = summarise(store, store.tournament(), running=False)
    assert (checked.matches, checked.moves, checked.fingerprint) == (40, summary.moves, summary.fingerprint)
    assert (checked.in_order, checked.lone_legs) == (True, 0)


@pytest.mark.parametrize("duplicate", [True, False])
def test_a_folder_of_pairs_with_faults_and_black_hands_passes(tmp_path, duplicate):
    rules = Rules(players=4, black_hand=True)
    folder = make_folder(
        tmp_path, matches=8, rules=rules, duplicate=duplicate, faulty={"bo": 0.03}, strikes=1
    )
    checked = Verification()
    with folder.open() as store:
        assert list(checked.of_store(store, 1)) == []
    assert checked.matches == 24


PLAYED = {
    "round 2, move 5: ": lambda r: move(r).update(action=move(r, 0)["action"]),
    "round 2, move 5: seat": lambda r: move(r).update(seat=1 - move(r)["seat"]),
    "which is not in the deck": lambda r: move(r)["action"].update(card="CARD_OROS_8"),
    "round 2, move 5: the move is marked as substituted": lambda r: move(r).update(substituted=True),
    "round 1, result: it says side": lambda r: r["rounds"][0]["result"].update(points=[120, 0]),
    "round 2, result: it says side": lambda r: flip(r["rounds"][1]["result"]),
    "round 2, result: it says no result": lambda r: r["rounds"][1].pop("result"),
    "by a Black Hand, but": lambda r: r["rounds"][0]["result"].update(ending="ROUND_ENDING_BLACK_HAND"),
    "the round was over": lambda r: r["rounds"][0]["moves"].append(move(r)),
    "no fault ended the match": lambda r: r["rounds"][0]["moves"].pop(),
    "no side has won the match yet": lambda r: r["rounds"].pop(),
    "the match was over": lambda r: r["rounds"].append(r["rounds"][0]),
    "), result: it says side": lambda r: flip(r["result"]),
    "won 9-0": lambda r: r["result"].update(rounds_won=[9, 0]),
    "(by forfeit), but": lambda r: r["result"].update(ending="MATCH_ENDING_FORFEIT"),
    "never started, but": lambda r: r["result"].update(ending="MATCH_ENDING_VOID"),
    "deal key: its SHA-256": lambda r: r.update(deal_key=OTHER_KEY),
    "deal key: it is not 64": lambda r: r.update(deal_key=""),
    "round 1, move 1: ": lambda r: r.update(deal_key=OTHER_KEY, deal_commitment=commitment(OTHER_KEY)),
    "round 9, move 1: a fault is recorded": lambda r: r["faults"].append({"round": 9, "kind": 1}),
    "heading: Brisca is for 2 or 4": lambda r: r["rules"].update(players=3),
    "heading: the seats": lambda r: r["seats"].pop(),
    "do not fit the match id": lambda r: r.update(leg=0),
}
FORGIVEN = {
    "but no fault was made": lambda r: r["faults"].clear(),
    "substitutes the cheapest card": lambda r: substitute(r).update(substituted=False),
    "the referee substitutes": lambda r: substitute(r).update(action=move(r)["action"]),
    "play goes on after a fault": lambda r: r.update(strikes=0),
    "is at fault, but": lambda r: r["faults"][0].update(seat=1 - r["faults"][0]["seat"]),
    "no known kind": lambda r: r["faults"][0].update(kind=77),
}
FORFEITED = {
    "should have been forgiven": lambda r: r.update(strikes=2),
    "no fault ended the match": lambda r: r["faults"].pop(),
    "result: it says side": lambda r: flip(r["result"]),
    "but play gives no result": lambda r: r["rounds"][-1].update(result={}),
}
WALKOVER = {
    "won by side 0 or side 1": lambda r: r["result"].pop("winning_side"),
    "won 2-0": lambda r: r["result"].update(rounds_won=[2, 0]),
}
VOID = {"but play gives no side": lambda r: r["result"].update(winning_side=0)}


@pytest.mark.parametrize(
    ("ending", "faults", "step", "change"),
    [
        pytest.param(ending, faults, step, change, id=f"{ending}-{faults}-{step}")
        for ending, faults, changes in [
            ("PLAYED", 0, PLAYED),
            ("PLAYED", 1, FORGIVEN),
            ("FORFEIT", 2, FORFEITED),
            ("WALKOVER", 0, WALKOVER),
            ("VOID", 0, VOID),
        ]
        for step, change in changes.items()
    ],
)
def test_a_changed_replay_is_named_with_its_first_wrong_step(lines, ending, faults, step, change):
    replay = first(lines, ending, faults)
    change(replay)
    [problem] = verify([replay])
    assert problem.startswith(f"match {replay['match_id']} (line 1), ")
    assert step in problem


def test_the_legs_of_a_deal_have_one_key_and_swapped_seats(lines):
    leg_a, leg_b, _, other_deal = map(json.loads, lines[:4])
    other_deal.update(match_id=leg_b["match_id"], deal_id=leg_b["deal_id"])
    assert verify([leg_a, other_deal]) == [
        "match 1-2-1b (line 2), deal key: it differs from that of the other leg, 1-2-1a"
    ]
    assert "swapped" in verify([leg_a, {**leg_b, "seats": leg_a["seats"]}])[0]
    assert "the same match" in verify([leg_a, leg_a])[0]


def test_a_selection_of_replays_passes_with_what_went_unchecked_noted(lines):
    checked = Verification()
    assert verify([lines[4], lines[0], lines[1]], checked) == []
    assert (checked.lone_legs, checked.in_order) == (1, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_byte_order_marks_crlf_and_blank_lines_change_nothing(lines, encoding):
    checked = Verification()
    assert verify("\r\n\r\n".join(lines[:2]).encode(encoding), checked) == []
    assert checked.matches == 2


def test_bad_lines_are_named_and_the_rest_still_checked(lines):
    text = "\n".join([lines[0], "[" * 100_000, '{"match_id": 5}', lines[1], lines[2][:500]])
    problems = verify(text.encode())
    assert [problem.split(":")[0] for problem in problems] == ["line 2", "line 3", "line 5"]
    assert "cut short" in problems[2]


@pytest.mark.filterwarnings("ignore:Bool value")
def test_no_value_in_any_field_causes_more_than_a_message(lines):
    rng = random.Random(1)
    sound = first(lines, "FORFEIT", 2)
    failures = 0
    for _ in range(300):
        holder = replay = copy.deepcopy(sound)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not holder[key] or not isinstance(holder[key], dict | list) or rng.random() < 0.3:
                break
            holder = holder[key]
        if key != "format_version":
            holder[key] = rng.choice(
                [None, -1, 7, 2**70, 1e400, 0.5, True, "", "\ud800", [], [[]], {}, {"a": 1}]
            )
            failures += len(verify([replay]))
    assert failures > 150


def test_a_file_that_is_no_export_of_this_version_is_refused_with_the_cure(folder, lines):
    with folder.open() as store:
        turns = list(turn_lines(next(find_replays(store, 1))))
    for data, cure in [
        (b"", "is empty"),
        (b"\xef\xbb\xbf\r\n", "is empty"),
        (b"rank,bot,status\n", "is not an export of matches: it holds standings"),
        (json.dumps(json.loads(turns[0])["turn"]).encode(), "is one saved turn"),
        (json.dumps(json.loads(turns[0])["turn"], indent=2).encode(), "is one saved turn"),
        (b'[\n  {"match_id": "1-2-1a", "bot0": "ana"}]', "is a list of results"),
        (b'{"event": "match"}\n', "is not an export"),
        (b"\x89PNG\xff\x00", "is not an export"),
        (json.dumps(json.loads(lines[0]), indent=2).encode(), "over many lines"),
        (gzip.compress(lines[0].encode()), "unpack it"),
        (folder.database.read_bytes(), "give the folder"),
        (turns, "exported with --turns"),
        ([{"format_version": 3, "match_id": "new", "rounds": 5}], "Upgrade"),
    ]:
        with pytest.raises(UsageError, match=cure):
            verify(data)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("UPDATE matches SET winning_side = 1 - winning_side", "stored result: winning_side is"),
        ("UPDATE matches SET points0 = 999", "stored result: points0 is 999, but the replay gives"),
        ("UPDATE matches SET digest = x'00'", "stored result: digest is not the replay's"),
        ("UPDATE matches SET faults1 = x'02'", "stored result: faults1"),
        ("UPDATE matches SET bot0 = bot1, bot1 = bot0", "stored result: its bots are not"),
        ("UPDATE replays SET data = x'00'", "replay: a stored replay is damaged"),
        ("UPDATE replays SET data = (SELECT data FROM replays WHERE match = 3)", "its replay is that of"),
        ("DELETE FROM replays", "replay: it is missing"),
        ("DELETE FROM matches", "deal: its other leg is missing"),
    ],
)
def test_a_changed_row_of_a_folder_is_named(folder, tmp_path, change, problem):
    shutil.copy(folder.database, tmp_path)
    with Folder(tmp_path).open(write=True) as store:
        with store.transaction() as db:
            db.execute(f"{change} WHERE rowid = 1")
        [found] = Verification().of_store(store, 1)
    assert found.startswith("match 1-2-1")
    assert problem in found


def test_superseded_matches_are_verified_beside_their_replacements(tmp_path):
    checked = Verification()
    with make_folder(tmp_path, ["ana", "bo"]).open(write=True) as store:
        store.supersede(1, 2, store.add_correction(1, "replace", "bo", ""), only_walkovers=False)
        for deal in list(scheduled_deals(store, seed="again")):
            store.add_matches(deal)
        assert list(checked.of_store(store, 1)) == []
    assert checked.matches == 8
