"""An HTTP proxy that is a sandboxed build's only way to the network, and reaches only allowed registries."""

import asyncio
import base64
import contextlib
import re
import socket
import urllib.request
from collections.abc import Collection
from urllib.parse import unquote, urlsplit

from brisca.tasks import gather

_CONNECTIONS = 128
_CHUNK = 2**16
_REFUSALS_KEPT = 5
_AUTHORITY = rb"(?P<host>[\w.-]{1,253}|\[[0-9a-fA-F:]{2,45}\])(?::(?P<port>\d{1,5}))?"
_TUNNEL = re.compile(rb"(?P<method>CONNECT) %b HTTP/1\.[01]" % _AUTHORITY)
_FETCH = re.compile(rb"(?P<method>GET|HEAD) http://%b(?P<path>/[!-~]*) HTTP/1\.[01]" % _AUTHORITY)
_TROUBLE = re.compile(rb"HTTP/\S+ (401|407|429|5\d\d)\b")
_PASSED_ON = re.compile(rb"(?i)(accept[\w-]*|user-agent|range|if-[\w-]+|cache-control): [ -~]*")


class RegistryProxy:
    """An HTTP proxy through which a sandboxed build downloads packages.

    It refuses hosts that are not allowed.
    """

    def __init__(self, allowed: Collection[str]) -> None:
        """Allow the hosts in `allowed`. Each is HOST:PORT, or a HOST alone to allow its ports 80 and 443."""
        self.refused: list[str] = []
        """The first few hosts that the build tried to reach and that the proxy blocked."""
        self.used = False
        """Whether the build has asked for any of the allowed hosts."""
        self.failure: str | None = None
        """A description of the latest error in reaching an allowed package registry, or None.

        The proxy cannot see errors that are reported inside a TLS connection.
        """
        self._allowed = allowed
        self._upstream = urllib.request.getproxies()

    async def serve(self, listener: socket.socket, registry: str | None = None) -> None:
        """Accept connections on `listener` until cancelled, and serve each as an HTTP proxy.

        If `registry` is given as HOST:PORT, each connection is instead forwarded straight to that address.
        """
        room, loop = asyncio.Semaphore(_CONNECTIONS), asyncio.get_running_loop()
        listener.setblocking(False)
        async with asyncio.TaskGroup() as connections:
            while await room.acquire():
                client, _ = await loop.sock_accept(listener)
                attending = connections.create_task(self._attend(client, registry))
                attending.add_done_callback(lambda _: room.release())

    async def _attend(self, client: socket.socket, registry: str | None) -> None:
        reader, writer = await asyncio.open_connection(sock=client)
        with contextlib.closing(writer):
            try:
                await (self._forward(reader, writer, registry) if registry else self._relay(reader, writer))
            # With uvloop, a write to a connection that has been reset is a RuntimeError.
            except (OSError, ValueError, OverflowError, EOFError, RuntimeError, asyncio.LimitOverrunError):
                return

    async def _forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, name: str) -> None:
        host, _, port = name.partition(":")
        far_reader, far_writer = await self._connect(name, host, int(port))
        with contextlib.closing(far_writer):
            await gather([_pour(reader, far_writer), _pour(far_reader, writer)])

    async def _connect(
        self, name: str, host: str | None, port: int
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """Connect to the registry `name`, or to the machine's own proxy on the way there."""
        self.used = True
        try:
            return await asyncio.open_connection(host, port)
        except OSError as error:
            self.failure = f"the registry {name} cannot be reached: {error.strerror or error}."
            raise

    async def _relay(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        first, *headers = (await reader.readuntil(b"\r\n\r\n")).split(b"\r\n")
        if not (request := _TUNNEL.fullmatch(first) or _FETCH.fullmatch(first)):
            return writer.write(_status(b"405 A build may only fetch"))
        tunnel, host = request["method"] == b"CONNECT", request["host"].decode().lower()
        port = int(request["port"] or (443 if tunnel else 80))
        name = host if port in (80, 443) else f"{host}:{port}"
        if name not in self._allowed and f"{host}:{port}" not in self._allowed:
            if name not in self.refused and len(self.refused) < _REFUSALS_KEPT:
                self.refused.append(name)
            return writer.write(_status(b"403 Not among the allowed registries"))
        upstream = self._upstream.get("https" if tunnel else "http", "")
        via = (
            None
            if not upstream or urllib.request.proxy_bypass(host)
            else urlsplit(f"//{upstream.split('://')[-1]}")
        )
        try:
            place = (via.hostname, via.port or 80) if via else (host.strip("[]"), port)
            far_reader, far_writer = await self._connect(name, *place)
        except OSError:
            return writer.write(_status(b"502 The referee cannot reach this registry"))
        with contextlib.closing(far_writer):
            lines = [b"Host: " + name.encode()]
            if via and via.username:
                log_in = unquote(f"{via.username}:{via.password or ''}").encode()
                lines.append(b"Proxy-Authorization: Basic " + base64.b64encode(log_in))
            if not tunnel:
                # Only this one request goes out, so that no later one can name another host.
                target = (b"http://" + name.encode() if via else b"") + request["path"]
                lines += [*filter(_PASSED_ON.fullmatch, headers), b"Connection: close"]
                far_writer.write(_head(b"%b %b HTTP/1.1" % (request["method"], target), *lines))
                await self._pass_on_status(name, far_reader, writer)
                return await _pour(far_reader, writer)
            if via:
                far_writer.write(_head(f"CONNECT {host}:{port} HTTP/1.1".encode(), *lines))
                await self._pass_on_status(name, far_reader, writer)
            else:
                writer.write(_head(b"HTTP/1.1 200 Connected"))
            await gather([_pour(reader, far_writer), _pour(far_reader, writer)])
        return None

    async def _pass_on_status(
        self, name: str, far: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        """Relay a response's status line, and set `failure` if the status shows trouble at the registry."""
        line = await far.readline()
        if status := _TROUBLE.match(line):
            self.failure = f"the registry {name} answered with HTTP status {status[1].decode()}."
        writer.write(line)


async def _pour(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
    while data := await source.read(_CHUNK):
        sink.write(data)
        await sink.drain()
    if not sink.is_closing():
        sink.write_eof()


def _head(*lines: bytes) -> bytes:
    return b"\r\n".join([*lines, b"\r\n"])


def _status(text: bytes) -> bytes:
    return _head(b"HTTP/1.1 " + text, b"Content-Length: 0", b"Connection: close")
