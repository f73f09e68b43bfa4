"""A time limit for a program, counted as the referee counts it."""

import math
import os
import time

from brisca.cpu_time import MOST_WAIT, CoreWait

_STEP = 0.005
_UNTIMED_STEP = 0.2


class Countdown:
    """It leaves out a pause of the whole machine, and the time in which the program waited for a core.

    Wait for `step()` seconds, and ask again. A step that takes far longer was a pause, and counts as two.
    """

    def __init__(self, seconds: float, pid: int) -> None:
        self.seconds = seconds
        self._pid = pid
        self._core_wait: CoreWait | None = None
        self._last = time.monotonic()
        self._elapsed = self._measured_from = self._credit = 0.0

    def step(self) -> float:
        """How long to wait next. It is 0 once the time is up."""
        if self.seconds == math.inf:
            return _UNTIMED_STEP
        now = time.monotonic()
        self._elapsed += min(now - self._last, 2 * _STEP)
        self._last = now
        if self._core_wait is None:
            if self._elapsed >= _STEP:  # Most answers come sooner, and are spared the measuring.
                self._core_wait = CoreWait(self._pid, os.cpu_count() or 1)
                self._core_wait.begin()
                self._measured_from = self._elapsed
        elif self._elapsed >= self.seconds + self._credit:
            waited = self._core_wait.seconds(self._elapsed - self._measured_from, finished=False)
            self._credit = min(waited, MOST_WAIT * self.seconds)
        return min(max(self.seconds + self._credit - self._elapsed, 0.0), _STEP)
