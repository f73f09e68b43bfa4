"""A bot's whole stay with a referee, over as many streams as it takes."""

import math
import os
import random
import threading
import time
from collections.abc import Callable, Iterator

from grpc import StatusCode

from brisca.client.channel import Endpoint
from brisca.client.stream import Stream, open_stream
from brisca.errors import BriscaError
from brisca.text import duration
from brisca.v1.referee_pb2 import Hello, PlayResponse

PATIENCE = 300.0
"""Seconds to wait for an absent referee: long enough for an organiser to resume."""

# The bot's clocks keep running while it is away, so even the longest pause is short.
_FIRST_PAUSE = 0.02
_LONGEST_PAUSE = 1.0

# Which of these a broken connection shows as depends on the moment at which it broke.
_LOST = (StatusCode.UNAVAILABLE, StatusCode.INTERNAL, StatusCode.UNKNOWN, StatusCode.CANCELLED)

_UNTRUSTED = "its certificate is not trusted: set BRISCA_CA to the organiser's CA file"
_OTHER_NAME = "its certificate is for another host name: use that name in BRISCA_ADDRESS"
TLS_MISTAKES = {
    "CERTIFICATE_VERIFY_FAILED": _UNTRUSTED,
    "is not in peer certificate": _OTHER_NAME,
    "Hostname Verification Check failed": _OTHER_NAME,
    "WRONG_VERSION_NUMBER": "it does not use TLS: unset BRISCA_TLS and BRISCA_CA",
}


class Session:
    """Iterate over it for each message, with the stream on which to answer its turns.

    The iteration ends when the referee has nothing more to play, and raises BriscaError when the referee
    refuses the bot or stays away. A message with a `welcome` begins a new stream: the turns of earlier
    ones are void, and those still open come again. `report` gets a line when the referee is lost or found.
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
        # A referee that launched the bot ends it too, so it cannot be gone, however long it is stopped.
        self._patience = math.inf if os.environ.get("BRISCA_LAUNCHED") else patience
        self._stream: Stream | None = None
        self._closed = threading.Event()

    def __iter__(self) -> Iterator[tuple[PlayResponse, Stream]]:
        welcomed = False
        away_since: float | None = None
        pause = _FIRST_PAUSE
        while True:
            self._stream = stream = open_stream(self._endpoint, self._hello)
            try:
                if self._closed.is_set():
                    return
                for response in stream:
                    if response.HasField("welcome"):
                        self._hello.ClearField("practice")
                        if away_since is not None or not welcomed:
                            self._report(f"connected to {self._endpoint.address} as {response.welcome.bot}")
                        welcomed, away_since = True, None
                    else:
                        # A welcome alone does not count, or a referee that fails at once would be hammered.
                        pause = _FIRST_PAUSE
                    yield response, stream
            finally:
                stream.close()
            if stream.code == StatusCode.OK or self._closed.is_set():
                return
            self._raise_if_hopeless(stream, welcomed)
            if away_since is None:
                away_since = time.monotonic()
                how_long = (
                    "until it is back" if self._patience == math.inf else f"for {duration(self._patience)}"
                )
                self._report(f"{self._trouble(stream, welcomed)}; trying {how_long}")
            elif time.monotonic() - away_since > self._patience:
                raise BriscaError(
                    f"{self._trouble(stream, welcomed)}; gave up after {duration(self._patience)}"
                )
            # The global generator is the bot's, which may have seeded it.
            if self._closed.wait(pause * random.SystemRandom().uniform(0.5, 1)):
                return
            pause = min(2 * pause, _LONGEST_PAUSE)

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
        if stream.code not in _LOST:
            raise BriscaError(f"the referee ended the stream ({stream.code.name}): {stream.details}")
        for sign, cure in TLS_MISTAKES.items():
            if sign in stream.details and not welcomed:
                raise BriscaError(f"cannot connect to the referee at {address}, because {cure}")

    def _trouble(self, stream: Stream, welcomed: bool) -> str:
        # gRPC's text is a chain of causes, whose last link is the one that a person can use.
        cause = stream.details.rpartition(": ")[2]
        if welcomed:
            return f"lost the referee at {self._endpoint.address} ({cause})"
        if not self._endpoint.secure and "refused" not in cause and "failed to connect" in stream.details:
            cause += "; if it uses TLS, set BRISCA_TLS=1"
        return f"cannot reach the referee at {self._endpoint.address} ({cause})"
