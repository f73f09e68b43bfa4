"""Stops a sandboxed bot's whole process tree while another bot thinks, and lets it go on for its own
turns.
"""

import contextlib
import os
import signal
import sys
import threading
import time

from brisca.cpu_time import cpu_seconds, threads_of

_SANDBOXES_OWN = 2
"""The first two processes of the tree are bubblewrap's. They must run, to notice when the bot ends."""
_WATCHED_SECONDS = 10.0
"""For how long after a turn a bot is watched for running while it is paused."""
_SLACK_SECONDS = 0.1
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
        self._was_paused = False

    def pause(self) -> None:
        self._stopped = list(dict.fromkeys(pid for pid, _ in threads_of(self._pid)))[_SANDBOXES_OWN:]
        self._signal(stop=True)
        with self._lock:
            self._awake_before, self._paused, self._was_paused = self._awake_seconds(), True, True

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
        """Why the bot must be killed, if it keeps using more CPU time than its turns allow. For any
        thread.
        """
        with self._lock:
            before_reading = self._awake_seconds()
        watched = self._was_paused and time.monotonic() < self._resumed_at + _WATCHED_SECONDS
        if not watched or (used := cpu_seconds(self._pid)) is None:
            self._last_look = None
            return None
        with self._lock:
            allowed = self._awake_seconds()
        if self._last_look:
            allowed_then, used_then = self._last_look
            self._escapes += used - used_then > (allowed - allowed_then) * self._cores + _SLACK_SECONDS
        self._last_look = (before_reading, used)
        return "was killed for running on while it was paused" if self._escapes >= _MOST_ESCAPES else None

    def _awake_seconds(self) -> float:
        return self._awake_before + (0 if self._paused else time.monotonic() - self._resumed_at)

    def _signal(self, *, stop: bool) -> None:
        if sys.platform == "linux":
            for pid in self._stopped:
                with contextlib.suppress(OSError):
                    os.kill(pid, signal.SIGSTOP if stop else signal.SIGCONT)
