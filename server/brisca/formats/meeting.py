"""One pairing of a round, with its score so far."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from brisca.config.spec import Entrant

DecidedBy = Literal["bye", "disqualified", "benched", "matches", "extra_deals", "forfeits", "points", "seed"]


@dataclass(frozen=True)
class Meeting:
    """Each pair of figures is for `first` and `second`."""

    first: Entrant
    second: Entrant | None
    """None for a bye."""
    matches: int = 0
    duplicate: bool = False
    won: tuple[int, int] = (0, 0)
    given_up: tuple[int, int] = (0, 0)
    """Forfeits and walkovers."""
    points: tuple[int, int] = (0, 0)
    benched: tuple[bool, bool] = (False, False)
    absent: tuple[bool, bool] = (False, False)
    """Whether the bot has matches in this pairing, and turned up for none of them."""
    over: bool = False

    @property
    def sides(self) -> tuple[Entrant, ...]:
        return (self.first, self.second) if self.second else (self.first,)

    @property
    def disqualified(self) -> list[bool]:
        return [side.disqualified is not None for side in self.sides]


class Decision(NamedTuple):
    winner: Entrant | None
    """None for a level pairing, where the format allows one."""
    decided_by: DecidedBy
