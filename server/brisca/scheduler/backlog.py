"""The deals of one tournament's launched bots that no worker has at present."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats.base import Pair
from brisca.tournament.schedule import Pairing, extend_runs
from brisca.tournament.sink import ResultSink

_LOOKAHEAD = 5000
"""How many pairings are read from the schedule ahead of play. A huge schedule is never held in memory."""


@dataclass(eq=False)
class Customer:
    """A tournament as the queue knows it, through all its phases."""

    sink: ResultSink
    kind: Literal["tournament", "league", "challenge"] = "tournament"
    account: str = ""
    """The name to which its workers' time is charged. All the challenges of one team have the same one."""
    may_stop_early: bool = False
    """Whether it is a sequential test, which takes its deals in order and may need only the first few."""
    forgiven: dict[str, float] = field(default_factory=dict)
    """The `Pace.forgiven` of each bot in this tournament, by the bot's identity."""


class Backlog:
    """The pairings of one phase that wait for a worker."""

    def __init__(self, customer: Customer, settings: Settings, pairings: Iterator[Pairing]) -> None:
        self.customer = customer
        self.settings = settings
        self.waiting: dict[Pair, Pairing] = {}
        """What is left of each pairing that has been read from the schedule, in the schedule's order."""
        self.parts_cut: Counter[Pair] = Counter()
        """How many jobs each of the waiting pairings has been in."""
        self.matches_given: Counter[Entrant] = Counter()
        self.slowness = 1.0
        """The time that its latest finished job took, divided by the time that `Speeds` gives for it."""
        self.walkovers: list[Pairing] = []
        """The deals that cannot be played, because one of their bots is benched."""
        self.error: BaseException | None = None
        self.changed = asyncio.Event()
        self._unread: Iterator[Pairing] | None = pairings
        self._closed = False

    @property
    def has_unread(self) -> bool:
        return self._unread is not None

    def refill(self) -> None:
        """Set aside the pairings of benched bots, and read on in the schedule."""
        bench = self.customer.sink.bench
        for sides in list(self.waiting) if bench.reasons else ():
            if sides[0] in bench or sides[1] in bench:
                self.walkovers.append(self.waiting.pop(sides))
        while self._unread and len(self.waiting) < _LOOKAHEAD:
            if (pairing := next(self._unread, None)) is None:
                self._unread = None
            elif pairing.sides[0] in bench or pairing.sides[1] in bench:
                self.walkovers.append(pairing)
            else:
                self.waiting[pairing.sides] = pairing

    def cut(self, pairing: Pairing, deals: int) -> Pairing:
        """Take the first `deals` deals of a waiting pairing."""
        part, rest = pairing.split(deals)
        if rest.deals:
            self.waiting[pairing.sides] = rest
            self.parts_cut[pairing.sides] += 1
        else:
            del self.waiting[pairing.sides]
            self.parts_cut.pop(pairing.sides, None)
        self.matches_given.update(dict.fromkeys(pairing.sides, part.matches))
        return part

    def give_back(self, part: Pairing, deals: Iterable[int]) -> None:
        """Put back these deals of a part that was cut, because they are still to be played."""
        runs: list[range] = []
        for deal in sorted(deals):
            extend_runs(runs, deal)
        if runs and not self._closed:
            runs += self.waiting[part.sides].deals if part.sides in self.waiting else ()
            self.waiting[part.sides] = replace(part, deals=tuple(sorted(runs, key=lambda run: run.start)))

    def close(self) -> None:
        """Drop all the deals that wait, and any that are given back later."""
        self._closed, self._unread = True, None
        self.waiting.clear()
        self.walkovers.clear()
        self.changed.set()
