"""Defines the base class of knockout and Swiss, the formats that pair each round from earlier results."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from functools import cached_property

from brisca.config.spec import Entrant
from brisca.formats.base import Format, Merits, Rounds
from brisca.formats.chart import ShownPairing, ShownRound
from brisca.formats.meeting import Decision, Meeting


class RoundsFormat(Format, ABC):
    """A format in which each round is paired from the results of the earlier ones."""

    is_seeded = True

    @abstractmethod
    def outcome(self, meeting: Meeting) -> Decision:
        """Return the winner of a finished pairing, and what decided it, such as matches won or a bye."""

    @abstractmethod
    def merits(self, played: Rounds) -> dict[Entrant, tuple[float, ...]]:
        """Return a sort key for each entrant, based on its results in the rounds so far.

        A higher tuple ranks higher.
        """

    def tie_breaks(self, usual: tuple[float, ...]) -> tuple[float, ...]:
        """Return the values that decide an entrant's rank among those for which `merits` gives equal sort
        keys.

        `usual` is the sort key that the entrant would have in a round robin. By default it is returned
        unchanged.
        """
        return usual

    @cached_property
    def seeds(self) -> dict[Entrant, int]:
        """Each entrant's seed. The best is 1."""
        return {entrant: seed for seed, entrant in enumerate(self.entrants, 1)}

    def ranked(self, played: Rounds, usual: Merits, never_started: Collection[int]) -> Merits:
        own = {entrant.number: merit for entrant, merit in self.merits(played).items()}
        # A bot that never started goes below all the others, whatever round it was carried to.
        return {
            number: (0,) if number in never_started else (1, *own[number], *self.tie_breaks(merit))
            for number, merit in usual.items()
        }

    def chart(self, played: Rounds) -> list[ShownRound]:
        return [
            ShownRound(self.title(round), list(map(self._shown, meetings)))
            for round, meetings in enumerate(played, 1)
        ]

    def _shown(self, meeting: Meeting) -> ShownPairing:
        winner, decided_by = self.outcome(meeting) if meeting.over else (None, None)
        sides = (meeting.first, meeting.second)
        return ShownPairing(
            bots=[side.name if side else None for side in sides],
            seeds=[self.seeds[side] if side else None for side in sides],
            won=list(meeting.won),
            winner=winner.name if winner else None,
            decided_by=decided_by,
        )
