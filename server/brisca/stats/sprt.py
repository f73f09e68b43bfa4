"""Implements the generalised sequential probability ratio test (SPRT), with hypotheses in logistic Elo.

The test decides whether one bot is stronger than another, and stops as soon as the evidence is enough. In
this module, `counts` is a histogram of equally spaced scores from 0 to 1. For Brisca it holds the numbers of
pairs of matches that were lost, split and won. The unit tests compare the results with those that fastchess
publishes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, log1p, log10
from typing import Literal

Verdict = Literal["H1", "H0", "undecided"]

_EMPTY_COUNT = 0.001
_IMAGINED_SCATTER = 0.5
"""An amount that is added to the scores' sum of squared deviations, so that their variance is never 0.

It equals what one score of 1 and one score of 0 would add. It is needed because two versions of a bot may
play many deals identically before they first differ.
"""


def expected_score(elo: float) -> float:
    return 1 / (1 + 10 ** (-elo / 400))


def elo_of(score: float) -> float:
    return 400 * log10(score / (1 - score))


@dataclass(frozen=True)
class Sprt:
    """A sequential test between two hypotheses: H0, that the lead in Elo is `elo0`, and H1, that it is
    `elo1`.

    >>> test = Sprt(0, 20)
    >>> test.verdict(test.llr([100, 500, 160]))
    'H1'
    """

    elo0: float
    elo1: float
    alpha: float = 0.05
    """The test's false positive rate: the chance of concluding that the lead is `elo1` when it is really
    `elo0`.
    """
    beta: float = 0.05

    @property
    def bounds(self) -> tuple[float, float]:
        return log(self.beta / (1 - self.alpha)), log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[int]) -> float:
        if not any(counts):
            return 0.0
        weights = [count or _EMPTY_COUNT for count in counts]
        return _shortfall(weights, expected_score(self.elo0)) - _shortfall(weights, expected_score(self.elo1))

    def normal_llr(self, pairs: int, mean: float, scatter: float) -> float:
        """Return the log-likelihood ratio of the test's two hypotheses, assuming that scores are normally
        distributed.

        There is one score for each of the `pairs` pairs of matches. `scatter` is the sum of the scores'
        squared deviations from their `mean`.
        """
        variance = (scatter + _IMAGINED_SCATTER) / pairs
        under_h0, under_h1 = (variance + (mean - expected_score(elo)) ** 2 for elo in (self.elo0, self.elo1))
        return pairs / 2 * log(under_h0 / under_h1)

    def verdict(self, llr: float) -> Verdict:
        lower, upper = self.bounds
        return "H1" if llr >= upper else "H0" if llr <= lower else "undecided"


def _shortfall(weights: Sequence[float], mean: float) -> float:
    """Return how much lower the log-likelihood of the observed scores is if their true mean must equal
    `mean`.

    `weights` is the observed histogram of scores. The likeliest distribution with that mean is the observed
    one divided by 1 + tilt * (score - mean), where the Lagrange multiplier `tilt` maximises the returned sum.
    `tilt` is found by Newton's method, with bounds that keep it from diverging.
    """
    steps = len(weights) - 1
    terms = [(weight, place / steps - mean) for place, weight in enumerate(weights)]
    low, high = -1 / (1 - mean), 1 / mean
    tilt = 0.0
    for _ in range(200):
        slope = curvature = 0.0
        for weight, gap in terms:
            ratio = gap / (1 + tilt * gap)
            slope += weight * ratio
            curvature += weight * ratio * ratio
        if slope * slope < 1e-12 * curvature:
            break
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        tilt += slope / curvature
        if not low < tilt < high:
            tilt = (low + high) / 2
    return sum([weight * log1p(tilt * gap) for weight, gap in terms])
