"""Fits Bradley-Terry ratings on the Elo scale.

The intervals treat a deal as one sample, because two matches on the same cards are not independent.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log, sqrt
from statistics import NormalDist
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from brisca.figures import probability, rounded

ELO_PER_LOGIT = 400 / log(10)
Z_95 = NormalDist().inv_cdf(0.975)
FEW_DEALS = 30
_FEW_UPSETS = 5
_MOST_OF_GROUP = 0.9

Label = Literal["unrated", "approximate", "won_all", "lost_all", "all_split", "disconnected"]
Deals = Counter[tuple[int, int]]
"""The results between two bots: how many deals ended with each (wins, losses) score for the first bot.

A deal is one shuffle of the cards for a match. It may be played twice, with the sides swapped.
"""
Pairings = Mapping[tuple[str, str], Deals]
"""The results of every pair of bots that met, keyed by their two names.

Each value counts the deals in which the first bot had each (wins, losses) score.
"""
_Matrix = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Rating:
    """One bot's rating and its interval. The numbers are None if the bot has no rated match."""

    elo: float | None = None
    low: float | None = None
    high: float | None = None
    labels: tuple[Label, ...] = ("unrated",)
    group: int | None = None
    """The number, from 1, of this bot's group. A group is a set of bots that are connected by matches.

    Two bots are connected if they played each other, or through a chain of opponents. Ratings from different
    groups cannot be compared.
    """


class Ratings:
    """Elo ratings, with confidence intervals, that are fitted to the results in `pairings`.

    Every bot is treated as having also played one drawn match, which keeps the rating of an unbeaten bot
    finite. `prior` is the weight of that match. `older` adds more results, each set with the weight that its
    deals get. A deal in `pairings` has the weight 1.

    >>> fit = Ratings({("ana", "bo"): Counter({(1, 0): 75, (0, 1): 25})})
    >>> round(fit["ana"].elo), fit["cy"].labels
    (94, ('unrated',))
    """

    def __init__(
        self, pairings: Pairings, *, prior: float = 1.0, older: Sequence[tuple[float, Pairings]] = ()
    ) -> None:
        every = [pairings, *(each for _, each in older)]
        names = sorted({name for each in every for pair, deals in each.items() if +deals for name in pair})
        self._places = {name: place for place, name in enumerate(names)}
        # The variance of a weighted sum needs the squares of the weights, and the labels need plain counts.
        self._counts = weighted = squared = _count(pairings, self._places)
        for weight, each in older:
            counts = _count(each, self._places)
            self._counts = self._counts + counts
            weighted, squared = weighted + weight * counts, squared + weight**2 * counts
        self._wins = _wins(self._counts)
        met = self._wins + self._wins.T > 0
        self._together = _reachable(met)
        beats = _reachable(self._wins > 0)
        self._mutual = beats & beats.T
        leaders = [int(row.argmax()) for row in self._together]
        self._groups = [sorted(set(leaders)).index(leader) + 1 for leader in leaders]

        opponents = met.sum(axis=1)
        imagined = prior * met / np.minimum.outer(opponents, opponents)
        centre = self._together / self._together.sum(axis=1)
        self._strength = _fit(_wins(weighted) + imagined / 2, centre)
        self._covariance = _covariance(weighted, squared, imagined, self._strength, centre)

    def __getitem__(self, name: str) -> Rating:
        place = self._places.get(name)
        if place is None:
            return Rating()
        elo = ELO_PER_LOGIT * float(self._strength[place])
        margin = Z_95 * ELO_PER_LOGIT * sqrt(self._covariance[place, place])
        return Rating(elo, elo - margin, elo + margin, self._labels(place), self._groups[place])

    def gap(self, name: str, other: str) -> tuple[float, float] | None:
        """Return (the lead of `name` over `other`, its standard error), both in Elo points.

        Return None if the two bots are not connected by matches, either directly or through other bots.
        """
        i, j = self._places.get(name), self._places.get(other)
        if i is None or j is None or not self._together[i, j]:
            return None
        variance = self._covariance[i, i] + self._covariance[j, j] - 2 * self._covariance[i, j]
        return ELO_PER_LOGIT * float(self._strength[i] - self._strength[j]), ELO_PER_LOGIT * sqrt(variance)

    def likelihood_stronger(self, name: str, other: str) -> float | None:
        gap = self.gap(name, other)
        return None if gap is None else NormalDist().cdf(gap[0] / gap[1])

    def columns(self, name: str, below: str | None) -> dict[str, Any]:
        """Return the rating columns of the row for the bot `name` in a table of standings, keyed by JSON
        name.

        `below` is the bot in the next row, if any. The column `los_next` is the probability that `name` is
        stronger than that bot.
        """
        rating = self[name]
        return {
            "elo": rounded(rating.elo),
            "elo_low": rounded(rating.low),
            "elo_high": rounded(rating.high),
            "elo_labels": rating.labels,
            "elo_group": rating.group,
            "los_next": probability(self.likelihood_stronger(name, below)) if below else None,
        }

    def _labels(self, place: int) -> tuple[Label, ...]:
        won, lost = self._wins[place].sum(), self._wins[:, place].sum()
        deals, split = self._counts[:, :, place].sum(), self._counts[1, 1, place].sum()
        # Where every match between two sets of bots went one way, only the prior says how far apart they are.
        held_by_prior = self._mutual[place].sum() < _MOST_OF_GROUP * self._together[place].sum()
        applies: dict[Label, bool] = {
            "approximate": deals < FEW_DEALS or min(won, lost, deals - split) < _FEW_UPSETS or held_by_prior,
            "won_all": not lost,
            "lost_all": not won,
            "all_split": split == deals,
            "disconnected": max(self._groups) > 1,
        }
        return tuple(label for label, true in applies.items() if true)


def _count(pairings: Pairings, places: Mapping[str, int]) -> _Matrix:
    """Return an array that counts the results between every two bots.

    `places` maps a bot's name to its index.

    Element [won, lost, i, j] is the number of deals (matches or pairs of matches on the same cards) in which
    bot i won and lost that many matches against bot j.
    """
    counts = np.zeros((3, 3, len(places), len(places)))
    for (first, second), deals in pairings.items():
        for (won, lost), number in (+deals).items():
            counts[won, lost, places[first], places[second]] += number
            counts[lost, won, places[second], places[first]] += number
    return counts


def _wins(counts: _Matrix) -> _Matrix:
    wins: _Matrix = counts[1].sum(axis=0) + 2 * counts[2].sum(axis=0)
    return wins


def _reachable(edges: NDArray[np.bool_]) -> NDArray[np.bool_]:
    reach = edges | np.eye(len(edges), dtype=bool)
    for via in range(len(edges)):
        reach |= np.outer(reach[:, via], reach[via])
    return reach


def _chances(strength: _Matrix) -> _Matrix:
    chances: _Matrix = (1 + np.tanh(np.subtract.outer(strength, strength) / 2)) / 2
    return chances


def _laplacian(weights: _Matrix) -> _Matrix:
    laplacian: _Matrix = np.diag(weights.sum(axis=1)) - weights
    return laplacian


def _fit(wins: _Matrix, centre: _Matrix) -> _Matrix:
    """Find the bots' strengths that fit the wins best, by Newton's method.

    The Hessian is singular. Adding `centre` to it keeps the mean strength of each group of bots at 0.
    """

    def misfit(strength: _Matrix) -> float:
        return float((wins * np.logaddexp(0, -np.subtract.outer(strength, strength))).sum())

    matches = wins + wins.T
    strength = np.zeros(len(wins))
    for _ in range(100):
        p = _chances(strength)
        step = np.linalg.solve(_laplacian(matches * p * p.T) + centre, (wins - matches * p).sum(axis=1))
        # Far from the answer a whole step can overshoot, so it is shortened. A small step cannot overshoot,
        # and the comparison would then be decided by rounding, so it is not tested.
        while np.abs(step).max(initial=0) > 0.1 and misfit(strength + step) > misfit(strength):
            step /= 2
        strength += step
        if np.abs(step).max(initial=0) < 1e-9:
            break
    return strength


def _covariance(
    counts: _Matrix, squared: _Matrix, imagined: _Matrix, strength: _Matrix, centre: _Matrix
) -> _Matrix:
    """Return the covariance matrix of the bots' fitted strengths, using the cluster-robust (sandwich)
    estimator.

    Matches that were dealt the same cards form one cluster. Luck that cancels out when a deal is played again
    with the sides swapped therefore does not widen the confidence intervals.
    """
    p = _chances(strength)
    matches = imagined.copy()
    scatter = imagined * (p**2 + p.T**2) / 2
    for won, lost in np.ndindex(3, 3):
        matches += (won + lost) * counts[won, lost]
        scatter += squared[won, lost] * (won - (won + lost) * p) ** 2
    # If every deal was split one win each, the variance would be 0, although that proves little. So the
    # variance of two more deals is added, in each of which one bot won both matches.
    duplicate = counts[2, 0] + counts[1, 1] + counts[0, 2] > 0
    scatter += imagined * duplicate * 2 * 4 * p * p.T
    inverse = np.linalg.inv(_laplacian(matches * p * p.T) + centre)
    covariance: _Matrix = inverse @ _laplacian(scatter) @ inverse
    return covariance
