"""Replies as bytes, and the rule that none is held back.

Serialised PlayRequests, joined, are a valid PlayRequest, so each reply is encoded as a request of its own.
"""

import threading
import time
from collections.abc import Iterable
from queue import SimpleQueue

from brisca.client.stream import Stream
from brisca.rules import Action
from brisca.rules.actions import ACTIONS
from brisca.v1.referee_pb2 import PlayRequest, Reply
from brisca.wire.game import action_to_message

_NOTE_BYTES = 200
_ERROR_BYTES = 1000
_MOST_REPLIES = 512
"""In one message. With the two limits above, that is well under the referee's 1 MiB."""
_HOLD = 0.004
"""Of the protocol's 10 ms, this leaves the rest for waking up and for getting the interpreter's lock."""

_ACTION_FIELDS = {action: Reply(action=action_to_message(action)).SerializeToString() for action in ACTIONS}


def encode_action(turn_id: int, action: Action, note: str = "") -> bytes:
    """Raises KeyError for an action that is not well formed."""
    field = _ACTION_FIELDS[action]
    if note:
        reply = Reply(turn_id=turn_id, action=action_to_message(action), note=_cut(note, _NOTE_BYTES))
        return PlayRequest(replies=[reply]).SerializeToString()
    # What follows is the same as the above, in a quarter of the time.
    varint = b""
    while turn_id > 127:
        varint += b"%c" % (turn_id & 127 | 128)
        turn_id >>= 7
    return b"\x12%c\x08%b%c%b" % (2 + len(varint) + len(field), varint, turn_id, field)


def encode_error(turn_id: int, error: str) -> bytes:
    return PlayRequest(replies=[Reply(turn_id=turn_id, error=_cut(error, _ERROR_BYTES))]).SerializeToString()


def _cut(text: str, size: int) -> str:
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")


class Outbox:
    """Gathers the replies to a batch of turns, so that quick ones travel together.

    The thread that makes them may think on the next turn for ever, so another sends what has waited too long.
    """

    def __init__(self) -> None:
        self._replies: list[bytes] = []
        self._stream: Stream | None = None
        self._due = 0.0
        self._gathering = False
        self._wake: SimpleQueue[bool] = SimpleQueue()
        self._sending = threading.Lock()
        threading.Thread(target=self._watch, name="brisca-outbox", daemon=True).start()

    def deliver(self, replies: Iterable[bytes], stream: Stream) -> None:
        self._stream = stream
        self._due = time.monotonic() + _HOLD
        self._gathering = True
        if self._wake.empty():
            self._wake.put(True)
        for reply in replies:
            self._replies.append(reply)
            if time.monotonic() >= self._due:
                self._send()
                self._due = time.monotonic() + _HOLD
        self._gathering = False
        self._send()

    def close(self) -> None:
        self._gathering = False
        self._wake.put(False)

    def _watch(self) -> None:
        while self._wake.get():
            while self._gathering:
                early = self._due - time.monotonic()
                if early <= 0:
                    self._send()
                time.sleep(early if early > 0 else _HOLD)

    def _send(self) -> None:
        with self._sending:
            while self._stream and (replies := self._replies[:_MOST_REPLIES]):
                del self._replies[: len(replies)]
                self._stream.send(b"".join(replies))
