"""Agreement with a separate implementation of the rules."""

from random import Random
from statistics import fmean, pstdev

import pytest

from brisca.rules import DECK, Action, Round, RoundEnding, Rules, commitment, first_dealer, shuffled_deck
from brisca.rules.cards import spell
from tests.rules.playing import WORKED_ROUNDS


@pytest.mark.parametrize(
    "case", WORKED_ROUNDS, ids=lambda case: f"{case['rules']['players']} players: {case['shows'][-1]}"
)
def test_a_worked_round_replays_exactly(case):
    rules, key = Rules(**case["rules"]), case["key"]
    deck = shuffled_deck(key, case["round"])
    assert commitment(key) == case["commitment"]
    assert first_dealer(key, rules.players) == case["first_dealer"]
    assert spell(deck) == case["deck"]

    position = Round(rules, deck, case["dealer"])
    for step in case["steps"]:
        offered, _, taken = step.partition(" > ")
        assert f"{position.to_move}: {spell(position.legal_actions())}" == offered
        position.apply(Action.parse(taken))
    result = case["result"]
    assert position.result == (result["winning_side"], tuple(result["points"]), RoundEnding[result["ending"]])
    assert position.legal_actions() == []


@pytest.mark.parametrize("rounds", [10_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_random_play_matches_the_statistics_of_a_million_rounds(rounds):
    rng, deck, rules = Random(1), list(DECK), Rules(exchange=False)
    results = []
    for _ in range(rounds):
        rng.shuffle(deck)
        position = Round(rules, deck, dealer=1)
        while position.result is None:
            position.apply(rng.choice(position.legal_actions()))
        results.append(position.result)

    def near(expected, deviation):
        return pytest.approx(expected, abs=3 * deviation * (1 / rounds + 1 / 1_000_000) ** 0.5)

    points = [result.points[0] for result in results]
    assert fmean(points) == near(61.99, 22.13)
    assert pstdev(points) == near(22.13, 22.13 / 2**0.5)
    assert fmean(result.winning_side == 0 for result in results) == near(0.5363, 0.5)
    assert fmean(result.ending == RoundEnding.LAST_TRICK for result in results) == near(0.0168, 0.13)
