"""The Play service, with nothing behind it: each call is handed to whoever is running the checks."""

import asyncio
import contextlib
import socket
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

import grpc

from brisca.check.relay import Relay
from brisca.errors import UsageError
from brisca.referee.server import Listening, serving, split_address
from brisca.referee.service import SERVICE, Context
from brisca.referee.tokens import bearer_token, new_token, token_hash
from brisca.v1.referee_pb2 import Hello, PlayResponse

_MOST_UNREAD = 64
_GOODBYE_SECONDS = 1.0


class Call:
    """One stream."""

    def __init__(self) -> None:
        self.hello = Hello()
        self.turn_ids: set[int] = set()
        self.sent_empty = False
        self.requests: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue(_MOST_UNREAD)
        """Each with the time at which it came."""
        self.ended = asyncio.Event()
        self._status = ("UNAVAILABLE", "the stream ended")
        self._responses: asyncio.Queue[bytes] = asyncio.Queue()

    def send(self, response: PlayResponse) -> None:
        self._responses.put_nowait(response.SerializeToString())

    def end(self, status: str, message: str = "") -> None:
        if not self.ended.is_set():
            self._status = (status, message)
            self.ended.set()

    async def serve(self, context: Context) -> tuple[str, str]:
        tasks = [asyncio.create_task(work(context)) for work in (self._read, self._write)]
        try:
            await self.ended.wait()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._responses.join(), _GOODBYE_SECONDS)
            return self._status
        finally:
            self.ended.set()
            for task in tasks:
                task.cancel()

    async def _read(self, context: Context) -> None:
        with contextlib.suppress(grpc.aio.BaseError, grpc.RpcError):
            while (data := await context.read()) is not grpc.aio.EOF:
                await self.requests.put((time.monotonic(), data))
        self.ended.set()

    async def _write(self, context: Context) -> None:
        while True:
            data = await self._responses.get()
            with contextlib.suppress(grpc.aio.BaseError, grpc.RpcError):
                await context.write(data)
            self._responses.task_done()


class Server:
    def __init__(self) -> None:
        self.address = ""
        self.token = new_token()
        self.arrivals: asyncio.Queue[Call | str] = asyncio.Queue(_MOST_UNREAD)
        """Each call, or what a caller came with that kept it out."""
        self._relay: Relay | None = None
        self._calls: set[Call] = set()

    @contextlib.asynccontextmanager
    async def listen(self, listening: Listening, unix_socket: Path | None = None) -> AsyncIterator[None]:
        def notice_tls(used: bool) -> None:
            if used != bool(listening.tls_cert) and not self.arrivals.full():
                self.arrivals.put_nowait("TLS, which is off here" if used else "no TLS, which is on here")

        handler = grpc.method_handlers_generic_handler(
            SERVICE, {"Play": grpc.stream_stream_rpc_method_handler(self._play)}
        )
        async with serving(replace(listening, address="127.0.0.1:0"), {SERVICE: handler}) as (inner, _):
            self._relay = relay = Relay(split_address(inner), notice_tls)
            try:
                if unix_socket:
                    front = await asyncio.start_unix_server(relay.carry, unix_socket)
                    self.address = f"unix:{unix_socket}"
                else:
                    front = await asyncio.start_server(relay.carry, sock=_bound(listening.address))
                    port = front.sockets[0].getsockname()[1]
                    self.address = f"{listening.address.rpartition(':')[0]}:{port}"
            except OSError as error:
                raise UsageError(f"cannot listen on {unix_socket or listening.address}: {error}") from None
            try:
                yield
            finally:
                front.close()
                relay.cut()

    def end_calls(self, status: str, message: str = "") -> None:
        for call in self._calls:
            call.end(status, message)
        while not self.arrivals.empty():
            self.arrivals.get_nowait()

    def go_away(self) -> None:
        self.end_calls("UNAVAILABLE", "brisca check ended the stream on purpose")

    def cut(self) -> None:
        if self._relay:
            self._relay.cut()
        self.go_away()

    async def _play(self, _: object, context: Context) -> None:
        token = bearer_token(context.invocation_metadata())
        if self.arrivals.full():
            status, message = "RESOURCE_EXHAUSTED", "too many streams at once"
        elif token is None or token_hash(token) != token_hash(self.token):
            status, message = "UNAUTHENTICATED", "a wrong token" if token else "no bearer token"
            self.arrivals.put_nowait(message)
        else:
            call = Call()
            self._calls.add(call)
            self.arrivals.put_nowait(call)
            try:
                status, message = await call.serve(context)
            finally:
                self._calls.discard(call)
        context.set_code(grpc.StatusCode[status])
        context.set_details(message)


def _bound(address: str) -> socket.socket:
    host, port = split_address(address)
    places = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    family, *_, place = min(places, key=lambda place: place[0] != socket.AF_INET)
    return socket.create_server(place, family=family, dualstack_ipv6=host == "::")
