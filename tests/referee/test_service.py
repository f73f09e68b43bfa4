"""The limits that only real sockets show."""

import asyncio
import contextlib

import grpc
import pytest

from brisca.address import split_address
from brisca.config.options import Listening
from brisca.referee import limits, service
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.referee.server import serving
from brisca.v1.referee_pb2 import Hello, PlayRequest
from brisca.v1.referee_pb2_grpc import RefereeServiceStub


class NoLog:
    def info(self, event, **fields):
        pass


@contextlib.asynccontextmanager
async def referee():
    runtime = Runtime(NoLog(), 1)
    bot = Player(runtime, "ana")
    heartbeat = asyncio.create_task(runtime.clock.run())
    async with serving(Listening(), {service.SERVICE: service.play_handler({"token": bot}.get)}) as (
        address,
        _,
    ):
        yield bot, address
    heartbeat.cancel()
    assert not runtime.broken.done()


@contextlib.asynccontextmanager
async def call_to(address):
    async with grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        yield RefereeServiceStub(channel).Play(metadata=[("authorization", "Bearer token")])


def test_a_peer_that_stops_reading_is_dropped():
    async def main():
        async with referee() as (bot, address), call_to(address) as call:
            await call.write(PlayRequest(hello=Hello()))
            await call.read()
            sent = 0
            while bot.streams:
                bot.tell("x" * 2**18)
                sent += bot.connected * 2**18
                await asyncio.sleep(0.001)
            assert sent >= limits.QUEUED_OUTPUT_BYTES
            assert not bot.connected

    asyncio.run(main())


def test_a_stream_must_say_hello_in_time(monkeypatch):
    monkeypatch.setattr(limits, "HELLO_SECONDS", 0.05)

    async def main():
        async with referee() as (_, address), call_to(address) as call:
            await call.write(PlayRequest())
            with pytest.raises(grpc.aio.AioRpcError, match="no Hello came"):
                await call.read()

    asyncio.run(main())


@pytest.mark.parametrize(
    ("limit", "value", "closed"),
    [("TCP_CONNECTIONS", 3, 2), pytest.param("IDLE_TCP_SECONDS", 1, 5, marks=pytest.mark.slow)],
)
def test_connections_that_never_authenticate_are_bounded(monkeypatch, limit, value, closed):
    monkeypatch.setattr(limits, "IDLE_TCP_SECONDS", 1000)
    monkeypatch.setattr(limits, limit, value)

    async def until_closed(reader):
        with contextlib.suppress(ConnectionError):
            await reader.read()

    async def main():
        async with referee() as (_, address):
            links = [await asyncio.open_connection(*split_address(address)) for _ in range(5)]
            waits = [asyncio.create_task(until_closed(reader)) for reader, _ in links]
            while sum(wait.done() for wait in waits) < closed:
                await asyncio.wait([wait for wait in waits if not wait.done()], return_when="FIRST_COMPLETED")
            assert sum(wait.done() for wait in waits) == closed
            for _, writer in links:
                writer.close()

    asyncio.run(main())
