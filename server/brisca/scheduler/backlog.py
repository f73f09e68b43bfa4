"""Holds the matches of one tournament that are waiting for a worker to play them.

Only matches between bots that the referee starts itself wait here. A bot is benched, which means taken out of
play, after several timeouts or crashes in a row. Its remaining matches become walkovers, which it loses
without playing.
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
    """The scheduler's record of one tournament: where its results go, and how it shares the workers."""

    sink: ResultSink
    kind: Literal["tournament", "league", "challenge"] = "tournament"
    account: str = ""
    """The name under which this tournament's use of the workers is counted, so that they are shared fairly.

    All the challenges (unrated matches) that one team asks for are counted under one name.
    """
    may_stop_early: bool = False
    """Whether the tournament is a statistical test that stops as soon as its result is clear.

    Such a test counts the deals in order, and may need only the first few.
    """
    forgiven: dict[str, float] = field(default_factory=dict)
    """The total seconds by which each bot has missed its move deadlines without penalty in this tournament.

    When the referee asks a bot for many moves in one message, late answers are not penalised until this total
    reaches a limit. The keys are the bots' `BotSpec.identity` strings.
    """


class Backlog:
    """The matches of one tournament that are waiting for a worker to play them, grouped by pair of bots."""

    def __init__(self, customer: Customer, settings: Settings, pairings: Iterator[Pairing]) -> None:
        self.customer = customer
        self.settings = settings
        self.waiting: dict[Pair, Pairing] = {}
        """The pairings that have been read from the schedule and still have deals that no worker has been
        given.

        Each is keyed by its two bots, and lists only those deals. The pairings are in schedule order.
        """
        self.parts_cut: Counter[Pair] = Counter()
        """The number of times that each pair of bots has had some of its matches handed to a worker."""
        self.matches_given: Counter[Entrant] = Counter()
        self.slowness = 1.0
        """The time that a worker really took for its last completed set of these matches, divided by the
        prediction.

        The ratio is kept between 0.5 and 2. It is used to estimate when the workers that are now busy will
        finish.
        """
        self.walkovers: list[Pairing] = []
        """The pairings that will be scored without play, because one of their bots has been taken out of
        play.
        """
        self.error: BaseException | None = None
        self.changed = asyncio.Event()
        self._unread: Iterator[Pairing] | None = pairings
        self._closed = False

    @property
    def has_unread(self) -> bool:
        return self._unread is not None

    def refill(self) -> None:
        """Read more pairs of bots, with their unplayed matches, from the tournament's schedule into
        `waiting`.

        At most `_LOOKAHEAD` pairs wait at once. A pair with a bot that has been taken out of play is moved to
        `walkovers`, the list of matches that are scored without being played.
        """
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
        """Put back deals that a worker was given but did not play, so that they wait for a worker again.

        `deals` has their numbers, and `part` is the pairing that the worker was given.
        """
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
