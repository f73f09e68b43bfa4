"""Restricts a sandboxed bot's whole process tree to its share of the cores, without root or a cgroup.

The tree inherits a CPU affinity from the thread that starts it, and a seccomp filter keeps it from choosing
another. The referee, which is outside the filter, moves the tree when its cores are crowded.
"""

import contextlib
import itertools
import os
import random
import sys
from collections.abc import Iterator, Sequence

import psutil

from brisca.cpu_time import threads_of

_starts = itertools.count(random.SystemRandom().randrange(2**16))


class Affinity:
    """The set of CPU cores that one process tree may run on."""

    def __init__(self, size: int, home: Sequence[int] = ()) -> None:
        """Choose `size` CPU cores for a bot's process tree to run on.

        `home` lists preferred core numbers, and the first `size` of them are used. If it is empty, each new
        tree gets the next cores in turn, so that bots are spread over the machine.
        """
        self._usable: list[int] = []
        if sys.platform == "linux":
            self._usable = sorted(os.sched_getaffinity(0))
        self.size = size = min(size, len(self._usable))
        self._cores = set(home[:size]) or {
            self._usable[next(_starts) % len(self._usable)] for _ in range(size)
        }
        self._idle = _idle_seconds()
        self._moved = False

    @contextlib.contextmanager
    def inherited(self) -> Iterator[None]:
        """Restrict this thread to the chosen cores during the block.

        Any process that the thread starts meanwhile inherits the restriction.
        """
        _hold(0, self._cores)
        try:
            yield
        finally:
            _hold(0, set(self._usable))

    def move(self, pid: int) -> None:
        """Move the process tree of `pid` to the idlest cores, with a probability of one half.

        The move is random so that two bots which share a core do not both leave it for the same other core.
        """
        if random.SystemRandom().random() < 0.5:
            return
        before, self._idle = self._idle, _idle_seconds()
        idle = dict(enumerate(now - then for now, then in zip(self._idle, before, strict=False)))
        best_first = sorted(self._usable, key=lambda core: (-idle.get(core, 0.0), core in self._cores))
        self._cores, self._moved = set(best_first[: len(self._cores)]), True
        self.enforce(pid)

    def enforce(self, pid: int) -> None:
        """Restrict every thread of `pid` and its descendants to the chosen CPU cores again.

        This does nothing unless `move` has changed the cores. It is needed because a thread that was started
        during a move may have been left behind on the old cores.
        """
        for _, thread in threads_of(pid) if self._moved else ():
            with contextlib.suppress(OSError):
                _hold(thread, self._cores)


def _hold(thread: int, cores: set[int]) -> None:
    if sys.platform == "linux":
        os.sched_setaffinity(thread, cores)


def _idle_seconds() -> list[float]:
    return [times.idle for times in psutil.cpu_times(percpu=True)]
