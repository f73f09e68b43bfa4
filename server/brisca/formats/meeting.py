"""Defines the record of two bots that meet in a knockout or Swiss round, with their score so far."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from brisca.config.spec import Entrant

DecidedBy = Literal["bye", "disqualified", "benched", "matches", "extra_deals", "forfeits", "points", "seed"]


@dataclass(frozen=True)
class Meeting:
    """Two entrants who meet in a round, with their score.

    In each pair of figures, the one for `first` comes before the one for `second`.
    """

    first: Entrant
    second: Entrant | None
    """The second entrant, or None if the first has a bye."""
    matches: int = 0
    duplicate: bool = False
    won: tuple[int, int] = (0, 0)
    given_up: tuple[int, int] = (0, 0)
    """How many matches each entrant lost by a forfeit or by being absent."""
    points: tuple[int, int] = (0, 0)
    benched: tuple[bool, bool] = (False, False)
    absent: tuple[bool, bool] = (False, False)
    """Whether each of the two bots has had matches against the other, and turned up for none of them."""
    over: bool = False

    @property
    def sides(self) -> tuple[Entrant, ...]:
        return (self.first, self.second) if self.second else (self.first,)

    @property
    def disqualified(self) -> list[bool]:
        return [side.disqualified is not None for side in self.sides]


class Decision(NamedTuple):
    """Which bot won a series of matches in a knockout or Swiss round, and on what grounds, such as a bye."""

    winner: Entrant | None
    """The bot that won the series of matches, or None if it ended in a tie and the tournament format allows
    ties.
    """
    decided_by: DecidedBy
