"""A gRPC server that says whatever a test tells it to, for what a real referee seldom does."""

import contextlib
import queue
import threading
from concurrent.futures import ThreadPoolExecutor

import grpc

from brisca.v1 import referee_pb2_grpc
from brisca.v1.referee_pb2 import PlayResponse, Turn

PATIENCE = 60


def turn(number, match_id="quick"):
    """The starter answers it with the 4 of copas."""
    hand = [101, 204, 412]
    return Turn(
        id=number,
        match_id=match_id,
        observation={"rules": {"players": 2}, "hand": hand, "trump": "SUIT_OROS", "table": {}},
        legal_actions=[{"kind": "ACTION_KIND_PLAY", "card": card} for card in hand],
    )


class Stream:
    def __init__(self, requests, context):
        self.metadata = dict(context.invocation_metadata())
        self.hello = next(requests).hello
        self.outgoing = queue.Queue()
        self._requests = queue.Queue()
        threading.Thread(target=self._read, args=[requests], daemon=True).start()
        context.add_callback(self.end)

    def _read(self, requests):
        with contextlib.suppress(grpc.RpcError):
            for request in requests:
                self._requests.put(request)

    def send(self, **fields):
        self.outgoing.put(PlayResponse(**fields))

    def welcome(self, **fields):
        self.send(welcome={"bot": "kit"}, **fields)

    def end(self, code=grpc.StatusCode.OK, message=""):
        self.outgoing.put((code, message))

    def request(self):
        return self._requests.get(timeout=PATIENCE)

    def replies(self, count):
        replies = []
        while len(replies) < count:
            replies += self.request().replies
        return replies


class ScriptedReferee(referee_pb2_grpc.RefereeServiceServicer):
    def __init__(self):
        self._streams = queue.Queue()
        options = [("grpc.max_receive_message_length", 2**20), ("grpc.so_reuseport", 0)]
        self.server = grpc.server(ThreadPoolExecutor(4), options=options)
        referee_pb2_grpc.add_RefereeServiceServicer_to_server(self, self.server)
        self.address = f"127.0.0.1:{self.server.add_insecure_port('127.0.0.1:0')}"

    def __enter__(self):
        self.server.start()
        return self

    def __exit__(self, *_):
        self.server.stop(None).wait()

    def accept(self):
        return self._streams.get(timeout=PATIENCE)

    def Play(self, requests, context):
        stream = Stream(requests, context)
        self._streams.put(stream)
        while isinstance(item := stream.outgoing.get(), PlayResponse):
            yield item
        context.set_code(item[0])
        context.set_details(item[1])
