"""The limits on what one client may ask of the referee. docs/protocol.md states each of them."""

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
"""The limit on running matches, which is divided evenly among all the bots' connections.

It bounds the referee's memory.
"""
NOTE_BYTES = 200
ERROR_BYTES = 2000
VERSION_BYTES = 200

WASTE_A_SECOND = 1000
WASTE_AT_ONCE = 5000
WASTE_FOR_A_STREAM = 20
WASTE_BYTES = 4096


class Allowance:
    """A rate limit on a bot's useless traffic, such as new streams and replies that answer no turn.

    Valid replies are not counted, because a bot cannot send more of them than it was sent turns.
    """

    def __init__(self, monotonic: Callable[[], float]) -> None:
        self._monotonic = monotonic
        self._left = float(WASTE_AT_ONCE)
        self._counted = monotonic()

    def spend(self, amount: int) -> bool:
        """Take `amount` from the budget, which refills over time, and return whether there was enough."""
        now = self._monotonic()
        left = min(self._left + (now - self._counted) * WASTE_A_SECOND, WASTE_AT_ONCE) - amount
        self._left, self._counted = max(left, 0), now
        return left >= 0
