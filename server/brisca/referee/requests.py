"""Parses the requests that a bot sends, and refuses those that break the protocol."""

from collections.abc import Sequence
from typing import Protocol

from google.protobuf.message import DecodeError

from brisca.referee import limits
from brisca.v1 import referee_pb2


class ServerStream(Protocol):
    """The referee's end of a Play call. Neither method blocks, and neither calls back into its caller."""

    def send(self, data: bytes) -> None: ...

    def close(self, status: str, message: str) -> None:
        """End the stream with a message and the gRPC status code that `status` names."""


class Refusal(Exception):
    """An error that ends a gRPC call with the named status code and a message for the caller."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


def parse_hello(data: bytes) -> referee_pb2.Hello | None:
    """Return the Hello in a stream's first request, or None if the request is empty and is to be ignored."""
    request = _parse(data)
    if request.HasField("hello"):
        return request.hello
    if request.replies:
        raise Refusal("INVALID_ARGUMENT", "the first request must have a Hello")
    return None


def parse_replies(data: bytes) -> Sequence[referee_pb2.Reply]:
    request = _parse(data)
    if request.HasField("hello"):
        raise Refusal("INVALID_ARGUMENT", "a second Hello was sent: it belongs in the first request only")
    if len(request.replies) > limits.REPLIES_IN_A_REQUEST:
        raise Refusal("RESOURCE_EXHAUSTED", f"a request had more than {limits.REPLIES_IN_A_REQUEST} replies")
    return request.replies


def _parse(data: bytes) -> referee_pb2.PlayRequest:
    try:
        return referee_pb2.PlayRequest.FromString(data)
    except DecodeError:
        raise Refusal(
            "INVALID_ARGUMENT", "a request was not a PlayRequest, or had text that is not UTF-8"
        ) from None
