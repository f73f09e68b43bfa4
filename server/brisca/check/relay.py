"""A TCP relay between the bot and the referee, which lets a check cut the connection abruptly.

The relay is needed because gRPC itself can only end a call in an orderly way.
"""

import asyncio
import contextlib
import socket
import sys
from collections.abc import AsyncIterator, Callable
from pathlib import Path

from brisca.address import split_address
from brisca.errors import UsageError

_TLS_HANDSHAKE = 0x16


class Relay:
    """Forwards each incoming connection to the referee, and can cut all the connections at once."""

    def __init__(self, target: tuple[str, int], on_caller: Callable[[bool], None]) -> None:
        """Forward connections to `target`, and tell `on_caller` whether each new connection uses TLS."""
        self._target = target
        self._on_caller = on_caller
        self._ends: set[asyncio.StreamWriter] = set()

    @contextlib.asynccontextmanager
    async def listen(self, address: str | Path) -> AsyncIterator[str]:
        """Listen on HOST:PORT or on a Unix socket during the block, and yield the address to connect to."""
        try:
            if isinstance(address, Path):
                if sys.platform != "linux":
                    raise NotImplementedError("only the sandbox uses a Unix socket")
                front, bound = await asyncio.start_unix_server(self._carry, address), f"unix:{address}"
            else:
                host, port = split_address(address)
                family, *_, place = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
                listener = socket.create_server(place, family=family, dualstack_ipv6=host == "::")
                bound = f"{address.rpartition(':')[0]}:{listener.getsockname()[1]}"
                front = await asyncio.start_server(self._carry, sock=listener)
        except OSError as error:
            raise UsageError(f"cannot listen on {address}: {error}") from None
        try:
            yield bound
        finally:
            front.close()
            self.cut()

    async def _carry(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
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
        # uvloop raises RuntimeError for a write to a connection that `Relay.cut` has closed meanwhile.
        while (data := await reader.read(2**16)) and not writer.is_closing():
            writer.write(data)
            await writer.drain()
