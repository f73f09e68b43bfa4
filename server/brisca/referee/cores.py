"""Keeps launched bots from thinking on more cores than they were given."""

from typing import Protocol


class Thinker(Protocol):
    def touch(self) -> None: ...


class Cores:
    """A bot holds a core while it has turns open. Until it gets one its turns wait, their clocks stopped.

    More turns gather meanwhile, so this also fills the batches of quick bots.
    """

    def __init__(self, cores: int) -> None:
        self._cores = cores
        self._holders: set[Thinker] = set()
        self._queue: dict[Thinker, None] = {}

    @property
    def wanted(self) -> bool:
        return bool(self._queue)

    def take(self, thinker: Thinker) -> bool:
        """Whether `thinker` may think now. If not, it is touched when it may."""
        if thinker in self._holders or len(self._holders) < self._cores:
            self._holders.add(thinker)
            return True
        self._queue[thinker] = None
        return False

    def release(self, thinker: Thinker) -> None:
        self._holders.discard(thinker)
        if self._queue and len(self._holders) < self._cores:
            first = next(iter(self._queue))
            del self._queue[first]
            self._holders.add(first)
            first.touch()
