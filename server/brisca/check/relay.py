"""A wire that can be cut. gRPC can end a call, but not drop a connection as a network does."""

import asyncio
import contextlib
from collections.abc import Callable

_TLS_HANDSHAKE = 0x16


class Relay:
    def __init__(self, target: tuple[str, int], on_caller: Callable[[bool], None]) -> None:
        """`on_caller` learns whether each caller speaks TLS."""
        self._target = target
        self._on_caller = on_caller
        self._ends: set[asyncio.StreamWriter] = set()

    async def carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        ends = [writer]
        self._ends.add(writer)
        try:
            # Python 3.11 logs a traceback for a connection's task that ends cancelled.
            with contextlib.suppress(OSError, asyncio.CancelledError):
                if opening := await reader.read(1):
                    self._on_caller(opening[0] == _TLS_HANDSHAKE)
                    inner_reader, inner_writer = await asyncio.open_connection(*self._target)
                    ends.append(inner_writer)
                    inner_writer.write(opening)
                    await asyncio.gather(_pump(reader, inner_writer), _pump(inner_reader, writer))
        finally:
            self._ends.discard(writer)
            for end in ends:
                end.close()

    def cut(self) -> None:
        for end in self._ends:
            end.transport.abort()


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError), contextlib.closing(writer):
        while data := await reader.read(2**16):
            writer.write(data)
            await writer.drain()
