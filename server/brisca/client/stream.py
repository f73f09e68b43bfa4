"""One call of Play."""

from collections.abc import Iterator
from queue import SimpleQueue

import grpc

from brisca.client.channel import Endpoint, open_channel
from brisca.v1.referee_pb2 import Hello, PlayRequest, PlayResponse


class Stream:
    """Iterate over it for the referee's messages. When they end, `code` and `details` say why."""

    def __init__(self, endpoint: Endpoint, hello: Hello) -> None:
        self.code = grpc.StatusCode.OK
        self.details = ""
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._requests.put(PlayRequest(hello=hello).SerializeToString())
        self._channel = open_channel(endpoint)
        play = self._channel.stream_stream("/brisca.v1.RefereeService/Play", None, PlayResponse.FromString)
        self._call = play(iter(self._requests.get, None), metadata=endpoint.metadata)

    def __iter__(self) -> Iterator[PlayResponse]:
        try:
            yield from self._call
        except grpc.RpcError as error:
            self.code, self.details = error.code(), error.details() or ""

    def send(self, request: bytes) -> None:
        """Send a serialised PlayRequest, from any thread. It is dropped if the stream has ended."""
        self._requests.put(request)

    def close(self) -> None:
        self._channel.close()
        self._requests.put(None)
