import pytest

from brisca.records.search import count_matches, find_matches
from brisca.rules import Rules
from tests.records.sample import make_folder


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path, rules = tmp_path_factory.mktemp("search"), Rules(rounds_to_win=1)
    make_folder(path, "abcde", matches=6, rules=rules, faulty={"a": 0.04, "b": 0.04}, absent="de")
    with make_folder(path, "ab", rules=rules, faulty={"b": 1}).open() as store:
        yield store


@pytest.mark.parametrize("bot", [None, 2, 4])
@pytest.mark.parametrize("lost", [False, True])
@pytest.mark.parametrize("faults", [False, True])
def test_a_search_finds_what_a_walk_through_the_results_does(store, bot, lost, faults):
    expected = [
        result
        for result in find_matches(store, 1)
        if any(
            bot in (None, entrant) and (not lost or result.winning_side == 1 - side) and (not faults or made)
            for side, (entrant, made) in enumerate(
                [(result.bot0, result.faults0), (result.bot1, result.faults1)]
            )
        )
    ]
    wanted = {"bot": bot, "lost": lost, "faults": faults}
    assert expected or (bot == 4 and faults)
    assert list(find_matches(store, 1, **wanted)) == expected
    assert list(find_matches(store, 1, **wanted, limit=3, offset=2)) == expected[2:5]
    assert count_matches(store, 1, **wanted) == len(expected)


def test_an_opponent_narrows_a_search_to_one_pairing(store):
    pairing = [result for result in find_matches(store, 1) if (result.first, result.second) == (1, 3)]
    assert list(find_matches(store, 1, bot=3, opponent=1)) == pairing
    assert count_matches(store, 1, bot=1, opponent=3, lost=True) == sum(one.winner == 3 for one in pairing)
