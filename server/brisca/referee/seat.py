"""One seat of a live match, and its clock."""

from math import inf
from typing import TYPE_CHECKING

from brisca.v1 import match_pb2, referee_pb2
from brisca.wire.encoder import encode_clock

if TYPE_CHECKING:
    from brisca.referee.connection import Connection
    from brisca.referee.live_match import LiveMatch


class Seat:
    """Times are in seconds, and moments are on the clock of the seat's connection."""

    __slots__ = (
        "addressed",
        "bank",
        "connection",
        "faults",
        "free",
        "full_clock",
        "lag",
        "match",
        "number",
        "sent",
        "shown",
        "spent",
        "stalled",
        "started",
        "turn",
    )

    def __init__(self, match: "LiveMatch", number: int, connection: "Connection") -> None:
        settings = match.settings
        self.match = match
        self.number = number
        self.connection = connection
        self.addressed = referee_pb2.Notice(
            match_id=match.scheduled.match_id, seat=number
        ).SerializeToString()
        """The start of each of its notices."""
        self.faults = 0
        self.free = settings.move if settings.move is not None and connection.bot.timed else inf
        self.bank = settings.bank
        self.lag = 0.0 if connection.bot.supervisor else settings.lag
        self.full_clock = self.encoded_clock(0)
        self.turn = b""
        """The turn that is due, encoded."""
        self.shown = False
        """Whether any turn of this match has been sent to the bot."""
        self.sent = 0.0
        """When the bot first saw the turn, on whatever stream. 0 until then."""
        self.started: float | None = None
        """When its clock began to run. None while the turn is queued behind others."""
        self.spent = 0.0
        """What the turn had used when it was taken back from a stream that ended."""
        self.stalled = 0.0
        """The connection's total of uncharged time when the clock began to run."""

    @property
    def deadline(self) -> float:
        return inf if self.started is None else self.started + self.lag + self.free + self.bank

    def used(self, now: float) -> float:
        """The time that counts against this turn."""
        return 0.0 if self.started is None else max(now - self.started - self.lag, 0.0)

    def charge(self, seconds: float) -> None:
        if seconds > self.free:
            self.bank = max(self.bank - (seconds - self.free), 0.0)
            self.full_clock = self.encoded_clock(0)

    def clock(self) -> match_pb2.Clock | None:
        if self.free == inf:
            return None
        return match_pb2.Clock(move_ms=round(self.free * 1000), bank_ms=round(self.bank * 1000))

    def encoded_clock(self, spent: float) -> bytes:
        if self.free == inf:
            return b""
        free = self.free - max(spent - self.lag, 0.0)
        return encode_clock(round(max(free, 0) * 1000), round(max(self.bank + min(free, 0), 0) * 1000))
