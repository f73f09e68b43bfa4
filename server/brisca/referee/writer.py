"""The sending half of a stream."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

import grpc


class Writer:
    """Writes messages one at a time, in order.

    It steps its own coroutine, so that a message is on the wire when `send` returns. A task would begin only
    on the loop's next pass, after all the other work of this one, and Python 3.11 has no eager tasks.
    """

    def __init__(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        self.unsent = 0
        """Bytes."""
        self._write = write
        self._queue: deque[bytes] = deque()
        self._writing: Coroutine[Any, None, None] | None = None
        self._drained: asyncio.Future[None] | None = None
        self._broken = False

    def send(self, data: bytes) -> None:
        if self._broken:
            return
        self.unsent += len(data)
        self._queue.append(data)
        if self._writing is None:
            self._writing = self._write_all()
            self._step()

    async def drain(self, seconds: float) -> None:
        """Wait this long at most for what is queued to be written."""
        if self._writing:
            self._drained = asyncio.get_running_loop().create_future()
            await asyncio.wait([self._drained], timeout=seconds)

    def stop(self) -> None:
        """Drop what is queued, and all that comes later."""
        self._broken = True
        self._queue.clear()

    async def _write_all(self) -> None:
        try:
            while self._queue:
                # One write each, so that no message grows past a client's limit.
                data = self._queue.popleft()
                await self._write(data)
                self.unsent -= len(data)
        except (grpc.aio.BaseError, grpc.RpcError):
            self.stop()

    def _step(self, _: object = None) -> None:
        assert self._writing
        try:
            self._writing.send(None).add_done_callback(self._step)
        except StopIteration:
            self._writing = None
            if self._drained and not self._drained.done():
                self._drained.set_result(None)
