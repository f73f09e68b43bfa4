from collections import Counter
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from brisca.config.options import DuelOptions
from brisca.records.disqualification import disqualify
from brisca.records.folder import Folder
from brisca.records.search import find_matches, find_replays
from brisca.results import tally as tally_module
from brisca.results.duel import Duel
from brisca.results.league import League
from brisca.results.league_results import LeagueResults
from brisca.results.summary import summarise, summary_of
from brisca.results.tally import Tally
from brisca.rules import Rules
from brisca.v1 import match_pb2
from tests.records.sample import make_folder, scheduled_deals
from tests.results.rows import summary_after

SHORT = Rules(rounds_to_win=1)
DUEL = {"duel": {"sprt": [0, 20], "alpha": 0.05, "beta": 0.05}}


def summary(folder, running=False):
    with folder.open() as store:
        return summarise(store, store.tournament(), running=running)


def ranks(found):
    return [(row.rank, row.bot) for row in found.standings]


@pytest.mark.parametrize("players", [2, 4])
def test_every_figure_of_a_row_is_what_the_replays_add_up_to(tmp_path, players):
    rules = Rules(players=players, rounds_to_win=2)
    bots = ("ana", "bo", "cy", "di")
    folder = make_folder(
        tmp_path, bots, matches=12, rules=rules, faulty={"bo": 0.04}, strikes=1, absent=["di"]
    )
    with folder.open() as store:
        replays = [replay for replay in find_replays(store, 1) if "bo" in replay.seats]
    sums, faults, beaten, times = Counter(), Counter(), Counter(), []
    for replay in replays:
        side = replay.seats[:].index("bo")
        won = replay.result.winning_side == side
        sums.update(played=1, won=int(won), lost=int(not won))
        sums["forfeits"] += not won and replay.result.ending == match_pb2.MATCH_ENDING_FORFEIT
        beaten[replay.seats[1 - side]] += won
        faults.update(match_pb2.FaultKind.Name(fault.kind)[11:].lower() for fault in replay.faults)
        for record in replay.rounds:
            times += [
                move.elapsed_us / 1000
                for move in record.moves
                if move.seat % 2 == side and not move.substituted
            ]
            if record.HasField("result"):
                sums["rounds_won" if record.result.winning_side == side else "rounds_lost"] += 1
                sums.update(
                    points_for=record.result.points[side], points_against=record.result.points[1 - side]
                )
    rows = {row["bot"]: row for row in summary(folder).to_json()["standings"]}
    row = rows["bo"]
    assert sums["forfeits"]
    assert {key: row[key] for key in sums} == sums
    assert (Counter(row["faults"]), row["wins_against"]) == (faults, beaten)
    median, p99 = np.percentile(times, [50, 99], method="inverted_cdf")
    assert row["thinking_ms"] == pytest.approx({"median": median, "p99": p99, "most": max(times)}, rel=0.05)
    assert (rows["di"]["status"], rows["di"]["walkovers"], rows["di"]["elo"]) == ("benched", 36, None)


def test_level_bots_are_parted_by_their_own_matches_before_rounds(tmp_path):
    results = [("b", "a"), ("a", "c", {"rounds": (3, 0)})]
    assert ranks(summary_after(tmp_path, ["a", "b", "c"], results)) == [(1, "b"), (2, "a"), (3, "c")]


def test_then_by_rounds_and_then_by_points(tmp_path):
    results = [
        ("a", "d", {"rounds": (3, 1), "points": (300, 180)}),
        ("b", "d", {"rounds": (3, 1), "points": (301, 179)}),
        ("c", "d", {"rounds": (3, 0), "points": (183, 177)}),
    ]
    assert ranks(summary_after(tmp_path, list("abcd"), results)) == [(1, "c"), (2, "b"), (3, "a"), (4, "d")]


def test_truly_level_bots_share_a_rank_whatever_the_order_of_entry(tmp_path):
    results = [("B", "c"), ("a", "c")]
    found = [summary_after(tmp_path / "".join(bots), bots, results) for bots in permutations("aBc")]
    assert ranks(found[0]) == [(1, "a"), (1, "B"), (3, "c")]
    assert all(other.standings == found[0].standings for other in found)


def test_forfeits_are_rated_and_walkovers_are_not(tmp_path):
    played = [("a", "b"), ("b", "a")]
    elos = {}
    for name in ("PLAYED", "FORFEIT", "WALKOVER"):
        extra = ("a", "b", {"ending": match_pb2.MatchEnding.Value(f"MATCH_ENDING_{name}")})
        leader = summary_after(tmp_path / name, ["a", "b"], [*played, extra]).standings[0]
        assert (leader.bot, leader.won) == ("a", 2)
        elos[name] = leader.elo
    assert elos["PLAYED"] == elos["FORFEIT"] > elos["WALKOVER"] == 0


def test_a_void_match_is_stored_but_nobody_played_it(tmp_path):
    found = summary(make_folder(tmp_path, ["a", "b"], absent=["a", "b"]))
    assert (found.state, found.matches, [row.played for row in found.standings]) == ("finished", 4, [0, 0])


def test_a_gauntlet_ranks_its_entrants_and_lists_the_references_apart(tmp_path):
    found = summary(make_folder(tmp_path, ["r1", "a", "b", "c", "r2"], references=["r1", "r2"], rules=SHORT))
    assert (found.scheduled, found.state) == (24, "finished")
    assert {row.bot for row in found.standings} == {"a", "b", "c"}
    assert {(row.rank, row.bot) for row in found.references} == {(None, "r1"), (None, "r2")}
    assert list(found.standings[0].wins_against) == ["r1", "r2"]


def test_the_state_follows_the_schedule_the_referee_and_any_stop(tmp_path):
    folder = make_folder(tmp_path, stored=2, rules=SHORT)
    assert (summary(folder, running=True).state, summary(folder).state) == ("running", "interrupted")
    for why, state in (("decided", "finished"), ("cancelled", "cancelled")):
        with folder.open(write=True) as store:
            store.stop(1, why)
        assert summary(folder, running=True).state == state


def test_without_a_disqualified_bot_the_standings_are_those_of_a_run_that_never_had_it(tmp_path):
    results = [("a", "b"), ("a", "b"), ("b", "a")]
    summary_after(tmp_path / "all", ["a", "cheat", "b"], [*results, ("cheat", "a"), *[("b", "cheat")] * 3])
    fresh = summary_after(tmp_path / "fresh", ["a", "b"], results)
    with Folder(tmp_path / "all").open(write=True) as store:
        disqualify(store, 1, 2, "copied")
    found = summary(Folder(tmp_path / "all"))
    *others, cheat = found.standings
    assert replace(found, standings=others, corrections=[]) == fresh
    assert (cheat.rank, cheat.status, cheat.reason, cheat.played) == (None, "disqualified", "copied", 0)


def test_the_fingerprint_follows_the_matches_and_not_the_order_in_which_they_were_stored(tmp_path):
    backwards = make_folder(tmp_path / "backwards", rules=SHORT, stored=0)
    with backwards.open(write=True) as store:
        for deal in reversed(list(scheduled_deals(store))):
            store.add_matches(reversed(deal))
    forwards = summary(make_folder(tmp_path / "forwards", rules=SHORT))
    assert summary(backwards) == forwards
    assert summary(make_folder(tmp_path / "other", rules=SHORT, seed="2")).fingerprint != forwards.fingerprint


@pytest.mark.parametrize("duplicate", [True, False])
@pytest.mark.parametrize(("bots", "options"), [("abc", {}), ("ab", DUEL)])
def test_a_tally_kept_up_to_date_equals_one_made_afresh(tmp_path, monkeypatch, duplicate, bots, options):
    folder = make_folder(
        tmp_path, bots, matches=10, rules=SHORT, duplicate=duplicate, options=options, stored=0
    )
    make_folder(tmp_path, "xy", name="neighbour", rules=SHORT)
    kept = Tally(1)

    def check():
        kept.update(store)
        afresh = replace(summarise(store, store.tournament(1), running=True), fingerprint=None)
        assert summary_of(store, kept, running=True).to_json() == afresh.to_json()
        return afresh

    with folder.open(write=True) as store:
        check()
        for deal in list(scheduled_deals(store)):
            store.add_matches(deal)
            whole = check()
        assert whole.state == "finished"
        # An odd number of rows at once parts the legs of some deals.
        monkeypatch.setattr(tally_module, "_ROWS_AT_ONCE", 3)
        disqualify(store, 1, 2, "copied")
        assert check().matches < whole.matches
        disqualify(store, 1, 2, "", undo=True)
        assert check().standings == whole.standings
        store.supersede(1, 1, store.add_correction(1, "replace", "a", ""), only_walkovers=False)
        assert check().matches == whole.matches - 10 * (len(bots) - 1)


@pytest.mark.parametrize("duplicate", [True, False])
def test_a_stored_duel_scores_as_the_live_one_did(tmp_path, duplicate):
    options = {**DUEL, "debug": "new"}
    folder = make_folder(
        tmp_path, ["new", "old"], matches=40, rules=SHORT, duplicate=duplicate, options=options
    )
    fed = Duel("new", "old", DuelOptions(**DUEL["duel"]))
    with folder.open(write=True) as store:
        with store.transaction() as db:
            db.execute(f"UPDATE matches SET ending = {match_pb2.MATCH_ENDING_WALKOVER} WHERE id = 7")
        results = list(find_matches(store, 1))
    for pair in zip(results[::2], results[1::2], strict=True):
        fed.add(pair)
    found = summary(folder).to_json()
    assert found["duel"] == fed.to_json()
    assert sum(fed.pairs) == 19
    assert found["debug"] == "new"


def test_the_league_joins_a_bots_tournaments_by_name(tmp_path):
    make_folder(tmp_path, ["ana", "bo"], matches=60, rules=SHORT)
    folder = make_folder(tmp_path, ["bo", "cy", "idle"], matches=60, rules=SHORT, absent=["idle"])
    tallies = [Tally(1), Tally(2)]
    with folder.open() as store:
        for tally in tallies:
            tally.update(store)
        first_standings = summary_of(store, tallies[0], running=False).standings
    table = League(list(map(LeagueResults, tallies))).rows
    assert [(row.rank, row.bot, row.tournaments, row.played, row.provisional) for row in table] == [
        (1, "bo", 2, 120, False),
        (2, "ana", 1, 60, True),
        (3, "cy", 1, 60, True),
        (None, "idle", 1, 0, True),
    ]
    assert table[1].elo > table[0].elo
    assert [row.walkovers for row in table] == [0, 0, 0, 120]
    assert table[1].won == first_standings[0].won
    assert League([]).rows == []


def test_an_opponents_absence_leaves_nobody_else_provisional(tmp_path):
    folder = make_folder(tmp_path, ["ana", "bo", "idle"], matches=10, rules=SHORT, absent=["idle"])
    tally = Tally(1)
    with folder.open() as store:
        tally.update(store)
    assert [row.bot for row in League([LeagueResults(tally)]).rows if row.provisional] == ["idle"]


def test_many_matches_against_few_of_the_field_leave_a_bot_provisional(tmp_path):
    make_folder(tmp_path, ["ana", "bo", "cy"], matches=2, rules=SHORT)
    for _ in range(2):
        folder = make_folder(tmp_path, ["ana", "di"], matches=2, rules=SHORT)
    tallies = [Tally(number) for number in (1, 2, 3)]
    with folder.open() as store:
        for tally in tallies:
            tally.update(store)
    assert [
        (row.bot, row.played) for row in League(list(map(LeagueResults, tallies))).rows if row.provisional
    ] == [("di", 4)]


@pytest.mark.parametrize("ending", [match_pb2.MATCH_ENDING_FORFEIT, match_pb2.MATCH_ENDING_WALKOVER])
def test_giving_a_match_up_ranks_below_losing_it_heavily(tmp_path, ending):
    results = [("top", "honest", {"rounds": (3, 0)}), ("top", "absent", {"ending": ending})]
    found = summary_after(tmp_path, ["absent", "honest", "top"], results)
    assert ranks(found) == [(1, "top"), (2, "honest"), (3, "absent")]


@pytest.mark.parametrize(("forfeits", "verdict"), [(10, "H1"), (11, "undecided")])
def test_a_test_does_not_pass_a_bot_on_its_opponents_forfeits(tmp_path, forfeits, verdict):
    results = [("new", "old", {"ending": match_pb2.MATCH_ENDING_FORFEIT})] * forfeits
    results += [("new", "old")] * (200 - forfeits)
    duel = summary_after(tmp_path, ["new", "old"], results, options=DUEL).duel
    shown = duel.to_json()
    assert (shown["verdict"], shown["new_forfeits"], shown["old_forfeits"]) == (verdict, 0, forfeits)
    assert ("more than a twentieth" in duel.sentence()) == bool(shown["reason"]) == (verdict == "undecided")
    assert duel.sentence().endswith(f"new forfeited 0 matches, and old {forfeits}.")
