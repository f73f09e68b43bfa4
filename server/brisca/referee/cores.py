"""Keeps launched bots from thinking on more cores than they were given."""

import contextlib
from collections.abc import Iterator
from typing import Protocol


class CoreUser(Protocol):
    def flush_soon(self) -> None: ...


class Cores:
    """A bot holds a core while it has turns open. Until it gets one its turns wait, their clocks stopped.

    More turns gather meanwhile, so this also fills the batches of quick bots.
    """

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._holders: set[CoreUser] = set()
        self._queue: dict[CoreUser, None] = {}

    @property
    def wanted(self) -> bool:
        return bool(self._queue)

    def take(self, user: CoreUser) -> bool:
        """Whether `user` may think now. If not, its turns are flushed when it may."""
        if user in self._holders or len(self._holders) < max(self._cores, 1):
            self._holders.add(user)
            return True
        self._queue[user] = None
        return False

    def release(self, user: CoreUser) -> None:
        self._holders.discard(user)
        self._serve_queue()

    @contextlib.contextmanager
    def lent(self, cores: int) -> Iterator[None]:
        """Leave some to other work, such as a build. The bots always keep one."""
        self._cores -= cores
        try:
            yield
        finally:
            self._cores += cores
            self._serve_queue()

    def _serve_queue(self) -> None:
        while self._queue and len(self._holders) < max(self._cores, 1):
            first = next(iter(self._queue))
            del self._queue[first]
            self._holders.add(first)
            first.flush_soon()
