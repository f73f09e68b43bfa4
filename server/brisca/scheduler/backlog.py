"""Holds the deals of one tournament's launched bots that are waiting for a worker.

A bot is benched, which means taken out of play, after several timeouts or crashes in a row. Its remaining
matches become walkovers, which it loses without playing.
"""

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
    """The queue's record of one tournament, which lasts through all the tournament's phases."""

    sink: ResultSink
    kind: Literal["tournament", "league", "challenge"] = "tournament"
    account: str = ""
    """The name to which the workers' time is charged. All the challenges of one team share an account."""
    may_stop_early: bool = False
    """Whether the tournament is a sequential test, which takes deals in order and may need only a few."""
    forgiven: dict[str, float] = field(default_factory=dict)
    """The seconds of late batches that each bot has been forgiven in this tournament, by its identity."""


class Backlog:
    """The pairings of one phase that wait for a worker."""

    def __init__(self, customer: Customer, settings: Settings, pairings: Iterator[Pairing]) -> None:
        self.customer = customer
        self.settings = settings
        self.waiting: dict[Pair, Pairing] = {}
        """The unassigned deals of each pairing that has been read from the schedule, in schedule order."""
        self.parts_cut: Counter[Pair] = Counter()
        """How many jobs each of the waiting pairings has been in."""
        self.matches_given: Counter[Entrant] = Counter()
        self.slowness = 1.0
        """The time that this backlog's last complete job took, divided by the time that `Speeds` predicts."""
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
        """Move the pairings of benched bots to `walkovers`, and read more pairings from the schedule."""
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
        """Remove the first `deals` deals from a waiting pairing, and return them as a new pairing."""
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
        """Return unplayed deals to the backlog. `part` is the pairing that `cut` returned them in."""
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
