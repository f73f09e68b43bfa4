"""Estimates one bot's lead over another in Elo, from pairs of matches on the same deal."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

from brisca.stats.ratings import Z_95, Ratings
from brisca.stats.sprt import elo_of


class Estimate(NamedTuple):
    """A lead in Elo, with the two ends of its 95% interval."""

    elo: float
    low: float
    high: float
    los: float


def estimate(counts: Sequence[int]) -> Estimate | None:
    """Estimate a bot's lead in Elo from a histogram of its scores.

    `counts[i]` is how often the bot scored `i / (len(counts) - 1)`, where 0 is a loss and 1 is a win. The
    result is None if the scores are too few or too one-sided for the normal approximation to give an
    interval.

    >>> [round(figure, 2) for figure in estimate([96, 111, 136])]
    [40.7, 10.59, 71.44, 1.0]
    """
    if not counts[0] or not counts[-1]:
        return None
    total = sum(counts)
    shares = [(place / (len(counts) - 1), number / total) for place, number in enumerate(counts)]
    mean = sum(score * share for score, share in shares)
    error = sqrt(sum((score - mean) ** 2 * share for score, share in shares) / total)
    if Z_95 * error >= min(mean, 1 - mean):
        return None
    low, high = elo_of(mean - Z_95 * error), elo_of(mean + Z_95 * error)
    return Estimate(elo_of(mean), low, high, NormalDist().cdf((mean - 0.5) / error))


def lead_from(pairs: Sequence[int]) -> Estimate | None:
    """Estimate a lead from the numbers of pairs of matches that were lost, split and won.

    The result is None if no pair has been played.
    """
    if plain := estimate(pairs):
        return plain
    deals = Counter({(won, 2 - won): number for won, number in enumerate(pairs)})
    gap = Ratings({("new", "old"): deals}).gap("new", "old")
    if gap is None:
        return None
    elo, error = gap
    return Estimate(elo, elo - Z_95 * error, elo + Z_95 * error, NormalDist().cdf(elo / error))
