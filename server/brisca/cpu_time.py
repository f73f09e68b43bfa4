"""Measures how long a process and its descendants were ready to run but had to wait for a CPU core.

The figures come from Linux's /proc/PID/task/TID/schedstat, which psutil does not read. On other systems the
measured wait is always zero.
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
"""The cap on the extra time that a bot gets for waiting for a busy CPU, as a multiple of its time limit.

Time in which a bot was ready to run but had no core is not counted against it. This cap ensures that every
match ends, however busy the machine is.
"""

_MOST_THREADS = 512
_CROWDED_SHARE = 0.25
_CROWDED_SECONDS = 0.005


class _Reading(NamedTuple):
    """The CPU times of a process tree at one moment, in seconds since each thread or process began."""

    ran: dict[int, float]
    """The seconds for which each thread has run, by thread id."""
    waited: dict[int, float]
    """The seconds for which each thread has waited for a core, by thread id."""
    cpu: float
    """The CPU seconds of the whole tree, including the threads and child processes that have ended."""


class CoreWait:
    """Measures how long a process tree has waited for a core, since it started or since the last `begin`.

    The reported wait never includes the time that the tree's own work needs on `cores` cores. A bot therefore
    gains nothing by starting so many threads that they wait for each other.
    """

    def __init__(self, pid: int, cores: int, crowded: Callable[[], None] | None = None) -> None:
        """Measure how long the process `pid` and its descendants wait for a CPU core.

        `crowded` is called when a measured piece of work, such as a bot's turn, has finished and spent over a
        quarter of its time waiting.
        """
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
        """Return how many of the `elapsed` seconds since the measurement began were spent waiting for a core.

        Linux reports a wait only once the wait is over. So unless the work is `finished`, a tree with a
        thread that is ready to run is assumed to have waited whenever it did not run.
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
        """Read the tree's current CPU times, or return None if they cannot be measured.

        Listing the threads costs more than reading their times, so the list is reused until Linux assigns a
        new process or thread id. A listing can miss a thread that is being started or adopted, so a list is
        reused only after two listings in a row have agreed.
        """
        newest_id = _read("/proc/sys/kernel/ns_last_pid")
        if not newest_id or newest_id != self._kept_for_id:
            threads = list(itertools.islice(threads_of(self._pid), _MOST_THREADS + 1))
            agree = (newest_id, threads) == (self._newest_id, self._threads)
            self._kept_for_id = newest_id if agree else b""
            self._newest_id, self._threads = newest_id, threads
        return _read_threads(self._threads)


def threads_of(root: int) -> Iterator[tuple[int, int]]:
    """Yield (process id, thread id) for each thread of the process `root` and of its descendants.

    Processes that end during the listing are skipped.
    """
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
    """Read the CPU times of these (process id, thread id) pairs, or return None if that is impossible."""
    if sys.platform != "linux" or len(threads) > _MOST_THREADS:
        return None
    ran: dict[int, float] = {}
    waited, cpu = {}, 0.0
    for pid, thread in threads:
        if figures := _read(f"/proc/{pid}/task/{thread}/schedstat").split():
            ran[thread], waited[thread] = int(figures[0]) / 1e9, int(figures[1]) / 1e9
        if thread == pid and (status := _status(f"/proc/{pid}/stat")):
            # When a process ignores SIGCHLD, the CPU time of its finished children is not recorded.
            if int(status[30]) >> (signal.SIGCHLD - 1) & 1:
                return None
            cpu += (int(status[13]) + int(status[14])) / os.sysconf("SC_CLK_TCK")
            with contextlib.suppress(OSError):
                # This expression is the clock id that clock_getcpuclockid(3) returns for the process.
                cpu += time.clock_gettime(~pid << 3 | 2)
    return _Reading(ran, waited, cpu) if ran else None


def is_ready_to_run(root: int) -> bool:
    return any(_status(f"/proc/{pid}/task/{thread}/stat")[:1] == [b"R"] for pid, thread in threads_of(root))


def _status(path: str) -> list[bytes]:
    """Return the fields of a /proc stat file that follow the program's name, which may contain spaces."""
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
