"""Watches how much memory and how many threads a sandbox's processes use between them.

Resource limits cannot do this job: they count address space, of which the JVM, Go and V8 reserve many times
what they use, and they apply to each process alone. Control groups are not open to most users.
"""

import contextlib
import json
import os
import re
import select
import sys
import time
from collections.abc import Callable

MOST_THREADS = 1024

_FILL_RATE = 2 * 2**30  # About how many bytes of fresh memory a process can touch in a second.
_QUICKEST, _SLOWEST = 0.05, 1.0
_SET_UP_SECONDS = 60
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB", re.MULTILINE)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+) kB", re.MULTILINE)
_THREADS = re.compile(rb"^Threads:\s+(\d+)", re.MULTILINE)


class LimitWatch:
    def __init__(self, status_pipe: int, memory: int, threads: int) -> None:
        """`status_pipe` reads bubblewrap's --json-status-fd, and is closed with this object."""
        self._status = os.fdopen(status_pipe, "rb", buffering=0)
        self._memory = memory
        self._threads = threads

    def close(self) -> None:
        self._status.close()

    def wait(self, at_each_look: Callable[[], None]) -> str | None:
        """Block until the sandbox ends, or until it must be killed, and then say why."""
        proc = self._open_proc()
        if proc is None:
            return None
        try:
            while True:
                at_each_look()
                used, threads = _usage(proc, self._memory)
                if used > self._memory:
                    return f"was killed for using more than its {self._memory / 2**20:,.0f} MiB of memory"
                if threads > self._threads:
                    return f"was killed for having more than {self._threads:,} processes and threads"
                if self._ends_within(min(max((self._memory - used) / _FILL_RATE, _QUICKEST), _SLOWEST)):
                    return None
        finally:
            os.close(proc)

    def _open_proc(self) -> int | None:
        """The sandbox's own /proc, which lists its processes and no others. None if it has ended."""
        line = self._status.readline()
        if not line.endswith(b"\n"):
            return None
        path = f"/proc/{json.loads(line)['child-pid']}/root/proc"
        deadline = time.monotonic() + _SET_UP_SECONDS
        while not self._ends_within(_QUICKEST):
            with contextlib.suppress(OSError):
                proc = os.open(path, os.O_RDONLY)
                # Until bubblewrap has changed its root, that path leads to this machine's /proc.
                if os.fstat(proc).st_dev != os.stat("/proc").st_dev:
                    return proc
                os.close(proc)
            if time.monotonic() > deadline:
                raise OSError(f"cannot open {path}")
        return None

    def _ends_within(self, seconds: float) -> bool:
        if sys.platform != "linux":
            raise NotImplementedError
        poll = select.poll()
        poll.register(self._status, 0)  # A hang-up is reported without being asked for.
        return bool(poll.poll(seconds * 1000))


def _usage(proc: int, limit: int) -> tuple[int, int]:
    resident, threads = {}, 0
    for pid in filter(str.isdigit, os.listdir(proc)):
        count = sum(map(int, _THREADS.findall(status := _read(proc, f"{pid}/status"))))
        threads += count
        if count > 1 and not _RESIDENT.search(status):  # Its first thread has left, and the rest go on.
            pid = _last_thread(proc, pid)
            status = _read(proc, f"{pid}/status")
        resident[pid] = _total(_RESIDENT, status)
    if sum(resident.values()) <= limit:
        return sum(resident.values()), threads
    # Forked workers share pages, and were counted for each. This reading is exact, but slow.
    shares = {pid: _read(proc, f"{pid}/smaps_rollup") for pid in resident}
    return sum(_total(_PROPORTIONAL, shares[pid]) or size for pid, size in resident.items()), threads


def _last_thread(proc: int, pid: str) -> str:
    try:
        return f"{pid}/task/{os.listdir(f'/proc/self/fd/{proc}/{pid}/task')[-1]}"
    except (OSError, IndexError):
        return pid


def _total(pattern: re.Pattern[bytes], text: bytes) -> int:
    return 1024 * sum(map(int, pattern.findall(text)))


def _read(proc: int, name: str) -> bytes:
    try:
        with open(os.open(name, os.O_RDONLY, dir_fd=proc), "rb", buffering=0) as file:
            return file.read(2**16)
    except OSError:
        return b""
