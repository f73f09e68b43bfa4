"""Measures what this machine or container has available: cores, memory, processes and file descriptors."""

import contextlib
import errno
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

from brisca.launching.failure import MachineTrouble

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
_OWN_DESCRIPTORS = 40
_DESCRIPTORS_FOR_A_PROCESS = 5
_SPARE_DESCRIPTORS = 8
_SPARE_THREADS = 64
_SPARE_MEMORY = 64 * 2**20

_MEMORY = "memory"
_DESCRIPTORS = "file descriptors (see `ulimit -n`)"
_PROCESSES = "processes and threads (see `ulimit -u`, and the container's limit)"
_RESOURCES = {
    errno.EMFILE: _DESCRIPTORS,
    errno.ENFILE: _DESCRIPTORS,
    errno.EAGAIN: _PROCESSES,
    errno.ENOMEM: _MEMORY,
}
_claimed_kills: set[int] = set()
_claiming = threading.Lock()


class Shortage(MachineTrouble):
    """Raised when the machine runs out of a resource such as memory. No bot is blamed for this."""

    def __init__(self, resource: str) -> None:
        super().__init__(
            f"this machine has run out of {resource}. No bot was penalised for it. "
            "Raise the limit, or free some."
        )
        self._resource = resource

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self._resource,)


class Memory(NamedTuple):
    """The memory that is available now and the total memory, in bytes."""

    available: int
    total: int


def cores() -> int:
    """Return the number of cores that this process may use.

    In a container with a CPU quota, that is at most the quota rounded down, and at least 1.
    """
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _control_groups("cpu"):
        quota = _numbers(group / "cpu.max") or _numbers(
            group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"
        )
        if len(quota) == 2:
            usable = min(usable, max(quota[0] // quota[1], 1))
    return usable


def memory() -> Memory:
    """Return the machine's available and total memory, reduced to the container's limit if there is one.

    Memory that holds cached files counts as available.
    """
    machine = psutil.virtual_memory()
    available, total = machine.available, machine.total
    for group in _control_groups("memory"):
        figures = _numbers(group / "memory.max", group / "memory.current") or _numbers(
            group / "memory.limit_in_bytes", group / "memory.usage_in_bytes"
        )
        if figures and figures[0] < machine.total:
            limit, used = figures
            counts = _counters(group / "memory.stat")
            cached = sum(
                counts.get(f"total_{key}", counts.get(key, 0)) for key in ("active_file", "inactive_file")
            )
            available, total = min(available, limit - used + cached), min(total, limit)
    return Memory(available, total)


def most_processes() -> int:
    """Return how many bot processes the referee can run within its limit on file descriptors."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if limit < 0 else (limit - _OWN_DESCRIPTORS) // _DESCRIPTORS_FOR_A_PROCESS


def memory_kills() -> int:
    """Return how many processes Linux has killed so far for lack of memory.

    The count is that of this container if it is available, and otherwise that of the whole machine.
    """
    files = [
        group / name
        for group in _control_groups("memory")
        for name in ("memory.events", "memory.oom_control")
    ]
    counts = (_counters(file).get("oom_kill") for file in [*files, Path("/proc/vmstat")])
    return next((count for count in counts if count is not None), 0)


def claim_memory_kill(before: int) -> bool:
    """Whether Linux has killed a process for lack of memory since `memory_kills()` returned `before`.

    This function returns True only once for each kill, so that one kill is not taken as the cause of two
    different processes' deaths.
    """
    with _claiming:
        unclaimed = set(range(before, memory_kills())) - _claimed_kills
        _claimed_kills.update(sorted(unclaimed)[:1])
    return bool(unclaimed)


def shortage_behind(error: Exception) -> Shortage | None:
    """Return the Shortage that explains why a process or thread failed to start with `error`, or None."""
    if isinstance(error, OSError):
        return Shortage(_RESOURCES[error.errno]) if error.errno in _RESOURCES else None
    return Shortage(_PROCESSES) if "can't start new thread" in str(error) else None


def check_descriptors() -> None:
    """Raise Shortage if this process can hardly open another file or accept another connection."""
    with contextlib.ExitStack() as opened:
        try:
            for _ in range(_SPARE_DESCRIPTORS):
                opened.callback(os.close, os.open(os.devnull, os.O_RDONLY))
        except OSError:
            raise Shortage(_DESCRIPTORS) from None


def check() -> None:
    """Raise Shortage if the machine is so short of something that it could explain a bot's failure."""
    check_descriptors()
    if memory().available < _SPARE_MEMORY:
        raise Shortage(_MEMORY)
    if any(room < _SPARE_THREADS for room in _room_for_threads()):
        raise Shortage(_PROCESSES)


def _room_for_threads() -> Iterator[int]:
    """Yield how many more threads may be started under each limit that applies: cgroups' and the user's."""
    for group in _control_groups("pids"):
        if figures := _numbers(group / "pids.max", group / "pids.current"):
            yield figures[0] - figures[1]
    if sys.platform == "linux" and (user := os.getuid()):
        limit = psutil.Process().rlimit(psutil.RLIMIT_NPROC)[0]
        if limit >= 0:
            everyone = [process.info for process in psutil.process_iter(["uids", "num_threads"])]
            yield limit - sum(each["num_threads"] or 0 for each in everyone if each["uids"].real == user)


def _control_groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's cgroup and its ancestors for `controller`, in cgroup v1 or v2."""
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = PurePosixPath(name).relative_to("/")
            yield from (_CGROUPS / (controllers and controller) / each for each in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """Return the numbers in these cgroup files, or an empty list if a file is missing or sets no limit."""
    words = [word for file in files for word in _text(file).split() or [""]]
    return list(map(int, words)) if all(map(str.isdigit, words)) else []


def _counters(file: Path) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, _text(file).splitlines())}


def _text(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
