"""Writes messages to a gRPC stream without making the sender wait."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

import grpc


class Writer:
    """Writes a stream's messages one at a time, in order.

    The writer steps its own coroutine, so that a write has begun by the time `send` returns. A task would
    begin only on the event loop's next pass, after all the other work of this pass, and Python 3.11 has no
    eager tasks.
    """

    def __init__(self, write: Callable[[bytes], Awaitable[None]]) -> None:
        self.unsent = 0
        """The number of bytes that have been queued and not yet written."""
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
        """Drop the queued messages, and ignore any that are sent later."""
        self._broken = True
        self._queue.clear()

    async def _write_all(self) -> None:
        try:
            while self._queue:
                # Each message gets its own write, because joining them could exceed a client's size limit.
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
