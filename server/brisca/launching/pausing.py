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
"""The first two processes of the tree are bubblewrap's. They must run, to notice when the bot ends."""
_IDLE_SECONDS = 10.0
"""A bot that has had no turn for this long is checked only this often, since there may be a hundred."""
_SLACK_SECONDS = 0.1
_STOPPING_SECONDS = 0.05
"""The time that a thread may need to stop, since it must first get a core to take the signal."""
_MOST_ESCAPES = 3


class Pauser:
    """Pauses one process tree with SIGSTOP. A process can arrange to be woken from that, so it is watched."""

    def __init__(self, pid: int, cores: int) -> None:
        self._pid = pid
        self._cores = cores
        self._stopped: list[int] = []
        self._lock = threading.Lock()
        self._resumed_at = time.monotonic()
        self._paused = False
        self._awake_before = 0.0
        """The seconds for which it was allowed to run before `_resumed_at`."""
        self._last_look: tuple[float, float] | None = None
        """The seconds for which it had been allowed to run at the last look, and its CPU time then."""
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
        """Why the bot must be killed, if it keeps running while it is paused. Any thread may call this."""
        now = time.monotonic()
        is_idle = self._resumed_at + _IDLE_SECONDS < now < self._looked_at + _IDLE_SECONDS
        if self._paused_at == -inf or (is_idle and not self._escapes):
            return None
        self._looked_at = now
        self._escapes += self._has_escaped()
        return "was killed for running on while it was paused" if self._escapes >= _MOST_ESCAPES else None

    def _has_escaped(self) -> bool:
        """Whether it has used more CPU time than its time awake allows."""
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
        # The excess adds up over the looks, because a bot that is near its memory limit gets twenty a second.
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
