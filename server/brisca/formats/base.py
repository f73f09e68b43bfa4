"""The interface of a schedule."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.formats.meeting import Meeting, Outcome

Pair = tuple[Entrant, Entrant]
Rounds = Sequence[Sequence[Meeting]]


@dataclass(frozen=True)
class Format(ABC):
    """One stage's schedule. Two entrants may meet only once in it: ids and cards go by the pair."""

    entrants: Sequence[Entrant]
    """The best seed first."""
    settings: Settings

    @abstractmethod
    def scheduled_matches(self) -> int:
        """Without any extra deals."""

    @abstractmethod
    def pairs(self) -> Iterator[Pair]:
        """Those that need no result, in an order in which every bot has matches from the start."""

    @staticmethod
    def check(bots: Sequence[BotSpec], settings: Settings) -> None:
        """Raise UsageError if it cannot be played with these bots."""
        return

    @staticmethod
    def may_meet(first: BotSpec, second: BotSpec) -> bool:
        return True


class RoundsFormat(Format):
    """A schedule in rounds, each of which is paired from the results of those before it."""

    @property
    @abstractmethod
    def rounds(self) -> int: ...

    @abstractmethod
    def pairings_in(self, round: int) -> int:
        """From round 1, and without byes."""

    @abstractmethod
    def next_round(self, played: Rounds) -> list[tuple[Entrant, Entrant | None]]:
        """Each pair has its better seed first. None is a bye."""

    @abstractmethod
    def outcome(self, meeting: Meeting) -> Outcome: ...

    @abstractmethod
    def merits(self, played: Rounds) -> dict[Entrant, tuple[float, ...]]:
        """What ranks the entrants so far. Higher is better."""

    def matches_wanted(self, meeting: Meeting) -> int:
        """How many matches a pairing needs in all, as far as its score shows."""
        return self.settings.matches

    def advances_by_byes(self) -> bool:
        """Whether a bye in the first round takes a bot past others, who are knocked out in that round."""
        return False

    def title(self, round: int) -> str:
        return f"Round {round}"

    @cached_property
    def seeds(self) -> dict[Entrant, int]:
        """From 1."""
        return {entrant: seed for seed, entrant in enumerate(self.entrants, 1)}

    def scheduled_matches(self) -> int:
        return self.settings.matches * sum(map(self.pairings_in, range(1, self.rounds + 1)))

    def pairs(self) -> Iterator[Pair]:
        return ((first, second) for first, second in self.next_round([]) if second)
