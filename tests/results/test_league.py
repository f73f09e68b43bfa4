"""How an arena's league ranks its teams."""

from math import log10

import pytest

from brisca.config.spec import BotSpec
from brisca.records import teams
from brisca.results.cache import ResultsCache
from brisca.rules import Rules
from tests.records.sample import make_folder
from tests.results.seasons import (
    STRATEGIES,
    TEAMS,
    Plan,
    Season,
    ends_first,
    gain,
    honest,
    tournaments_to_the_top,
)

SEASONS = 200


def add_tournament(path, versions, *, stopped=None, **options):
    folder = make_folder(
        path,
        list(versions),
        rules=Rules(rounds_to_win=1),
        options={"league": True},
        **{"matches": 4, **options},
    )
    with folder.open(write=True) as store:
        number = store.tournaments()[-1].id
        store.stop(number, stopped)
        for entrant in store.entrants(number):
            spec = BotSpec(entrant.name, hosted_version=versions[entrant.name])
            store.update_entrant(number, entrant.number, "spec", spec.to_json())
    return folder


def league(folder, **active):
    with folder.open(write=True) as store:
        for name, version in active.items():
            store.set_token_hash(name, name.encode())
            teams.set_team(store, name, teams.Team(active=version))
        return ResultsCache(4).league(store)[1]


def row_of(found, bot):
    [row] = [row for row in found.rows if row.bot == bot]
    return row


def test_a_new_version_adds_to_the_teams_record_and_has_a_rating_of_its_own_too(tmp_path):
    add_tournament(tmp_path, {"ana": 1, "bo": 1, "cy": 1})
    folder = add_tournament(tmp_path, {"ana": 2, "bo": 1, "cy": 1}, stored=2, seed="other")
    found = league(folder, ana=3)
    row = row_of(found, "ana")
    assert (row.version, row.active_version, row.played, row.provisional) == (2, 3, 10, False)
    assert {version: (row.played, row.rank) for version, row in found.versions_of("ana").items()} == {
        1: (8, None),
        2: (2, None),
    }
    assert [row.deduction for row in found.rows] == [0, 0, 0], "a running tournament has not been missed"


@pytest.mark.parametrize(("version", "lost", "deducted"), [(1, 8, False), (0, 0, True)])
def test_only_a_hosted_bot_loses_the_matches_that_it_does_not_play(tmp_path, version, lost, deducted):
    field = {"ana": version, "bo": 1, "cy": 1}
    before = row_of(league(add_tournament(tmp_path, field)), "ana")
    found = league(add_tournament(tmp_path, field, absent=["ana"]))
    after = row_of(found, "ana")
    assert (after.lost - before.lost, after.walkovers, after.deduction > 0) == (lost, 8, deducted)
    assert (before.rank, after.rank) == (1, 2) and row_of(found, "bo").deduction == 0


def test_a_tournament_counts_less_than_the_one_after_it():
    season = Season(1)
    season.play(Plan(), lead=10_000)
    season.play(Plan(), lead=-10_000)
    # It won 0.7 of every 1.7 matches, by weight. The other teams differ a little among themselves.
    others = sum(season.league.ratings[team].elo for team in TEAMS[1:]) / 7
    assert season.league.ratings["sly"].elo - others == pytest.approx(400 * log10(0.7), abs=1)


def test_the_intervals_of_weighted_ratings_hold_the_truth_as_often_as_they_say():
    held = []
    for season in map(Season, range(60)):
        while season.left:
            season.play(Plan())
        held += [row.elo_low < 0 < row.elo_high for row in season.league.rows]
    assert 0.92 < sum(held) / len(held) < 0.98


@pytest.fixture(scope="module")
def honest_firsts():
    return ends_first(honest, SEASONS)


@pytest.mark.slow
@pytest.mark.xdist_group("seasons")
@pytest.mark.parametrize("name", STRATEGIES)
def test_no_strategy_ends_first_more_often_than_honest_play(honest_firsts, name):
    more_often, error = gain(ends_first(STRATEGIES[name], SEASONS), honest_firsts)
    assert 0.08 < honest_firsts.mean() < 0.17
    assert more_often <= 2 * error


def test_a_team_that_gains_100_points_is_first_within_three_tournaments():
    assert tournaments_to_the_top(30).max() <= 3


def test_where_tournaments_are_cut_short_a_bot_needs_only_what_they_give(tmp_path):
    add_tournament(tmp_path, {"ana": 1, "bo": 1}, matches=100, stored=6, stopped="cut")
    folder = add_tournament(tmp_path, {"ana": 1, "bo": 1, "cy": 1}, matches=100, stored=2)
    assert {row.bot: row.provisional for row in league(folder).rows} == {
        "ana": False,
        "bo": False,
        "cy": True,
    }
