"""The limit: gRPC alone, with the referee's message sizes, batches and processes, and no game.

The server is grpc.aio on uvloop and the clients use the kit's own stream, as in a real run.
"""

import asyncio
import subprocess
import sys
import time

import grpc

from brisca.client.channel import Endpoint
from brisca.client.stream import Stream
from brisca.rules import Match, Rules, view_of
from brisca.v1.referee_pb2 import Hello
from brisca.wire.encoder import TurnEncoder, encode_clock, frame_turn
from brisca.wire.replies import encode_action

SECONDS = 3


def typical_messages():
    """A turn from the middle of a round, and its reply."""
    match = Match(Rules(), "0" * 64)
    for _ in range(20):
        match.apply(match.round.legal_actions()[0])
    view = view_of(match, match.round.to_move)
    turn = frame_turn(20_000, TurnEncoder("1-2-500a", [2**31] * 2).encode(view), encode_clock(1000, 10_000))
    return turn, encode_action(20_000, view.legal_actions[0], "")


def answer(address, batch):
    replies = typical_messages()[1] * batch
    stream = Stream(Endpoint(address, "echo"), Hello())
    for _ in stream:
        stream.send(replies)


async def serve(clients, batch, in_turn):
    turns = typical_messages()[0] * batch
    streams, over = asyncio.Queue(), asyncio.Event()

    async def play(_, context):
        await context.read()
        streams.put_nowait(context)
        await over.wait()

    async def drive(contexts, until):
        trips = 0
        while time.perf_counter() < until:
            for context in contexts:
                await context.write(turns)
                await context.read()
                trips += 1
        return trips

    methods = {"Play": grpc.stream_stream_rpc_method_handler(play)}
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler("brisca.v1.RefereeService", methods)]
    )
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    await server.start()
    processes = [subprocess.Popen([sys.executable, __file__, address, str(batch)]) for _ in range(clients)]
    contexts = [await streams.get() for _ in processes]
    began = time.perf_counter()
    groups = [contexts] if in_turn else [[context] for context in contexts]
    trips = sum(await asyncio.gather(*(drive(group, began + SECONDS) for group in groups)))
    rate = trips * batch / (time.perf_counter() - began)
    over.set()
    await server.stop(5)
    for process in processes:
        process.wait()
    return rate


def echo_rate(clients, batch, *, in_turn=False):
    """Turns a second. With `in_turn`, one message is under way at a time."""
    return float(
        subprocess.check_output([sys.executable, __file__, str(clients), str(batch), str(int(in_turn))])
    )


if __name__ == "__main__":
    if len(sys.argv) == 3:
        answer(sys.argv[1], int(sys.argv[2]))
    else:
        import uvloop

        print(uvloop.run(serve(*map(int, sys.argv[1:]))))
