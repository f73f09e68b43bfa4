"""An event loop on which time passes only while everything waits, and a referee's clock that reads it."""

import asyncio
import selectors
from math import inf
from unittest import mock

from brisca.referee.clock import RefereeClock


class _Selector(selectors.SelectSelector):
    time = 1000.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and for nothing that will come"
        self.time += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self):
        super().__init__(_Selector())
        self.errors = []
        self.set_exception_handler(lambda _, context: self.errors.append(context))

    def time(self):
        return self._selector.time


class WoundClock(RefereeClock):
    """The referee never stalls here, so it needs no heartbeat."""

    just_woke = False

    def __init__(self):
        self._loop = asyncio.get_running_loop()
        super().__init__(self._loop.time)

    def now(self):
        return self._loop.time()

    def stalled(self):
        return 0.0

    def call_at(self, when, alarm):
        if when < inf:
            self._loop.call_at(when + 1e-4, alarm)


def run_wound(main):
    with mock.patch("time.thread_time", lambda: 0.0), asyncio.Runner(loop_factory=_Loop) as runner:
        answer = runner.run(main)
        assert runner.get_loop().errors == [], runner.get_loop().errors
        return answer
