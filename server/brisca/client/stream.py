"""Makes one call of the referee's `Play` method, through grpcio's public interface."""

import threading
from collections.abc import Iterator
from queue import SimpleQueue
from typing import Any

import grpc

from brisca.client.channel import Endpoint, open_channel
from brisca.v1.referee_pb2 import Hello, PlayRequest, PlayResponse

_PLAY = "/brisca.v1.RefereeService/Play"


class Stream:
    """One Play call. Iterating over it yields the referee's messages.

    When the messages end, `code` and `details` say why.
    """

    def __init__(self, endpoint: Endpoint, hello: Hello) -> None:
        self.code, self.details = grpc.StatusCode.CANCELLED, ""
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._receipts: SimpleQueue[bool] = SimpleQueue()
        """A queue that receives True when a request has been sent, and False when the call has ended."""
        self._sending = threading.Lock()
        self._is_open = True
        self._channel = open_channel(endpoint)
        play: Any = self._channel.stream_stream(_PLAY, None, PlayResponse.FromString)
        first = PlayRequest(hello=hello).SerializeToString()
        self._call = play(_outgoing(first, self._requests, self._receipts), metadata=endpoint.metadata)
        self._call.add_done_callback(lambda _: self._receipts.put(False))

    def __iter__(self) -> Iterator[PlayResponse]:
        try:
            yield from self._call
            self.code = grpc.StatusCode.OK
        except grpc.RpcError as error:
            self.code, self.details = error.code(), error.details() or ""

    def send(self, request: bytes) -> None:
        """Send a serialised PlayRequest to the referee, from any thread.

        It is dropped if the stream has ended.

        This waits until the request has left. grpcio sends it from another thread, which the bot's next
        computation could otherwise delay, and the delay would count as the bot's thinking time.
        """
        with self._sending:
            if self._is_open:
                self._requests.put(request)
                self._is_open = self._receipts.get()

    def close(self) -> None:
        """End the call, from any thread."""
        self._channel.close()
        self._requests.put(None)
        self._receipts.put(False)


def _outgoing(
    first: bytes, requests: SimpleQueue[bytes | None], receipts: SimpleQueue[bool]
) -> Iterator[bytes]:
    """Yield the requests to grpcio, which asks for the next one only once it has sent the last."""
    yield first
    for request in iter(requests.get, None):
        yield request
        receipts.put(True)
