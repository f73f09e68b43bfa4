"""Computes a bot's mean score over some matches, and its confidence interval.

A match's score need not be 0 for a loss or 1 for a win, because the caller may have subtracted an estimate of
how much the luck of the cards helped.
"""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

_Z_95 = NormalDist().inv_cdf(0.975)


class Interval(NamedTuple):
    """A share of matches won, with its 95% interval."""

    mean: float
    low: float
    high: float


class Scores:
    """Accumulates match scores from 0 to 1, and gives their mean with its confidence interval.

    Scores are added in groups, such as two matches that were dealt the same cards. Groups are assumed to be
    independent of each other, but the scores within a group are not.
    """

    def __init__(self) -> None:
        self.groups = self._matches = self._size_squares = 0
        self._total = self._squares = self._products = 0.0

    def add(self, group: Sequence[float]) -> None:
        total, size = sum(group), len(group)
        self.groups += 1
        self._matches += size
        self._total += total
        self._squares += total * total
        self._products += total * size
        self._size_squares += size * size

    @property
    def mean(self) -> float:
        return self._total / self._matches

    @property
    def scatter(self) -> float:
        """The sum of squared deviations from which the standard error is computed.

        A group is the scores of one call of `add`. Its deviation is its mean score minus the overall mean,
        multiplied by its size relative to the average group.
        """
        mean = self.mean
        squares = self._squares - 2 * mean * self._products + mean * mean * self._size_squares
        return max(squares, 0) * (self.groups / self._matches) ** 2

    @property
    def error(self) -> float:
        """The standard error of the mean score.

        One extra observation that is 0.5 away from the mean is added to the data, so that a few identical
        results do not give an error of 0.
        """
        return sqrt(self.scatter + 0.25) / self.groups

    def interval(self) -> Interval:
        margin = _Z_95 * self.error
        return Interval(*(min(max(self.mean + step, 0), 1) for step in (0, -margin, margin)))
