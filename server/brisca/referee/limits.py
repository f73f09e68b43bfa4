"""What one peer may ask of the referee. docs/protocol.md states each of these."""

from collections.abc import Callable

REQUEST_BYTES = 2**20
REPLIES_IN_A_REQUEST = 4096
QUEUED_OUTPUT_BYTES = 8 * 2**20
HELLO_SECONDS = 10.0
STREAMS_FOR_A_BOT = 128
TCP_CONNECTIONS = 8192
IDLE_TCP_SECONDS = 15
MATCHES_AT_ONCE = 1024
SEATED_MATCHES = 8192
"""Shared evenly by all connections. It bounds the referee's memory."""
NOTE_BYTES = 200
ERROR_BYTES = 2000
VERSION_BYTES = 200

WASTE_A_SECOND = 1000
WASTE_AT_ONCE = 5000
WASTE_FOR_A_STREAM = 20
WASTE_BYTES = 4096


class Allowance:
    """A bot's budget for traffic that moves no match on. Valid replies need none: turns bound them."""

    def __init__(self, monotonic: Callable[[], float]) -> None:
        self._monotonic = monotonic
        self._left = float(WASTE_AT_ONCE)
        self._counted = monotonic()

    def spend(self, amount: int) -> bool:
        now = self._monotonic()
        left = min(self._left + (now - self._counted) * WASTE_A_SECOND, WASTE_AT_ONCE) - amount
        self._left, self._counted = max(left, 0), now
        return left >= 0
