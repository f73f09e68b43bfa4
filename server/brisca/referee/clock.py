"""The referee's clock, which measures real time less the time for which the referee itself stalled."""

import asyncio
import heapq
import itertools
import sys
import time
from collections.abc import Callable
from math import inf
from typing import Any

BEAT = 0.005
_WINDOWS_TICK = 1 / 64
"""The tick of Windows' timer, in seconds. On Windows a sleep may end a whole tick late."""
_LONG_STALL = 5.0
"""The seconds for which the referee's process must freeze before it stops blaming bots for disconnecting.

A bot may drop a connection on which the referee has been silent for that long.
"""
_WAKING_SECONDS = 5.0


class RefereeClock:
    """The clock with which the referee times bots and schedules callbacks.

    It stops while the referee is stalled.

    A heartbeat task runs on the event loop. Whenever the heartbeat is overdue, because the loop is busy or
    the process is suspended, the clock stands still. Bots are therefore not charged for the referee's own
    delays.
    """

    def __init__(self, monotonic: Callable[[], float] = time.perf_counter) -> None:
        self._patience = 2 * BEAT + (2 * _WINDOWS_TICK if sys.platform == "win32" else 0)
        self.real = monotonic
        self._woke = -inf
        self._overdue_at = monotonic() + self._patience
        self._stalled = 0.0
        self._alarms: list[tuple[float, int, Callable[[], None]]] = []
        self._order = itertools.count()

    def now(self) -> float:
        return min(self.real(), self._overdue_at) - self._stalled

    def stalled(self) -> float:
        """Return the total seconds for which this clock has stood still because the referee was busy or
        suspended.
        """
        return self._stalled + max(self.real() - self._overdue_at, 0.0)

    @property
    def just_woke(self) -> bool:
        """Whether the referee has just resumed after being frozen for more than `_LONG_STALL` seconds.

        A bot that disconnects at such a time is not blamed for it.
        """
        return self.real() - self._overdue_at > _LONG_STALL or self.now() < self._woke + _WAKING_SECONDS

    def call_at(self, when: float, alarm: Callable[[], None]) -> None:
        heapq.heappush(self._alarms, (when, next(self._order), alarm))

    def beat(self) -> None:
        real = self.real()
        stall = max(real - self._overdue_at, 0.0)
        self._stalled += stall
        self._overdue_at = real + self._patience
        now = real - self._stalled
        if stall > _LONG_STALL:
            self._woke = now
        while self._alarms and self._alarms[0][0] < now:
            heapq.heappop(self._alarms)[2]()

    async def run(self) -> None:
        while True:
            self.beat()
            await asyncio.sleep(BEAT)

    async def within(self, seconds: float | None, *futures: asyncio.Future[Any]) -> bool:
        """Wait until any of `futures` is done or `seconds` have passed, and return whether one is done.

        Time for which the referee is stalled does not count. If `seconds` is None, there is no timeout.
        """
        until = None if seconds is None else self.now() + seconds
        while not any(future.done() for future in futures):
            if until is not None and self.now() >= until:
                return False
            timeout = None if until is None else max(until - self.now(), BEAT)
            await asyncio.wait(futures, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
        return True
