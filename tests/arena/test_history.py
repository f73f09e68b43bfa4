"""The league's past ratings follow the matches that count."""

from brisca.arena.folder import ArenaFolder
from brisca.records import past_ratings
from brisca.records.disqualification import disqualify
from brisca.results.cache import ResultsCache
from brisca.rules import Rules
from tests.arena.support import Arena
from tests.e2e.support import wait_for
from tests.records.sample import make_folder


def play_league(path, fields, absent=()):
    for seed, field in enumerate(fields):
        options = {"arena": True, "league": True}
        folder = make_folder(
            path, field, rules=Rules(rounds_to_win=1), options=options, seed=str(seed), absent=absent
        )
    with folder.open(write=True) as store:
        for name in {name for field in fields for name in field}:
            store.set_token_hash(name, name.encode())
    return ArenaFolder(path)


def history(folder, team):
    with folder.open() as store:
        return [round(rating.elo, 1) for _, rating in past_ratings.ratings_of(store, team)]


def test_a_strike_corrects_the_history_and_its_undoing_restores_it(tmp_path):
    folder = play_league(tmp_path / "arena", [["ana", "bo", "stooge"]] * 3)
    without = play_league(tmp_path / "without", [["ana", "bo", "stooge"]] * 3, absent=["stooge"])
    with without.open() as store:
        expected = [
            round(ResultsCache(1).league(store, until)[1].ratings["ana"].elo, 1) for until in (1, 2, 3)
        ]
    with Arena(folder.path) as arena:
        before = wait_for(lambda: len(found := history(folder, "ana")) == 3 and found)
        assert before != expected
        arena.call("StrikeBot", name="stooge")
        wait_for(lambda: history(folder, "ana") == expected)
        assert history(folder, "stooge") == []
        arena.call("StrikeBot", name="stooge", undo=True)
        wait_for(lambda: history(folder, "ana") == before)


def test_a_disqualification_outdates_only_the_ratings_that_its_tournament_went_into(tmp_path):
    folder = play_league(tmp_path, [["ana", "bo"]] * 13)
    with folder.open(write=True) as store:
        ratings = [past_ratings.PastRating("ana", number, 0, 0, 0, 0) for number in range(1, 14)]
        past_ratings.add_ratings(store, ratings, [])
        disqualify(store, 2, 2, "")
        assert past_ratings.tournaments_to_rate(store) == list(range(11, 1, -1))
