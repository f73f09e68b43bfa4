"""How long a process and its descendants were ready to run but had no core, as Linux's scheduler counts it.

The figures are those of /proc/PID/task/TID/schedstat, which psutil does not read. Elsewhere no wait is found.
"""

import contextlib
import itertools
import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

MOST_WAIT = 30
"""Waits stretch a time limit by at most this many times itself, so that every match ends."""

_MOST_THREADS = 512
_CROWDED_SHARE = 0.25
_CROWDED_SECONDS = 0.005


class _Reading(NamedTuple):
    """Seconds since each thread or process began."""

    ran: dict[int, float]
    waited: dict[int, float]
    cpu: float
    """Of the whole tree, with the threads and children that have ended."""


class CoreWait:
    """Measures one process tree, from its start or from the last `begin`.

    The result never leaves less time than the tree's own work needs on `cores` cores. So a bot gains nothing
    by keeping its own threads waiting.
    """

    def __init__(self, pid: int, cores: int, crowded: Callable[[], None] | None = None) -> None:
        """`crowded` is called after a piece of work of which a good part was waiting."""
        self._pid = pid
        self._cores = cores
        self._crowded = crowded
        self._start: _Reading | None = _Reading({}, {}, 0.0)
        self._waited = 0.0
        self._threads: list[tuple[int, int]] = []
        self._newest_id = self._kept_for_id = b""

    def begin(self) -> None:
        self._start, self._waited = self._read(), 0.0

    def seconds(self, elapsed: float, *, finished: bool) -> float:
        """How many of the `elapsed` seconds since the beginning were spent waiting for a core.

        Linux reports a wait only once it is over. So unless the work is `finished`, a tree with a thread that
        is ready to run is taken to have waited whenever it did not run.
        """
        start, now = self._start, self._read()
        if start is None or now is None:
            return self._waited
        longest = max((ran - start.ran.get(thread, 0.0) for thread, ran in now.ran.items()), default=0.0)
        idle = max(elapsed - max((now.cpu - start.cpu) / self._cores, longest), 0.0)
        waits = sum(max(waited - start.waited.get(thread, 0.0), 0.0) for thread, waited in now.waited.items())
        self._waited = min(waits, idle)
        if not finished:
            return idle if is_ready_to_run(self._pid) else self._waited
        if self._crowded and self._waited > max(_CROWDED_SHARE * elapsed, _CROWDED_SECONDS):
            self._crowded()
        return self._waited

    def _read(self) -> _Reading | None:
        """Listing the threads costs more than reading them, so a list is kept until Linux gives out an id.

        A listing can miss a thread that is being started or adopted, so two in a row must agree first.
        """
        newest_id = _read("/proc/sys/kernel/ns_last_pid")
        if not newest_id or newest_id != self._kept_for_id:
            threads = list(itertools.islice(threads_of(self._pid), _MOST_THREADS + 1))
            agree = (newest_id, threads) == (self._newest_id, self._threads)
            self._kept_for_id = newest_id if agree else b""
            self._newest_id, self._threads = newest_id, threads
        return _read_threads(self._threads)


def threads_of(root: int) -> Iterator[tuple[int, int]]:
    """The process and thread ids of a tree. Those that end meanwhile are skipped."""
    processes = [root]
    while processes:
        pid = processes.pop()
        with contextlib.suppress(OSError):
            for thread in os.listdir(f"/proc/{pid}/task"):
                processes += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
                yield pid, int(thread)


def cpu_seconds(root: int) -> float | None:
    """The CPU time that a process tree has used, or None if it cannot be measured."""
    reading = _read_threads(list(itertools.islice(threads_of(root), _MOST_THREADS + 1)))
    return reading.cpu if reading else None


def _read_threads(threads: list[tuple[int, int]]) -> _Reading | None:
    """None if it cannot be measured."""
    if sys.platform != "linux" or len(threads) > _MOST_THREADS:
        return None
    ran: dict[int, float] = {}
    waited, cpu = {}, 0.0
    for pid, thread in threads:
        if figures := _read(f"/proc/{pid}/task/{thread}/schedstat").split():
            ran[thread], waited[thread] = int(figures[0]) / 1e9, int(figures[1]) / 1e9
        if thread == pid and (status := _status(f"/proc/{pid}/stat")):
            # The children of a process that ignores SIGCHLD take their CPU time with them when they end.
            if int(status[30]) >> (signal.SIGCHLD - 1) & 1:
                return None
            cpu += (int(status[13]) + int(status[14])) / os.sysconf("SC_CLK_TCK")
            with contextlib.suppress(OSError):
                cpu += time.clock_gettime(~pid << 3 | 2)  # The id that clock_getcpuclockid(3) gives.
    return _Reading(ran, waited, cpu) if ran else None


def is_ready_to_run(root: int) -> bool:
    return any(_status(f"/proc/{pid}/task/{thread}/stat")[:1] == [b"R"] for pid, thread in threads_of(root))


def _status(path: str) -> list[bytes]:
    """The fields of a stat file that follow the program's name, which may hold anything."""
    return _read(path).rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(descriptor, 2**14)
    except OSError:
        return b""
    finally:
        os.close(descriptor)
