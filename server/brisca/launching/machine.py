"""What this machine, or the container on it, has to give: cores, memory, processes and file descriptors."""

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
    """The machine has run out of something, which is no bot's fault."""

    def __init__(self, resource: str) -> None:
        super().__init__(
            f"this machine has run out of {resource}. No bot was charged for it. "
            "Raise the limit, or free some."
        )
        self._resource = resource

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self._resource,)


class Memory(NamedTuple):
    """Bytes."""

    available: int
    total: int


def cores() -> int:
    """Those that this process may use, or the whole ones that its container's quota pays for."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for group in _control_groups("cpu"):
        quota = _numbers(group / "cpu.max") or _numbers(
            group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"
        )
        if len(quota) == 2:
            usable = min(usable, max(quota[0] // quota[1], 1))
    return usable


def memory() -> Memory:
    """The machine's, or less in a container. Files that are cached count as available."""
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
    """How many bots the limit on file descriptors leaves room for."""
    if sys.platform == "win32":
        return sys.maxsize
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return sys.maxsize if limit < 0 else (limit - _OWN_DESCRIPTORS) // _DESCRIPTORS_FOR_A_PROCESS


def memory_kills() -> int:
    """How many processes Linux has killed so far for want of memory, in this container or else anywhere."""
    files = [
        group / name
        for group in _control_groups("memory")
        for name in ("memory.events", "memory.oom_control")
    ]
    counts = (_counters(file).get("oom_kill") for file in [*files, Path("/proc/vmstat")])
    return next((count for count in counts if count is not None), 0)


def claim_memory_kill(before: int) -> bool:
    """Whether Linux has killed a process since `memory_kills` was `before`. Each kill explains one exit."""
    with _claiming:
        unclaimed = set(range(before, memory_kills())) - _claimed_kills
        _claimed_kills.update(sorted(unclaimed)[:1])
    return bool(unclaimed)


def shortage_behind(error: Exception) -> Shortage | None:
    """The shortage that made a process or a thread fail to start, if one did."""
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
    """Under each limit that applies."""
    for group in _control_groups("pids"):
        if figures := _numbers(group / "pids.max", group / "pids.current"):
            yield figures[0] - figures[1]
    if sys.platform == "linux" and (user := os.getuid()):
        limit = psutil.Process().rlimit(psutil.RLIMIT_NPROC)[0]
        if limit >= 0:
            everyone = [process.info for process in psutil.process_iter(["uids", "num_threads"])]
            yield limit - sum(each["num_threads"] or 0 for each in everyone if each["uids"].real == user)


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's cgroup and of those above it, in version 1 or 2. They are only read."""
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = PurePosixPath(name).relative_to("/")
            yield from (_CGROUPS / (controllers and controller) / each for each in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """Empty if a file is missing or says that there is no limit."""
    words = [word for file in files for word in _text(file).split() or [""]]
    return list(map(int, words)) if all(map(str.isdigit, words)) else []


def _counters(file: Path) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, _text(file).splitlines())}


def _text(file: Path) -> str:
    try:
        return file.read_text()
    except OSError:
        return ""
