"""Keeps launched bots from thinking on more cores than they were given."""

from typing import Protocol

_WHOLE = 2


class Thinker(Protocol):
    def touch(self) -> None: ...


class Cores:
    """A bot holds a core while it has turns open. Until it gets one its turns wait, their clocks stopped.

    A quick bot holds half of one, since it is mostly waiting for the referee.
    """

    def __init__(self, cores: int) -> None:
        self._free = cores * _WHOLE
        self._held: dict[Thinker, int] = {}
        self._queue: dict[Thinker, int] = {}

    @property
    def wanted(self) -> bool:
        return bool(self._queue)

    def take(self, thinker: Thinker, *, quick: bool) -> bool:
        """Whether `thinker` may think now. If not, it is touched when it may."""
        if thinker in self._held:
            return True
        share = 1 if quick else _WHOLE
        if self._queue or share > self._free:
            self._queue.setdefault(thinker, share)
            return False
        self._free -= share
        self._held[thinker] = share
        return True

    def release(self, thinker: Thinker) -> None:
        self._free += self._held.pop(thinker, 0)
        while self._queue:
            first, share = next(iter(self._queue.items()))
            if share > self._free:
                return
            del self._queue[first]
            self._free -= share
            self._held[first] = share
            first.touch()
