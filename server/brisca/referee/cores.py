"""Limits how many of the bots that the referee started may think at once, so that each has a CPU core."""

import contextlib
from collections.abc import Iterator
from typing import Protocol


class CoreUser(Protocol):
    """A bot's connection that must be granted a CPU core before the bot is asked for moves.

    If it had to wait for a core, its `flush_soon` is called when it gets one.
    """

    def flush_soon(self) -> None: ...


class Cores:
    """Limits how many of the bots that the referee launched may think at once, by giving each a CPU core.

    A bot holds a core while it has unanswered turns. Until it gets one, its turns are not sent and their
    clocks do not run. More turns collect during the wait, so a fast bot then gets many of them in one
    message.
    """

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._holders: set[CoreUser] = set()
        self._queue: dict[CoreUser, None] = {}

    @property
    def wanted(self) -> bool:
        return bool(self._queue)

    def take(self, user: CoreUser) -> bool:
        """Try to give `user` a core, and return whether it has one.

        If no core is free, `user` joins a queue, and its `flush_soon` is called when it gets a core.
        """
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
        """Reserve some cores for other work, such as a build, during the block.

        The bots always keep one core.
        """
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
