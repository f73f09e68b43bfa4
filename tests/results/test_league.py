"""The league's versions."""

from brisca.config.spec import BotSpec
from brisca.records import teams
from brisca.results.cache import ResultsCache
from brisca.rules import Rules
from tests.records.sample import make_folder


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
    return row.version, row.active_version, row.played, row.provisional


def test_a_team_ranks_by_its_last_version_while_the_active_one_is_provisional(tmp_path):
    folder = add_tournament(tmp_path, {"ana": 1, "bo": 1, "cy": 1})
    assert row_of(league(folder, ana=2), "ana") == (1, 2, 8, False)
    add_tournament(tmp_path, {"ana": 2, "bo": 1, "cy": 1}, stored=2)
    found = league(folder)
    assert row_of(found, "ana") == (1, 2, 8, False)
    assert {version: (row.played, row.provisional) for version, row in found.versions_of("ana").items()} == {
        1: (8, False),
        2: (2, True),
    }
    add_tournament(tmp_path, {"ana": 2, "bo": 1, "cy": 1})
    found = league(folder)
    assert row_of(found, "ana") == (2, 2, 10, False)
    assert found.wins["ana", "bo"] + found.wins["bo", "ana"] == 10
    assert row_of(league(folder, ana=1), "ana") == (2, 1, 10, False), (
        "going back counts only once it has played"
    )
    add_tournament(tmp_path, {"ana": 1, "bo": 1, "cy": 1}, stored=2)
    assert row_of(league(folder), "ana") == (1, 1, 10, False)


def test_where_tournaments_are_cut_short_a_bot_needs_only_what_they_give(tmp_path):
    add_tournament(tmp_path, {"ana": 1, "bo": 1}, matches=100, stored=6, stopped="cut")
    folder = add_tournament(tmp_path, {"ana": 1, "bo": 1, "cy": 1}, matches=100, stored=2)
    assert {row.bot: row.provisional for row in league(folder).rows} == {
        "ana": False,
        "bo": False,
        "cy": True,
    }
