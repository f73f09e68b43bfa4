"""Checks the token of each call to the arena's API, and passes the call to the method that serves it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import grpc
from google.protobuf import message_factory
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message

from brisca.arena.client import ON_BEHALF
from brisca.errors import BriscaError, UsageError
from brisca.referee.requests import Refusal
from brisca.referee.service import Context
from brisca.referee.tokens import Keyring, authenticate, bearer_token
from brisca.results.privacy import Reader
from brisca.tasks import alongside
from brisca.v1 import arena_pb2

SERVICE = arena_pb2.DESCRIPTOR.services_by_name["ArenaService"]
CALLS_FOR_A_BOT = 16

_OPEN_TO_BOTS = frozenset(
    (
        "GetTournament",
        "ListTournaments",
        "WatchTournament",
        "ListMatches",
        "GetReplay",
        "GetLeague",
        "SubmitBot",
        "GetSubmission",
        "ListVersions",
        "ActivateVersion",
        "CreateChallenge",
    )
)
_LONGEST_DETAILS = 600
"""The most characters of an error message that are sent to the caller.

A gRPC client drops trailers that are over 8 KiB, and each byte of the message may be escaped as three.
"""

Send = Callable[[Message], Awaitable[None]]


@dataclass(eq=False)
class Caller:
    """The holder of one token, who is either the arena's admin or a team."""

    bot: str | None
    """The name of the team's bot, or None if the caller is the admin."""
    calls: set[asyncio.Future[None]] = field(default_factory=set)
    """One future for each API call that this client has in progress. Setting an error on it ends the call."""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def reader(self) -> Reader:
        return Reader(everything_private=self.bot is None, team=self.bot, organiser=self.bot is None)

    def dismiss(self, refusal: Refusal) -> None:
        """End all of this caller's running calls with the given error."""
        for call in self.calls:
            if not call.done():
                call.set_exception(refusal)


class Authoriser:
    """Authenticates each API call, and passes it to the service method that has the call's name."""

    def __init__(self) -> None:
        self.keyring: Keyring[Caller] = Keyring()
        self._services: Sequence[object] = ()
        self._log: Any = None
        self._callers: set[Caller] = set()

    def open(self, services: Sequence[object], log: Any) -> None:
        """Start accepting calls. Each method of the API must be defined by exactly one of the `services`."""
        self._services, self._log = services, log

    def close(self) -> None:
        self._services = ()
        for caller in self._callers:
            caller.dismiss(Refusal("UNAVAILABLE", "the arena is stopping"))

    def handler(self) -> grpc.GenericRpcHandler:
        """Return the API's gRPC handler, which parses a request only after it has checked the token."""
        return grpc.method_handlers_generic_handler(
            SERVICE.full_name, {method.name: self._handler(method) for method in SERVICE.methods}
        )

    def _handler(self, method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
        async def handle(data: Any, context: Context) -> bytes | None:
            try:
                response = await self._serve(method, data, context)
            except Refusal as refusal:
                # The status is set directly, because `abort` would wait for a peer that has stopped reading.
                context.set_code(grpc.StatusCode[refusal.status])
                context.set_details(str(refusal)[:_LONGEST_DETAILS])
                return b""
            return response.SerializeToString() if response else b""

        if method.client_streaming:
            return grpc.stream_unary_rpc_method_handler(handle)
        if method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(handle)
        return grpc.unary_unary_rpc_method_handler(handle)

    async def _serve(self, method: MethodDescriptor, data: Any, context: Context) -> Message | None:
        caller = self._admit(method.name, context.invocation_metadata())
        request = _requests(method, context) if method.client_streaming else _parsed(method, data)
        [serve] = [getattr(each, method.name) for each in self._services if hasattr(each, method.name)]

        async def send(response: Message) -> None:
            try:
                await context.write(response.SerializeToString())
            except (grpc.aio.BaseError, grpc.RpcError):
                raise Refusal("CANCELLED", "the caller has gone") from None

        arguments = (request, caller, send) if method.server_streaming else (request, caller)
        dismissal: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        caller.calls.add(dismissal)
        self._callers.add(caller)
        try:
            async with alongside(dismissal):
                response: Message | None = await serve(*arguments)
            return response
        except Refusal:
            raise
        except UsageError as mistake:
            raise Refusal("INVALID_ARGUMENT", str(mistake)) from None
        except Exception as error:
            self._log.error("call_failed", call=method.name, exc_info=error)
            # Only the admin is shown the error, because the store's messages contain the server's paths.
            told = isinstance(error, BriscaError) and caller.bot is None
            raise Refusal(
                "INTERNAL",
                str(error)
                if told
                else "the arena had an internal error, which is described in its referee.log",
            ) from None
        finally:
            caller.calls.remove(dismissal)
            if not caller.calls:
                self._callers.remove(caller)

    def _admit(self, method: str, metadata: Any) -> Caller:
        if not self._services:
            raise Refusal("UNAVAILABLE", "the arena is starting or stopping")
        caller = authenticate(bearer_token(metadata), self.keyring.holder)
        if caller.bot is None and (hashed := dict(metadata).get(ON_BEHALF)):
            caller = authenticate("a team's", lambda _: self.keyring.get(hashed))
        if caller.bot is not None and method not in _OPEN_TO_BOTS:
            raise Refusal("PERMISSION_DENIED", f"{method} needs the admin token, and this is {caller.bot}'s")
        if caller.bot is not None and len(caller.calls) >= CALLS_FOR_A_BOT:
            raise Refusal("RESOURCE_EXHAUSTED", f"a bot may have {CALLS_FOR_A_BOT} of these calls at once")
        return caller


def _parsed(method: MethodDescriptor, data: bytes) -> Message:
    try:
        return message_factory.GetMessageClass(method.input_type).FromString(data)
    except DecodeError:
        raise Refusal("INVALID_ARGUMENT", f"the request is not a {method.input_type.name}") from None


async def _requests(method: MethodDescriptor, context: Context) -> AsyncIterator[Message]:
    try:
        while (data := await context.read()) is not grpc.aio.EOF:
            yield _parsed(method, data)
    except (grpc.aio.BaseError, grpc.RpcError):
        raise Refusal("CANCELLED", "the caller has gone") from None
