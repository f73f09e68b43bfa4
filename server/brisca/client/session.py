"""Keeps a bot connected to a referee, opening a new stream whenever the last one breaks."""

import math
import os
from collections.abc import Callable, Iterator

from grpc import StatusCode

from brisca.client.channel import Endpoint
from brisca.client.reconnection import LOST, PATIENCE, Reconnection, cause_of, tls_mistake
from brisca.client.stream import Stream
from brisca.errors import BriscaError
from brisca.v1.referee_pb2 import Hello, PlayResponse


class Session:
    """A bot's session with a referee. Iterating over it yields each message with the stream to answer on.

    The iteration ends when the referee has nothing more to play, and raises BriscaError when the referee
    refuses the bot or stays away. A message with a `welcome` begins a new stream. The turns of earlier
    streams are then void, and the referee sends again those that are still open. `report` is called with a
    line of text when the referee is lost or found.
    """

    def __init__(
        self,
        endpoint: Endpoint,
        hello: Hello,
        report: Callable[[str], None] = lambda line: None,
        patience: float = PATIENCE,
    ) -> None:
        self._endpoint = endpoint
        self._hello = Hello(instance_id=os.urandom(16).hex())
        self._hello.MergeFrom(hello)
        self._report = report
        # A launched bot waits for ever. Its referee would have ended the bot on exiting, so a silent referee
        # is only paused.
        self._again = Reconnection(report, math.inf if os.environ.get("BRISCA_LAUNCHED") else patience)
        self._stream: Stream | None = None
        self._closed = self._again.stop

    def __iter__(self) -> Iterator[tuple[PlayResponse, Stream]]:
        welcomed, address = False, self._endpoint.address
        while not self._closed.is_set():
            self._stream = stream = Stream(self._endpoint, self._hello)
            try:
                for response in () if self._closed.is_set() else stream:
                    if greeting := response.HasField("welcome"):
                        self._hello.ClearField("practice")
                        self._report(f"connected to {address} as {response.welcome.bot}")
                        welcomed = True
                    self._again.heard(working=not greeting)
                    yield response, stream
            finally:
                stream.close()
            if stream.code == StatusCode.OK or self._closed.is_set():
                return
            self._raise_if_hopeless(stream, welcomed)
            cause = cause_of(stream.details, self._endpoint)
            self._again.pause(f"{'lost' if welcomed else 'cannot reach'} the referee at {address} ({cause})")

    def close(self) -> None:
        """End the iteration, from any thread."""
        self._closed.set()
        if self._stream:
            self._stream.close()

    def _raise_if_hopeless(self, stream: Stream, welcomed: bool) -> None:
        address = self._endpoint.address
        if stream.code == StatusCode.UNAUTHENTICATED:
            raise BriscaError(f"the referee at {address} refused BRISCA_TOKEN: {stream.details}")
        if stream.code == StatusCode.UNIMPLEMENTED:
            raise BriscaError(f"the server at {address} is not a Brisca referee: check BRISCA_ADDRESS")
        if stream.code not in LOST:
            raise BriscaError(f"the referee ended the stream ({stream.code.name}): {stream.details}")
        if not welcomed and (cure := tls_mistake(stream.details)):
            raise BriscaError(f"cannot connect to the referee at {address}, because {cure}")
