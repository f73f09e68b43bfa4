"""Measures a time limit for a bot's process, leaving out delays that are not the bot's fault."""

import math
import os
import time

from brisca.cpu_time import MOST_WAIT, CoreWait

_STEP = 0.005
_UNTIMED_STEP = 0.2


class Countdown:
    """A time limit that excludes time when the machine was paused or the bot's process was waiting for a CPU.

    The caller repeatedly waits for the number of seconds that `step()` returns, until it returns 0. If a wait
    lasts far longer than was asked, the machine is assumed to have been paused, and only a small part of that
    wait is counted.
    """

    def __init__(self, seconds: float, pid: int) -> None:
        self.seconds = seconds
        self._pid = pid
        self._core_wait: CoreWait | None = None
        self._last = time.monotonic()
        self._elapsed = self._measured_from = self._credit = 0.0

    def step(self) -> float:
        """The seconds to wait before the next call, or 0 once the time is up."""
        if self.seconds == math.inf:
            return _UNTIMED_STEP
        now = time.monotonic()
        self._elapsed += min(now - self._last, 2 * _STEP)
        self._last = now
        if self._core_wait is None:
            if self._elapsed >= _STEP:  # Most answers come sooner, so they do not pay for this measurement.
                self._core_wait = CoreWait(self._pid, os.cpu_count() or 1)
                self._core_wait.begin()
                self._measured_from = self._elapsed
        elif self._elapsed >= self.seconds + self._credit:
            waited = self._core_wait.seconds(self._elapsed - self._measured_from, finished=False)
            self._credit = min(waited, MOST_WAIT * self.seconds)
        return min(max(self.seconds + self._credit - self._elapsed, 0.0), _STEP)
