"""Stops a sandboxed bot's whole process tree while another bot thinks, and resumes it for its own turns."""

import contextlib
import os
import signal
import sys
import threading
import time
from math import inf

from brisca.cpu_time import cpu_seconds, is_ready_to_run, threads_of

_SANDBOXES_OWN = 2
"""The number of processes at the root of a sandbox's process tree that belong to bubblewrap itself.

When the bot is paused, these processes are left running so that they notice if it ends.
"""
_IDLE_SECONDS = 10.0
"""The seconds after which a paused bot counts as idle, and also the interval between checks of an idle bot.

A check verifies that the bot has really stayed paused. Idle bots are checked seldom because there may be a
hundred of them.
"""
_SLACK_SECONDS = 0.1
_STOPPING_SECONDS = 0.05
"""The seconds that a bot's thread may take to pause after SIGSTOP, since it must first be scheduled."""
_MOST_ESCAPES = 3


class Pauser:
    """Pauses and resumes one sandboxed bot's process tree, with SIGSTOP and SIGCONT.

    A process can arrange to be woken from SIGSTOP, so `look` checks that the tree really stays paused.
    """

    def __init__(self, pid: int, cores: int) -> None:
        self._pid = pid
        self._cores = cores
        self._stopped: list[int] = []
        self._lock = threading.Lock()
        self._resumed_at = time.monotonic()
        self._paused = False
        self._awake_before = 0.0
        """The total seconds for which the bot was left unpaused, up to the latest pause or resume."""
        self._last_look: tuple[float, float] | None = None
        """The readings from the previous check that the bot stays paused, or None if there are none.

        The pair holds the total seconds for which the bot had been left unpaused, and the total CPU seconds
        that it had used.
        """
        self._escapes = 0
        self._excess = 0.0
        self._paused_at = self._looked_at = -inf

    def pause(self) -> None:
        self._stopped = list(dict.fromkeys(pid for pid, _ in threads_of(self._pid)))[_SANDBOXES_OWN:]
        self._signal(stop=True)
        with self._lock:
            self._awake_before, self._paused, self._paused_at = self._awake_seconds(), True, time.monotonic()

    def resume(self) -> None:
        with self._lock:
            self._awake_before, self._resumed_at, self._paused = (
                self._awake_seconds(),
                time.monotonic(),
                False,
            )
        self._signal(stop=False)
        self._stopped = []

    def look(self) -> str | None:
        """Return a reason to kill the bot if it keeps running while paused, and otherwise None.

        Any thread may call this method.
        """
        now = time.monotonic()
        is_idle = self._resumed_at + _IDLE_SECONDS < now < self._looked_at + _IDLE_SECONDS
        if self._paused_at == -inf or (is_idle and not self._escapes):
            return None
        self._looked_at = now
        self._escapes += self._has_escaped()
        return (
            "was killed for continuing to run while it was paused" if self._escapes >= _MOST_ESCAPES else None
        )

    def _has_escaped(self) -> bool:
        """Whether the tree has used more CPU time than it could have used while it was not paused."""
        with self._lock:
            before_reading, paused_at = self._awake_seconds(), self._paused_at
        if (used := cpu_seconds(self._pid)) is None:
            # A bot can make its CPU time unreadable. Then it must at least not be running at this moment.
            self._last_look = None
            has_settled = self._paused and time.monotonic() > paused_at + _STOPPING_SECONDS
            is_running = has_settled and is_ready_to_run(self._pid)
            return is_running and self._paused and self._paused_at == paused_at
        with self._lock:
            allowed = self._awake_seconds()
        last_look, self._last_look = self._last_look, (before_reading, used)
        if not last_look:
            return False
        allowed_then, used_then = last_look
        # The excess adds up over the checks, because a bot that is near its memory limit is checked twenty
        # times a second.
        self._excess = max(self._excess + used - used_then - (allowed - allowed_then) * self._cores, 0.0)
        if has_escaped := self._excess > _SLACK_SECONDS:
            self._excess = 0.0
        return has_escaped

    def _awake_seconds(self) -> float:
        return self._awake_before + (0 if self._paused else time.monotonic() - self._resumed_at)

    def _signal(self, *, stop: bool) -> None:
        if sys.platform == "linux":
            for pid in self._stopped:
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGSTOP if stop else signal.SIGCONT)
