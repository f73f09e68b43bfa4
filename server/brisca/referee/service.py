"""The Play call: a gRPC stream, joined to a bot."""

import asyncio
from collections.abc import Callable
from typing import Any

import grpc

from brisca.referee import limits
from brisca.referee.connection import Connection
from brisca.referee.player import Player
from brisca.referee.requests import Refusal, parse_hello
from brisca.referee.tokens import bearer_token
from brisca.referee.writer import Writer

SERVICE = "brisca.v1.RefereeService"

_GOODBYE_SECONDS = 1.0
_FLOOD = "it sent too many messages that answer no open turn, or connected too often"

Context = Any  # grpc.aio.ServicerContext, whose stubs know nothing of raw bytes.


def play_handler(find_bot: Callable[[str], Player | None]) -> grpc.GenericRpcHandler:
    """Messages pass as bytes: turns are encoded already, and requests are parsed on the bot's time."""

    async def play(_: object, context: Context) -> None:
        token = bearer_token(context.invocation_metadata())
        bot = find_bot(token) if token else None
        if bot is None:
            missing = 'no token was sent: add the metadata "authorization: Bearer TOKEN"'
            status, message = "UNAUTHENTICATED", "this token is not known here" if token else missing
        elif len(bot.streams) >= limits.STREAMS_FOR_A_BOT:
            status, message = (
                "RESOURCE_EXHAUSTED",
                f"a bot may have {limits.STREAMS_FOR_A_BOT} streams at once",
            )
        elif not bot.allowance.spend(limits.WASTE_FOR_A_STREAM):
            status, message = "RESOURCE_EXHAUSTED", _FLOOD
        else:
            status, message = await _Call(context, bot).serve()
        # Unlike `abort`, these do not wait for a peer that has stopped reading.
        context.set_code(grpc.StatusCode[status])
        context.set_details(message)

    return grpc.method_handlers_generic_handler(
        SERVICE, {"Play": grpc.stream_stream_rpc_method_handler(play)}
    )


class _Call:
    def __init__(self, context: Context, bot: Player) -> None:
        self._context = context
        self._bot = bot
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
        bot = self._bot
        bot.streams.add(self)
        bot.runtime.streams += 1
        bot.arrive()
        bot.runtime.clock.call_at(bot.runtime.clock.now() + limits.HELLO_SECONDS, self._demand_hello)
        reader = asyncio.create_task(self._read())
        bot.runtime.watch(reader)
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
            bot.streams.discard(self)
            bot.runtime.streams -= 1

    def _detach(self) -> None:
        # A cut link, a ping timeout and an oversized message all look like this, so it is never a goodbye.
        self.close("UNAVAILABLE", "its stream ended (closed, cut off, or by a message over 1 MiB)")
        if self._connection and self._connection.stream is self:
            self._bot.disconnect(self._connection, self._ending.result()[1])

    def _demand_hello(self) -> None:
        if self._connection is None:
            self.close("INVALID_ARGUMENT", f"no Hello came within {limits.HELLO_SECONDS:g} s of connecting")

    async def _read(self) -> None:
        bot = self._bot
        while not self._ending.done():
            try:
                data = await self._context.read()
            except (grpc.aio.BaseError, grpc.RpcError):
                return
            if data is grpc.aio.EOF or self._ending.done():
                return
            bot.runtime.expect_settling()
            try:
                waste = self._connection.receive(data) if self._connection else self._greet(data)
                if waste and not bot.allowance.spend(waste):
                    raise Refusal("RESOURCE_EXHAUSTED", _FLOOD)
            except Refusal as refusal:
                self.close(refusal.status, str(refusal))
            bot.runtime.settle()

    def _greet(self, data: bytes) -> int:
        hello = parse_hello(data)
        if hello is None:
            return 1 + len(data) // limits.WASTE_BYTES
        self._connection = self._bot.connect(self, hello)
        return len(data) // limits.WASTE_BYTES
