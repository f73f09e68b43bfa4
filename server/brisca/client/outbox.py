"""Sends several of a bot's replies to the referee in one message, without holding any reply back for long."""

import threading
import time
from collections.abc import Iterable
from queue import SimpleQueue

from brisca.client.stream import Stream

_MOST_REPLIES = 512
"""The most replies that are sent in one message.

The texts in a reply are truncated, so this many replies stay under the referee's limit of 1 MiB for a
message.
"""
_HOLD = 0.004
"""The seconds for which a reply may be held back, so that more replies can be sent with it.

The protocol allows 10 ms. The rest is left for the sending thread to wake and get the interpreter's lock.
"""


class Outbox:
    """Collects a bot's replies when it is asked for many moves at once, to send several in one message.

    The bot's thread may think about the next move for any length of time, so a second thread sends the
    replies that have waited too long.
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
