"""Holds a sandboxed bot's whole process tree to its share of the cores, with no need of root or a cgroup.

The tree inherits an affinity from the thread that starts it, and a seccomp filter keeps it from choosing
another. The referee, which is outside the filter, moves it when its cores are crowded.
"""

import contextlib
import errno
import itertools
import os
import random
import struct
import sys
from collections.abc import Iterator

import psutil

from brisca.cpu_time import threads_of

# By AUDIT_ARCH: x86-64, i386, AArch64, ARM, RISC-V 64, PowerPC 64 LE and s390x.
_SCHED_SETAFFINITY = {
    0xC000003E: 203,
    0x40000003: 241,
    0xC00000B7: 122,
    0x40000028: 241,
    0xC00000F3: 122,
    0xC0000015: 222,
    0x80000016: 239,
}
_IO_URING_SETUP = 425
_X32_BIT = 0x40000000
_LOAD, _AND, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
_NUMBER_OFFSET, _ARCHITECTURE_OFFSET = 0, 4
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000

_starts = itertools.count(random.SystemRandom().randrange(2**16))


def seccomp_filter() -> bytes:
    """Classic BPF, for bubblewrap's --seccomp.

    sched_setaffinity does nothing and reports success, since some runtimes stop if it fails. io_uring is
    missing, as on an old kernel, since its kernel threads can be put on any core.
    """
    program = []
    for architecture, call in _SCHED_SETAFFINITY.items():
        program += [
            (_LOAD, 0, 0, _ARCHITECTURE_OFFSET),
            (_JUMP_IF_EQUAL, 0, 6, architecture),
            (_LOAD, 0, 0, _NUMBER_OFFSET),
            (_AND, 0, 0, 0xFFFFFFFF ^ _X32_BIT),
            (_JUMP_IF_EQUAL, 0, 1, call),
            (_RETURN, 0, 0, _ERRNO | 0),
            (_JUMP_IF_EQUAL, 0, 1, _IO_URING_SETUP),
            (_RETURN, 0, 0, _ERRNO | errno.ENOSYS),
        ]
    program.append((_RETURN, 0, 0, _ALLOW))
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in program)


class Affinity:
    """The cores of one process tree."""

    def __init__(self, size: int) -> None:
        self._usable: list[int] = []
        if sys.platform == "linux":
            self._usable = sorted(os.sched_getaffinity(0))
        size = min(size, len(self._usable))
        self._cores = {self._usable[next(_starts) % len(self._usable)] for _ in range(size)}
        self._idle = _idle_seconds()
        self._moved = False

    @contextlib.contextmanager
    def inherited(self) -> Iterator[None]:
        """What this thread starts meanwhile is held to the cores."""
        _hold(0, self._cores)
        try:
            yield
        finally:
            _hold(0, set(self._usable))

    def move(self, pid: int) -> None:
        """Go to the idlest cores, but only half the time: two bots that share one must not both go."""
        if random.SystemRandom().random() < 0.5:
            return
        before, self._idle = self._idle, _idle_seconds()
        idle = dict(enumerate(now - then for now, then in zip(self._idle, before, strict=False)))
        best_first = sorted(self._usable, key=lambda core: (-idle.get(core, 0.0), core in self._cores))
        self._cores, self._moved = set(best_first[: len(self._cores)]), True
        self.enforce(pid)

    def enforce(self, pid: int) -> None:
        """A thread that was started during a move may have been left behind on the old cores."""
        for _, thread in threads_of(pid) if self._moved else ():
            with contextlib.suppress(OSError):
                _hold(thread, self._cores)


def _hold(thread: int, cores: set[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(thread, cores)


def _idle_seconds() -> list[float]:
    return [times.idle for times in psutil.cpu_times(percpu=True)]
