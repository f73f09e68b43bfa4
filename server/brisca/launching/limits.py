"""Watches how much memory and how many threads a sandbox's processes use between them.

Resource limits cannot do this job: they count address space, of which the JVM, Go and V8 reserve many times
what they use, and they apply to each process alone. Control groups are not open to most users.
"""

import contextlib
import errno
import json
import os
import platform
import re
import select
import shutil
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

MOST_THREADS = 1024

_FILL_RATE = 2 * 2**30  # A process can touch about this many bytes of fresh memory in a second.
_QUICKEST, _SLOWEST = 0.05, 1.0
_THREAD_CHECK_SECONDS = 0.1  # One core can start about a thousand processes in this time.
_SET_UP_SECONDS = 60
_TEAR_DOWN_SECONDS = 0.002
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s+(\d+) kB", re.MULTILINE)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s+(\d+) kB", re.MULTILINE)
_THREADS = re.compile(rb"^Threads:\s+(\d+)", re.MULTILINE)
_MAPPED = re.compile(rb"(?m)^\S+ ...s \S+ \S+ (\d+) +/(memfd:|dev/shm/).*\n(?:[A-Z].*\n)*?Pss: +(\d+) kB")
_MOST_SMAPS_BYTES = 2**26
_SHM = -1
"""A fake inode number under which the total size of /dev/shm is recorded.

The sizes of a sandbox's in-memory files are kept in a dict by inode number, and all of /dev/shm is one entry
in it.
"""


def kernel_limits_threads() -> bool:
    """Whether `ulimit -u` can limit the processes and threads of one sandbox.

    The kernel does not apply that limit to root. Before Linux 5.14, it counted all of the user's processes.
    """
    release = tuple(map(int, re.findall(r"\d+", platform.release())[:2]))
    return sys.platform == "linux" and os.getuid() != 0 and release >= (5, 14)


class LimitWatch:
    """Measures one sandbox until it ends, and says when it must be killed for exceeding a limit."""

    def __init__(self, status_pipe: int, memory: int, threads: int) -> None:
        """Watch one sandbox, whose limits are `memory` bytes and `threads` processes and threads.

        `status_pipe` is the reading end of bubblewrap's --json-status-fd, and `close` closes it.
        """
        self._status = os.fdopen(status_pipe, "rb", buffering=0)
        self._memory = memory
        self._threads = threads
        self._first_process: psutil.Process | None = None
        """The sandbox's first process, which the kernel lets end only after all the others."""

    def close(self) -> None:
        """Stop monitoring a sandbox that has been killed, and wait until all its processes have ended.

        After this call, nothing in the sandbox can change its files.
        """
        self._status.close()
        first, deadline = self._first_process, time.monotonic() + _SET_UP_SECONDS
        with contextlib.suppress(psutil.Error, OSError):
            while first and first.is_running() and time.monotonic() < deadline:
                if first.status() == psutil.STATUS_ZOMBIE:
                    return
                time.sleep(_TEAR_DOWN_SECONDS)

    def wait(self, at_each_look: Callable[[], str | None]) -> str | None:
        """Measure the sandbox's memory and threads at intervals, until it ends or exceeds a limit.

        Return None if the sandbox ended, and otherwise the reason why it must be killed. `at_each_look` is
        called before each measurement, and may return a reason of its own to kill it.
        """
        proc = self._open_proc()
        if proc is None:
            return None
        unreadable_before: set[str] = set()
        try:
            while True:
                if verdict := at_each_look():
                    return verdict
                used, threads, unreadable = _usage(proc, self._memory, self._threads)
                # A process must be unreadable twice in a row, because any process is briefly unreadable while
                # it starts a program.
                if unreadable & unreadable_before:
                    return "was killed for hiding its open files, whose memory the referee must measure"
                unreadable_before = unreadable
                if used > self._memory:
                    verdict = f"was killed for using more than its {self._memory / 2**20:,.0f} MiB of memory"
                    is_shared = _shared_memory(proc) > used / 10
                    return f"{verdict}, which includes its shared memory" if is_shared else verdict
                if threads > self._threads:
                    return f"was killed for having more than {self._threads:,} processes and threads"
                rest = min(max((self._memory - used) / _FILL_RATE, _QUICKEST), _SLOWEST)
                if self._ends_before_next_look(rest, self._threads - threads):
                    return None
        finally:
            os.close(proc)

    def _ends_before_next_look(self, seconds: float, spare_threads: int) -> bool:
        """Sleep until the sandbox's resource use is next due to be measured, and return whether it ended
        first.

        If the kernel cannot limit the sandbox's threads, the sleep also ends when the whole machine gains
        more than `spare_threads` threads, which could be a fork bomb. The machine's thread count is much
        cheaper to read than the sandbox's own.
        """
        if kernel_limits_threads():
            return self._ends_within(seconds)
        deadline, most = time.monotonic() + seconds, _threads_on_machine() + spare_threads
        while (left := deadline - time.monotonic()) > 0 and _threads_on_machine() <= most:
            if self._ends_within(min(left, _THREAD_CHECK_SECONDS)):
                return True
        return False

    def _open_proc(self) -> int | None:
        """Open the sandbox's own /proc, and return the descriptor, or None if the sandbox has ended.

        That /proc lists the sandbox's processes and no others.
        """
        line = self._status.readline()
        if not line.endswith(b"\n"):
            return None
        pid = json.loads(line)["child-pid"]
        with contextlib.suppress(psutil.NoSuchProcess):
            self._first_process = psutil.Process(pid)
        path = f"/proc/{pid}/root/proc"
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


class _Usage(NamedTuple):
    """What all the processes of a sandbox use at one moment."""

    memory: int
    threads: int
    unreadable: set[str]
    """The ids of the processes whose open files the referee is not allowed to list in /proc.

    A process can cause this by making itself non-dumpable, which could hide the memory that its in-memory
    files use.
    """


def _threads_on_machine() -> int:
    """Return the number of threads of all processes, which is the figure after the slash in /proc/loadavg."""
    with open("/proc/loadavg", "rb", buffering=0) as file:
        return int(file.read(256).split(b"/")[1].split()[0])


def _usage(proc: int, limit: int, most_threads: int) -> _Usage:
    """Measure the sandbox whose /proc is open as `proc`. `limit` is its limit on memory, in bytes."""
    pids = list(filter(str.isdigit, os.listdir(proc)))
    # A fork bomb would go on growing while each of its processes was being measured.
    if len(pids) > most_threads:
        return _Usage(0, len(pids), set())
    resident, threads, unreadable = {}, 0, set()
    memfds = {_SHM: shared} if (shared := _shared_memory(proc)) else {}
    for pid in pids:
        count = sum(map(int, _THREADS.findall(status := _read(proc, f"{pid}/status"))))
        threads += count
        # The process's first thread has exited while others run on, so another thread's status is read.
        if count > 1 and not _RESIDENT.search(status):
            pid = _last_thread(proc, pid)
            status = _read(proc, f"{pid}/status")
        resident[pid] = _total(_RESIDENT, status)
        try:
            memfds |= _open_memfds(proc, pid)
        except PermissionError:
            if resident[pid]:  # A process that has ended is unreadable too, but holds no memory.
                unreadable.add(pid)
    memory = sum(resident.values()) + sum(memfds.values())
    if memory > limit:
        # That sum counts a page again for each process that maps it. This reading is exact, but slow.
        memory = sum(memfds.values()) + sum(_other_bytes(proc, pid, memfds) for pid in resident)
    return _Usage(memory, threads, unreadable)


def _shared_memory(proc: int) -> int:
    """The bytes that the files in the sandbox's /dev/shm hold, whether or not any process maps them."""
    try:
        return shutil.disk_usage(f"/proc/self/fd/{proc}/../dev/shm").used
    except OSError:  # The sandbox has ended.
        return 0


def _open_memfds(proc: int, pid: str) -> dict[int, int]:
    """Return the size in bytes of each memfd (an in-memory file) that the process has open, by inode."""
    sizes: dict[int, int] = {}
    with contextlib.suppress(FileNotFoundError, ProcessLookupError):
        for descriptor in os.listdir(f"/proc/self/fd/{proc}/{pid}/fd"):
            link = f"{pid}/fd/{descriptor}"
            try:
                if sys.platform == "linux" and os.readlink(link, dir_fd=proc).startswith("/memfd:"):
                    status = os.stat(link, dir_fd=proc)
                    sizes[status.st_ino] = 512 * status.st_blocks
            except OSError as error:
                # The file may have been closed since it was listed, or its path may be too long to read.
                if error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
                    raise
    return sizes


def _other_bytes(proc: int, pid: str, memfds: dict[int, int]) -> int:
    """Return the bytes of memory that the process uses, with each shared page divided among its users (PSS).

    The in-memory files in `memfds`, which maps inode numbers to sizes, are left out because the caller counts
    them separately.
    """

    def share() -> int:
        proportional = _total(_PROPORTIONAL, _read(proc, f"{pid}/smaps_rollup"))
        return proportional or _total(_RESIDENT, _read(proc, f"{pid}/status"))

    before = share()
    if not memfds:
        return before
    mapped = sum(
        1024 * int(kilobytes)
        for inode, kind, kilobytes in _MAPPED.findall(_read(proc, f"{pid}/smaps", _MOST_SMAPS_BYTES))
        if (int(inode) if kind == b"memfd:" else _SHM) in memfds
    )
    # A share changes as processes touch the file or end. The lesser reading never counts a page twice.
    return max(min(before, share()) - mapped, 0)


def _last_thread(proc: int, pid: str) -> str:
    try:
        return f"{pid}/task/{os.listdir(f'/proc/self/fd/{proc}/{pid}/task')[-1]}"
    except (OSError, IndexError):
        return pid


def _total(pattern: re.Pattern[bytes], text: bytes) -> int:
    return 1024 * sum(map(int, pattern.findall(text)))


def _read(proc: int, name: str, most: int = 2**16) -> bytes:
    try:
        with open(os.open(name, os.O_RDONLY, dir_fd=proc), "rb") as file:
            return file.read(most)
    except OSError:
        return b""
