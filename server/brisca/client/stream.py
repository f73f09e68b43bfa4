"""One call of Play, made in either of two ways."""

import contextlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from importlib import import_module
from queue import SimpleQueue
from typing import Any, ClassVar

import grpc

from brisca.client.channel import Endpoint, open_channel
from brisca.v1.referee_pb2 import Hello, PlayRequest, PlayResponse

_PLAY = "/brisca.v1.RefereeService/Play"
_CODES = {code.value[0]: code for code in grpc.StatusCode}
_SIGNS_OF_CHANGE = (ImportError, AttributeError, TypeError, LookupError)


class Stream(ABC):
    """Iterate over it for the referee's messages. When they end, `code` and `details` say why."""

    code = grpc.StatusCode.CANCELLED
    details = ""

    @abstractmethod
    def __iter__(self) -> Iterator[PlayResponse]: ...

    @abstractmethod
    def send(self, request: bytes) -> None:
        """Send a serialised PlayRequest, from any thread. It is dropped if the stream has ended."""

    @abstractmethod
    def close(self) -> None:
        """End the call, from any thread."""


def open_stream(endpoint: Endpoint, hello: Hello) -> Stream:
    first = PlayRequest(hello=hello).SerializeToString()
    if DirectStream.works:
        with contextlib.suppress(*_SIGNS_OF_CHANGE):
            return DirectStream(endpoint, first)
    return ThreadedStream(endpoint, first)


class ThreadedStream(Stream):
    """Through grpcio's public API, which hands each message from thread to thread."""

    def __init__(self, endpoint: Endpoint, first: bytes) -> None:
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._requests.put(first)
        self._channel = open_channel(endpoint)
        play: Any = self._channel.stream_stream(_PLAY, None, PlayResponse.FromString)
        self._call = play(iter(self._requests.get, None), metadata=endpoint.metadata)

    def __iter__(self) -> Iterator[PlayResponse]:
        try:
            yield from self._call
            self.code = grpc.StatusCode.OK
        except grpc.RpcError as error:
            self.code, self.details = error.code(), error.details() or ""

    def send(self, request: bytes) -> None:
        self._requests.put(request)

    def close(self) -> None:
        self._channel.close()
        self._requests.put(None)


class DirectStream(Stream):
    """Through the layer under grpcio's public API, on the caller's own thread.

    A round trip costs about half as much, and a reply is on the wire when `send` returns, whatever the
    bot does next. That layer is private to grpcio: wherever it turns out to have changed, this stream
    ends as a lost one does, and from then on `open_stream` uses a ThreadedStream.
    """

    works: ClassVar[bool] = True

    def __init__(self, endpoint: Endpoint, first: bytes) -> None:
        core = import_module("grpc._cython.cygrpc")
        self._send_message, self._receive_message = core.SendMessageOperation, core.ReceiveMessageOperation
        opening = (
            ((core.SendInitialMetadataOperation(endpoint.metadata, 0), self._send_message(first, 0)), "sent"),
            ((core.ReceiveInitialMetadataOperation(0),), "opened"),
            ((core.ReceiveStatusOnClientOperation(0),), "ended"),
        )
        self._channel = open_channel(endpoint)
        self._call = self._channel._channel.segregated_call(  # type: ignore[attr-defined]
            core.PropagationConstants.GRPC_PROPAGATE_DEFAULTS, _PLAY.encode(), None, None, None, None, opening
        )
        self._due = {tag for _, tag in opening}
        self._done: dict[str, Any] = {}
        self._polling = False
        # Entered directly: Ctrl-C can strike inside a Condition's `with`, and leave its lock held.
        self._lock = threading.Lock()
        self._changed = threading.Condition(self._lock)
        self._sending = threading.Lock()

    def __iter__(self) -> Iterator[PlayResponse]:
        try:
            while self._start(self._receive_message(0), "received"):
                received = self._finish("received")
                if received is None or received.message() is None:
                    break
                yield PlayResponse.FromString(received.message())
            if status := self._finish("ended"):
                self.code, self.details = _CODES.get(status.code(), grpc.StatusCode.UNKNOWN), status.details()
        except _SIGNS_OF_CHANGE:
            self._give_up()

    def send(self, request: bytes) -> None:
        try:
            with self._sending:
                if "sent" in self._due:
                    self._finish("sent")
                if self._start(self._send_message(request, 0), "sent"):
                    self._finish("sent")
        except _SIGNS_OF_CHANGE:
            self._give_up()

    def close(self) -> None:
        self._channel.close()
        # The call is freed only once each of its operations has been seen to end. A thread that is polling
        # will come here itself, unless Ctrl-C cut it short, and then waiting for it would never end.
        for tag in ("sent", "opened", "received", "ended"):
            if self.works and not self._polling:
                with contextlib.suppress(*_SIGNS_OF_CHANGE):
                    self._finish(tag)

    def _give_up(self) -> None:
        DirectStream.works = False
        self.details = "this grpcio needs its slower interface"
        self._channel.close()

    def _start(self, operation: Any, tag: str) -> bool:
        with self._lock:
            started: bool = bool(self._due) and self._call.operate((operation,), tag)
            if started:
                self._due.add(tag)
            return started

    def _finish(self, tag: str) -> Any:
        """Wait for an operation, and return it. One thread polls the call, for itself and for any others."""
        while True:
            with self._lock:
                while self._polling and tag in self._due:
                    self._changed.wait()
                if tag not in self._due:
                    return self._done.pop(tag, None)
                self._polling = True
            event = None
            try:
                event = self._call.next_event()
            finally:
                with self._lock:
                    self._polling = False
                    self._changed.notify_all()
                    if event is None:
                        # Ctrl-C makes grpcio free the call, which must never be polled again.
                        self._due.clear()
                    else:
                        self._due.discard(event.tag)
                        self._done[event.tag] = event.batch_operations[0]
