"""Serves the gRPC call `Play`, and uses the token that each caller presents to find out which bot it is."""

import asyncio
from collections.abc import Callable
from typing import Any

import grpc

from brisca.referee import limits
from brisca.referee.connection import Connection
from brisca.referee.player import Player
from brisca.referee.requests import Refusal, parse_hello
from brisca.referee.tokens import authenticate, bearer_token
from brisca.referee.writer import Writer

SERVICE = "brisca.v1.RefereeService"

_GOODBYE_SECONDS = 1.0
_FLOOD = "it sent too many messages that answer no open turn, or connected too often"

# This is a grpc.aio.ServicerContext, whose type stubs do not allow for raw bytes.
Context = Any


def play_handler(
    find_player: Callable[[str], Player | None],
    intercept: Callable[[Context], Context] = lambda context: context,
) -> grpc.GenericRpcHandler:
    """Return the gRPC handler of the `Play` call. `find_player` returns the player that holds a token.

    Messages pass through gRPC as bytes, because turns are already encoded, and because the time to parse a
    request is charged to the bot that sent it.
    """

    async def play(_: object, context: Context) -> None:
        context = intercept(context)
        try:
            player = authenticate(bearer_token(context.invocation_metadata()), find_player)
            if len(player.streams) >= limits.STREAMS_FOR_A_BOT:
                raise Refusal(
                    "RESOURCE_EXHAUSTED", f"a bot may have {limits.STREAMS_FOR_A_BOT} streams at once"
                )
            if not player.allowance.spend(limits.WASTE_FOR_A_STREAM):
                raise Refusal("RESOURCE_EXHAUSTED", _FLOOD)
            status, message = await _Call(context, player).serve()
        except Refusal as refusal:
            status, message = refusal.status, str(refusal)
        # The status is set directly, because `abort` would wait for a peer that has stopped reading.
        context.set_code(grpc.StatusCode[status])
        context.set_details(message)

    return grpc.method_handlers_generic_handler(
        SERVICE, {"Play": grpc.stream_stream_rpc_method_handler(play)}
    )


class _Call:
    """One bot's call of the streaming gRPC method `Play`.

    Once the bot has sent its first message, the Hello, its `Connection` uses this object to send it messages.
    """

    def __init__(self, context: Context, player: Player) -> None:
        self._context = context
        self._player = player
        self._connection: Connection | None = None
        self._writer = Writer(context.write)
        self._ending: asyncio.Future[tuple[str, str]] = asyncio.get_running_loop().create_future()

    def send(self, data: bytes) -> None:
        if self._writer.unsent + len(data) > limits.QUEUED_OUTPUT_BYTES:
            self.close("RESOURCE_EXHAUSTED", "it stopped reading its stream")
        elif not self._ending.done():
            self._writer.send(data)

    def close(self, status: str, message: str) -> None:
        if not self._ending.done():
            self._ending.set_result((status, message))

    async def serve(self) -> tuple[str, str]:
        player = self._player
        player.streams.add(self)
        player.runtime.streams += 1
        player.arrive()
        player.runtime.clock.call_at(player.runtime.clock.now() + limits.HELLO_SECONDS, self._demand_hello)
        reader = asyncio.create_task(self._read())
        player.runtime.watch(reader)
        reader.add_done_callback(lambda _: self._detach())
        try:
            await asyncio.shield(self._ending)
            self._detach()
            await self._writer.drain(_GOODBYE_SECONDS)
            return self._ending.result()
        finally:
            self._detach()
            reader.cancel()
            self._writer.stop()
            player.streams.discard(self)
            player.runtime.streams -= 1

    def _detach(self) -> None:
        # A cut link, a ping timeout and an oversized message all look like a closed stream, so the end of a
        # stream is never taken to mean that the bot has left on purpose.
        self.close("UNAVAILABLE", "its stream ended (closed, cut off, or by a message over 1 MiB)")
        if self._connection and self._connection.stream is self:
            self._player.disconnect(self._connection, self._ending.result()[1])

    def _demand_hello(self) -> None:
        if self._connection is None:
            self.close("INVALID_ARGUMENT", f"no Hello came within {limits.HELLO_SECONDS:g} s of connecting")

    async def _read(self) -> None:
        player = self._player
        while not self._ending.done():
            try:
                data = await self._context.read()
            except (grpc.aio.BaseError, grpc.RpcError):
                return
            if data is grpc.aio.EOF or self._ending.done():
                return
            player.runtime.expect_settling()
            try:
                waste = self._connection.receive(data) if self._connection else self._greet(data)
                if waste and not player.allowance.spend(waste):
                    raise Refusal("RESOURCE_EXHAUSTED", _FLOOD)
            except Refusal as refusal:
                self.close(refusal.status, str(refusal))
            player.runtime.settle()

    def _greet(self, data: bytes) -> int:
        hello = parse_hello(data)
        if hello is None:
            return 1 + len(data) // limits.WASTE_BYTES
        self._connection = self._player.connect(self, hello)
        return len(data) // limits.WASTE_BYTES
