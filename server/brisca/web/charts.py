"""The geometry and colours of the rating plot and the crosstable."""

from collections.abc import Iterable
from math import ceil, floor
from typing import NamedTuple

from brisca.results.league import LeagueRow
from brisca.results.standings import Standing

_MOST_TICKS = 6
_STEPS = [digit * 10**power for power in range(1, 6) for digit in (1, 2, 5)]


class Axis(NamedTuple):
    ticks: range

    def at(self, elo: float) -> str:
        """
        >>> Axis(range(-100, 301, 100)).at(0)
        '25.0%'
        """
        return f"{(elo - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]):.1%}"


def elo_axis(rows: Iterable[Standing | LeagueRow]) -> Axis:
    """Round numbers that take in 0 and every interval."""
    ends = [-1, 1, *(end for row in rows for end in (row.elo_low, row.elo_high) if end is not None)]
    low, high = min(ends), max(ends)
    step = next((step for step in _STEPS if (high - low) / step <= _MOST_TICKS), _STEPS[-1])
    return Axis(range(floor(low / step) * step, ceil(high / step) * step + 1, step))


class Meeting(NamedTuple):
    """One bot's matches against another."""

    won: int
    lost: int

    @property
    def share(self) -> int:
        """In percent: 0 or 100 only for a clean sweep.

        >>> Meeting(999, 1).share, Meeting(4, 0).share
        (99, 100)
        """
        return min(max(round(100 * self.won / (self.won + self.lost)), self.won > 0), 100 - (self.lost > 0))

    @property
    def heat(self) -> str:
        return f"h{5 + round((self.share - 50) / 10)}"


def meeting(row: Standing, other: Standing) -> Meeting | None:
    won, lost = row.wins_against.get(other.bot, 0), other.wins_against.get(row.bot, 0)
    return Meeting(won, lost) if won + lost else None
