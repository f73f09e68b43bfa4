"""Luck averages to 0, and takes much of the scatter out of a score."""

import statistics

import numpy as np
import pytest

from brisca.evaluation.array_rules import BIT, NONE
from brisca.evaluation.luck import Positions, luck, luck_network
from brisca.review.luck import match_lucks, trick_starts
from brisca.rules import Rules
from brisca.stats.scores import Scores
from brisca_bot.house import greedy, heuristic
from tests.review.playing import replays_of, resigning


def test_over_every_pair_of_cards_that_could_be_drawn_luck_sums_to_nothing():
    stock = [0, 7, 9, 19, 24, 38]
    drawn = np.array([(first, second) for first in stock for second in stock if first != second])
    same = np.ones(len(drawn), np.int64)
    hands = np.array([BIT[[1, 12]].sum(), BIT[[8, 29]].sum()]) + BIT[drawn]
    rest = BIT[stock].sum() - BIT[drawn].sum(axis=1)
    positions = Positions(
        hands, rest, 3 * same, np.outer(same, [35, 30]), np.outer(same, [1, 1]), same, 14 * same
    )
    lucks = dict(zip(map(tuple, drawn.tolist()), luck(luck_network(2), positions, drawn), strict=True))
    assert sum(lucks.values()) == pytest.approx(0, abs=1e-4)
    assert lucks[9, 24] > 0.05 > -0.05 > lucks[24, 9], "the 1 of trumps is worth having"
    assert not luck(luck_network(2), positions, np.full_like(drawn, NONE)).any()


@pytest.mark.parametrize(
    ("bot", "rules", "saving"),
    [
        (heuristic.choose, Rules(2, 1), 1.5),
        (resigning, Rules(2, 2, False, True), 1.1),
        (heuristic.choose, Rules(4, 1), 1.4),
    ],
)
@pytest.mark.slow
def test_luck_averages_to_nothing_and_explains_much_of_the_result(bot, rules, saving):
    replays = replays_of(bot, heuristic.choose, 300 // rules.rounds_to_win, rules)
    lucks, won = np.array(match_lucks(replays)), np.array([not one.result.winning_side for one in replays])
    assert abs(lucks.mean()) < 3 * lucks.std() / len(lucks) ** 0.5
    assert won.var() > saving * (won - lucks).var()


def test_a_forfeit_keeps_the_luck_up_to_its_move():
    [whole] = replays_of(greedy.choose, greedy.choose, 1)
    [cut] = replays_of(lambda turn: None if len(turn.tricks) == 5 else greedy.choose(turn), greedy.choose, 1)
    early, all_of_it = trick_starts([cut, whole])
    assert (len(early), len(all_of_it)) == (6, 20)
    assert np.allclose(early, all_of_it[:6], atol=1e-5)


def test_the_legs_of_a_deal_count_as_one_in_the_interval():
    apart, together = Scores(), Scores()
    scores = [0.2, 0.9, 0.4, 0.7] * 100
    for score in scores:
        apart.add([score])
        together.add([score, score])
    assert together.interval() == pytest.approx(apart.interval())
    assert apart.error == pytest.approx(statistics.stdev(scores) / 20, rel=0.01)
