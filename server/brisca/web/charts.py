"""Computes the geometry and colours of the rating plots, and of the table of each bot's results against each
other bot.
"""

from collections.abc import Iterable, Sequence
from math import ceil, floor
from typing import NamedTuple

from brisca.records.past_ratings import PastRating
from brisca.results.league import LeagueRow
from brisca.results.standings import Standing

_MOST_TICKS = 6
_MOST_POINTS = 500
_LABEL_WIDTH = 12
"""The width of the text that names a bot's version on a rating plot, as a percentage of the plot's width."""
_STEPS = [digit * 10**power for power in range(1, 6) for digit in (1, 2, 5)]


class Axis(NamedTuple):
    """The Elo axis of a plot, which runs from its first tick mark to its last."""

    ticks: range

    def at(self, elo: float) -> str:
        """Return the position of a rating along the axis, as a CSS percentage.

        >>> Axis(range(-100, 301, 100)).at(0)
        '25.0%'
        """
        return f"{(elo - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"

    def is_major(self, tick: int) -> bool:
        """Return whether there is room to label this tick even on the narrowest plot."""
        low, high = self.ticks[0], self.ticks[-1]
        return tick in (low, high) or (tick == 0 and high <= -2 * low and -low <= 2 * high)


def elo_axis(rows: Iterable[Standing | LeagueRow]) -> Axis:
    return _axis([end for row in rows for end in (row.elo_low, row.elo_high) if end is not None])


def _axis(ends: Sequence[float]) -> Axis:
    """Return an axis with ticks at round numbers, which covers 0 and all the ratings in `ends`."""
    low, high = min(-1, 1, *ends), max(-1, 1, *ends)
    step = next((step for step in _STEPS if (high - low) / step <= _MOST_TICKS), _STEPS[-1])
    return Axis(range(floor(low / step) * step, ceil(high / step) * step + 1, step))


class Stretch(NamedTuple):
    """The part of a rating plot that covers one version of a bot, until another version took over.

    `line` and `band` are SVG point lists for the rating and its interval. All coordinates are percentages of
    the plot's size.
    """

    version: int
    left: float
    labelled: bool
    """Whether this part of the rating plot is wide enough for a label with the bot's version number."""
    line: str
    band: str


class History:
    """The plot of a team's rating over time.

    Each rating is drawn at the time when it was recorded. The last one is extended to the right by the
    average time between ratings.
    """

    def __init__(self, ratings: Sequence[tuple[float, PastRating]]) -> None:
        self.first, self.last = ratings[0][0], ratings[-1][0]
        self.axis = _axis([end for _, rating in ratings for end in (rating.low, rating.high)])
        span = max(self.last - self.first, 1) * len(ratings) / max(len(ratings) - 1, 1)
        edges = [100 * (time - self.first) / span for time, _ in ratings] + [100]
        versions = [rating.version for _, rating in ratings]
        starts = [at for at, version in enumerate(versions) if not at or version != versions[at - 1]]
        self.stretches: list[Stretch] = []
        room = 100.0
        for start, stop in reversed(list(zip(starts, [*starts[1:], len(ratings)], strict=True))):
            places = range(start, stop, len(ratings) // _MOST_POINTS + 1)
            points = [*((edges[at], ratings[at][1]) for at in places), (edges[stop], ratings[stop - 1][1])]
            line, low, high = (
                [f"{x:.2f},{self.y(getattr(rating, figure))}" for x, rating in points]
                for figure in ("elo", "low", "high")
            )
            if labelled := not self.stretches or edges[start] + _LABEL_WIDTH <= room:
                room = edges[start]
            self.stretches.append(
                Stretch(
                    versions[start],
                    round(edges[start], 2),
                    labelled,
                    " ".join(line),
                    " ".join(high + low[::-1]),
                )
            )

    def y(self, elo: float) -> float:
        return round(100 * (self.axis.ticks[-1] - elo) / (self.axis.ticks[-1] - self.axis.ticks[0]), 2)


class HeadToHead(NamedTuple):
    """The number of matches that one bot won and lost against another."""

    won: int
    lost: int

    @property
    def share(self) -> int:
        """Return the percentage of matches won. It is never rounded to 0 or to 100.

        >>> HeadToHead(999, 1).share, HeadToHead(4, 0).share
        (99, 100)
        """
        lowest = 1 if self.won else 0
        highest = 99 if self.lost else 100
        return min(max(round(100 * self.won / (self.won + self.lost)), lowest), highest)

    @property
    def heat(self) -> str:
        return f"h{5 + round((self.share - 50) / 10)}"


def meeting(row: Standing, other: Standing) -> HeadToHead | None:
    won, lost = row.wins_against.get(other.bot, 0), other.wins_against.get(row.bot, 0)
    return HeadToHead(won, lost) if won + lost else None
