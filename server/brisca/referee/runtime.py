"""Holds what all the players and matches of one referee share: the clock, the log and deferred work."""

import asyncio
import contextlib
import itertools
from collections.abc import AsyncIterator, Callable
from math import inf
from typing import Any, Protocol

from brisca.referee.clock import RefereeClock
from brisca.referee.cores import Cores
from brisca.tasks import alongside

_RUSH_ARRIVALS = 20
_RUSH_GAP = 0.2
_LONGEST_RUSH = 20.0


class Log(Protocol):
    """The interface of a structured log, in which each entry is an event's name and some fields."""

    def info(self, event: str, **fields: Any) -> Any: ...

    def error(self, event: str, **fields: Any) -> Any: ...


class Runtime:
    """The state that one referee's players and matches share, and their queue of deferred callbacks."""

    def __init__(self, log: Log, cores: int, clock: RefereeClock | None = None) -> None:
        self.log = log
        self.cores = Cores(cores)
        self.clock = clock or RefereeClock()
        self.broken: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """A future that receives any error in the referee itself, so that the run ends and does not hang."""
        self.streams = 0
        self.seated = 0
        """The number of running matches times two, because each match is counted for both its sides."""
        self.serials = itertools.count()
        self._seatings: dict[Callable[[], None], None] = {}
        self._sendings: dict[Callable[[], None], None] = {}
        self._due = False
        self._arrivals = 0
        self._first_arrival = self._last_arrival = -inf

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run the referee's clock during the block, and end the block if the referee has an error."""
        async with alongside(self.clock.run(), self.broken):
            yield

    def arrive(self) -> None:
        """Count a remote bot that has just connected, to detect when many bots connect at once."""
        now = self.clock.now()
        if now > self._last_arrival + _RUSH_GAP:
            self._arrivals, self._first_arrival = 0, now
        self._arrivals += 1
        self._last_arrival = now

    @property
    def in_a_rush(self) -> bool:
        """Whether at least `_RUSH_ARRIVALS` remote bots have just connected in quick succession.

        No match is started meanwhile, because play would delay the bots that are still connecting.
        """
        until = min(self._last_arrival + _RUSH_GAP, self._first_arrival + _LONGEST_RUSH)
        return self._arrivals >= _RUSH_ARRIVALS and self.clock.now() < until

    def fail(self, error: BaseException) -> None:
        if not self.broken.done():
            self.broken.set_exception(error)

    def watch(self, task: asyncio.Task[Any]) -> None:
        """Make any exception in `task` stop the referee, as an internal error."""
        task.add_done_callback(self._check)

    def _check(self, task: asyncio.Task[Any]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self.fail(error)

    def seat_soon(self, seating: Callable[[], None]) -> None:
        self._seatings[seating] = None
        self._schedule()

    def send_soon(self, sending: Callable[[], None]) -> None:
        self._sendings[sending] = None
        self._schedule()

    def _schedule(self) -> None:
        if not self._due:
            self._due = True
            asyncio.get_running_loop().call_soon(self.settle)

    def expect_settling(self) -> None:
        """Promise that the caller will call `settle` before it next awaits.

        `settle` runs the queued callbacks that start matches and ask bots for moves. After this promise, the
        event loop need not be asked to run them.
        """
        self._due = True

    def settle(self) -> None:
        """Run all the deferred callbacks, which start matches and send turns to bots.

        The callbacks that start matches run first, so that each message to a bot carries as many turns as
        possible.
        """
        try:
            while work := self._seatings or self._sendings:
                job = next(iter(work))
                del work[job]
                job()
        except Exception as error:
            self.fail(error)
        finally:
            self._due = False
