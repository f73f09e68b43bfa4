import itertools
import random
from collections import Counter
from dataclasses import replace

import pytest

from brisca.config.settings import MOST_EXTRA_DEALS
from brisca.formats.meeting import Meeting
from tests.tournament.imagined import format_for, played_out

SIZES = range(2, 71)


def numbers(meeting):
    return [side.number for side in meeting.sides]


def test_a_bracket_has_the_usual_seeding_and_gives_its_byes_to_the_best():
    for bots in SIZES:
        knockout = format_for(bots, schedule="knockout", matches=2, third_place=True)
        rounds = played_out(knockout, lambda first, second: 2)
        places = 2 ** len(rounds)
        assert places // 2 < bots <= places
        assert sorted(one.first.number for one in rounds[0] if not one.second) == [
            *range(1, places - bots + 1)
        ]
        assert sorted(number for one in rounds[0] for number in numbers(one)) == [*range(1, bots + 1)]
        third = [numbers(rounds[-1].pop())] if bots > 3 else []
        assert third == [[3, 4]] * (bots > 3)
        for done, meetings in enumerate(rounds):
            assert {sum(numbers(one)) for one in meetings if one.second} == {(places >> done) + 1}
            assert not done or all(one.second for one in meetings)
        assert knockout.scheduled_matches() == 2 * (bots - 1 + len(third))


def test_a_knockout_with_upsets_places_each_bot_by_how_far_it_got():
    dice = random.Random(1)
    for bots in SIZES[2:]:
        knockout = format_for(bots, schedule="knockout", matches=1, third_place=True)
        rounds = played_out(knockout, lambda *_: dice.randint(0, 1))
        merits = knockout.merits(rounds)
        final, third = ([one.sides[not one.won[0]], one.sides[one.won[0]]] for one in rounds[-1])
        assert sorted(merits, key=merits.get, reverse=True)[:4] == final + third
        assert len({merits[bot] for bot in final + third}) == 4


@pytest.mark.slow
def test_a_swiss_repeats_no_pairing_and_gives_no_second_bye():
    dice = random.Random(2)
    for bots in SIZES:
        swiss = format_for(bots, schedule="swiss", matches=2, swiss_rounds=dice.choice([None, bots // 2]))
        # The better seed always winning drives bots into the corner where only repeats are close in score.
        rounds = played_out(swiss, dice.choice([lambda *_: 2, lambda *_: 1, lambda *_: dice.randint(0, 2)]))
        assert 1 <= len(rounds) <= bots // 2
        for meetings in rounds:
            assert sorted(number for one in meetings for number in numbers(one)) == [*range(1, bots + 1)]
            assert sum(not one.second for one in meetings) == bots % 2
        everyone = list(itertools.chain(*rounds))
        assert len({frozenset(numbers(one)) for one in everyone}) == len(everyone)
        scores = Counter()
        for one in everyone:
            scores.update(
                {side: won / 2 if one.second else 1 for side, won in zip(one.sides, one.won, strict=False)}
            )
        for bot, (score, buchholz) in swiss.merits(rounds).items():
            opponents = [side for one in everyone if bot in one.sides for side in one.sides if side != bot]
            assert (score, buchholz) == (scores[bot], sum(map(scores.get, opponents)))


def test_a_swiss_pairs_like_with_like_and_top_half_with_bottom_half():
    first, second = played_out(format_for(9, schedule="swiss", matches=2, swiss_rounds=2), lambda *_: 2)
    assert list(map(numbers, first)) == [[1, 5], [2, 6], [3, 7], [4, 8], [9]]
    winners = {1, 2, 3, 4, 9}
    assert sum(len({*numbers(one)} & winners) == 1 for one in second) == 1 and numbers(second[-1]) == [8]


@pytest.mark.parametrize(
    ("score", "wanted", "winner", "decided_by"),
    [
        ({"won": (1, 3)}, 4, 2, "matches"),
        ({"won": (3, 1), "benched": (True, False)}, 4, 2, "benched"),
        ({"matches": 6, "won": (2, 4)}, 4, 2, "extra_deals"),
        ({"given_up": (1, 0), "points": (9, 0)}, 6, 2, "forfeits"),
        ({"points": (0, 1), "duplicate": False}, 5, 2, "points"),
        ({"matches": 4 + 2 * MOST_EXTRA_DEALS}, 4 + 2 * MOST_EXTRA_DEALS, 1, "seed"),
        ({"won": (0, 0), "benched": (True, True)}, 4, 1, "seed"),
    ],
)
def test_what_decides_a_knockouts_pairing(score, wanted, winner, decided_by):
    knockout = format_for(2, schedule="knockout", matches=4)
    meeting = replace(Meeting(*knockout.entrants, matches=4, duplicate=True, won=(2, 2)), **score)
    outcome = knockout.outcome(meeting)
    assert (knockout.matches_wanted(meeting), outcome.winner.number, outcome.decided_by) == (
        wanted,
        winner,
        decided_by,
    )
