"""Tournaments and duels between imagined bots whose true ratings are known."""

from collections import Counter
from functools import lru_cache
from itertools import combinations

import numpy as np

from brisca.stats.ratings import Ratings
from brisca.stats.sprt import Sprt, expected_score


def deal_chances(lead: float, luck: float | None) -> dict[tuple[int, int], float]:
    """The chance of each outcome of a deal, for a bot that leads by so many Elo.

    `luck` is None for an independent deal. For a duplicate it says how far the cards alone decide a leg: at 0
    the legs are unrelated, at 1 as many deals are split as can be, and at -1 none is.
    """
    p = expected_score(lead)
    if luck is None:
        return {(0, 1): 1 - p, (1, 0): p}
    room = min(p, 1 - p) ** 2 if luck > 0 else p * (1 - p)
    shift = luck * room
    return {(0, 2): (1 - p) ** 2 - shift, (1, 1): 2 * p * (1 - p) + 2 * shift, (2, 0): p * p - shift}


def coverage(bots: int, luck: float | None, runs: int, deals: int = 200, seed: int = 1) -> float:
    """The share of 95% intervals that hold the true rating, in round robins with gaps under 300 Elo."""
    rng = np.random.default_rng(seed)
    held = 0
    for _ in range(runs):
        elos = rng.uniform(0, 300, bots)
        truth = {str(number): elo for number, elo in enumerate(elos - elos.mean())}
        pairings = {}
        for first, second in combinations(truth, 2):
            chances = deal_chances(truth[first] - truth[second], luck)
            numbers = rng.multinomial(deals, list(chances.values())).tolist()
            pairings[first, second] = Counter(dict(zip(chances, numbers, strict=True)))
        ratings = Ratings(pairings)
        held += sum(ratings[name].low <= elo <= ratings[name].high for name, elo in truth.items())
    return held / (runs * bots)


def sequential_tests(test: Sprt, lead: float, luck: float, runs: int, seed: int = 1) -> tuple[float, float]:
    """The share of runs that accept H1, and their mean number of pairs. The verdict is asked after each."""
    rng = np.random.default_rng(seed)
    chances = list(deal_chances(lead, luck).values())
    verdict_at = lru_cache(2**17)(lambda *pairs: test.verdict(test.llr(pairs)))
    accepted = played = 0
    for _ in range(runs):
        pairs, verdict = [0, 0, 0], "undecided"
        while verdict == "undecided":
            for outcome in rng.choice(3, 256, p=chances).tolist():
                pairs[outcome] += 1
                if (verdict := verdict_at(*pairs)) != "undecided":
                    break
        accepted += verdict == "H1"
        played += sum(pairs)
    return accepted / runs, played / runs
