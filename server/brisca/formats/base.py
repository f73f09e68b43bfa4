"""The interface of a schedule."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from brisca.config.spec import BotSpec, Entrant

Pair = tuple[Entrant, Entrant]
Wins = Callable[[], Counter[tuple[int, int]]]
"""Reads the stored matches: how many were won, by the winner's number and the loser's."""


@dataclass(frozen=True)
class Format(ABC):
    """One kind of schedule. Two entrants may meet only once: ids and cards go by the pair, not the phase."""

    entrants: Sequence[Entrant]
    matches: int
    """For each pairing."""
    waits_for_results: ClassVar[bool] = False
    """Whether it may have more than one phase."""

    @abstractmethod
    def scheduled_matches(self) -> int: ...

    @abstractmethod
    def phases(self, wins: Wins) -> Iterator[Iterable[Pair]]:
        """The pairings, a phase at a time. Each phase is played and stored before the next is asked for.

        A resumed run asks again from the first, and skips the deals that are stored.
        """

    @staticmethod
    def check(bots: Sequence[BotSpec]) -> None:
        """Raise UsageError if it cannot be played with these bots."""
        return

    @staticmethod
    def may_meet(first: BotSpec, second: BotSpec) -> bool:
        return True
