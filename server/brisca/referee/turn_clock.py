"""The clock's rule: how much time a seat has for a turn, and what each turn takes from its bank."""

from math import inf

from brisca.match.settings import MatchSettings
from brisca.referee.clock import BEAT
from brisca.v1 import match_pb2
from brisca.wire.encoder import encode_clock


def bank_after(seconds: float, free: float, bank: float) -> float:
    """Return the seconds left in the bank after a turn that took `seconds`, of which `free` cost nothing."""
    return max(bank - max(seconds - free, 0.0), 0.0)


class TurnClock:
    """The clock of one seat in a match. Only this class changes the seat's time.

    A turn has `free` seconds, and whatever it takes beyond that comes out of `bank`. The first `lag` seconds
    are not counted at all. Every `now` is a reading of the `ConnectionClock` of the seat's connection.
    """

    def __init__(self, settings: MatchSettings, *, timed: bool, remote: bool) -> None:
        self.free = settings.move if settings.move is not None and timed else inf
        self.bank = settings.bank
        self.lag = settings.lag if remote else 0.0
        self._unspent = self._encoded(0)
        self._first_sent = self._spent = self._uncharged_at_start = 0.0
        self._started: float | None = None

    def reset(self) -> None:
        """Forget the time spent on the current turn, so that it can be sent again with all its time."""
        self._first_sent = self._spent = 0.0

    def send(self, now: float) -> bytes:
        """Note that the turn is being sent, and return the encoded clock to send with it.

        The clock does not start until `run` is called, because the turn may queue behind others.
        """
        self._first_sent, self._started = self._first_sent or now, None
        return self._encoded(self._spent) if self._spent else self._unspent

    def run(self, now: float, uncharged: float) -> float:
        """Start the clock unless it is running, and return the turn's deadline.

        `uncharged` is the total time that the connection's clock has left out so far.
        """
        if self._started is None:
            self._started, self._uncharged_at_start = now - self._spent, uncharged
        return self.deadline

    def pause(self, now: float) -> None:
        """Remember the time spent on an unanswered turn, which still counts when it is sent again."""
        if self._started is not None:
            self._spent = now - self._started

    @property
    def partly_used(self) -> bool:
        return self._spent > 0

    @property
    def allowed(self) -> float:
        """The most seconds that a turn may take, which is the free time plus the bank."""
        return self.free + self.bank

    @property
    def deadline(self) -> float:
        return inf if self._started is None else self._started + self.lag + self.allowed

    @property
    def due(self) -> float:
        """The time at which the turn's free time ends, counted from when the turn was first sent."""
        return self._first_sent + self.lag + self.free

    def was_prompt(self, now: float, share_of_batch: float) -> bool:
        """Return whether a batched turn was answered in its free time, and so costs only its share."""
        return share_of_batch <= self.free and now - self._first_sent <= self.free + self.lag

    def used(self, now: float) -> float:
        """Return the seconds that count against the current turn so far."""
        return 0.0 if self._started is None else max(now - self._started - self.lag, 0.0)

    def queued_too_long(self, now: float) -> bool:
        """Return whether the turn has been out longer than its free time, partly with its clock stopped."""
        return now - self._first_sent > self.free + self.lag and (
            self._started is None or self._started > self._first_sent + BEAT
        )

    def credited(self, uncharged: float) -> float:
        """Return the real seconds of this turn that were not charged to the bot.

        `uncharged` is the total time that the connection's clock has left out so far.
        """
        return 0.0 if self._started is None else uncharged - self._uncharged_at_start

    def charge(self, seconds: float) -> None:
        """End a turn that took `seconds`, and take any time beyond the free time out of the bank."""
        self._first_sent = self._spent = 0.0
        if seconds > self.free:
            self.bank = bank_after(seconds, self.free, self.bank)
            self._unspent = self._encoded(0)

    def message(self) -> match_pb2.Clock | None:
        """Return the free time and bank that the seat had when the turn began, or None if it has no limit."""
        if self.free == inf:
            return None
        return match_pb2.Clock(move_ms=round(self.free * 1000), bank_ms=round(self.bank * 1000))

    def _encoded(self, spent: float) -> bytes:
        if self.free == inf:
            return b""
        free = self.free - max(spent - self.lag, 0.0)
        return encode_clock(round(max(free, 0) * 1000), round(max(self.bank + min(free, 0), 0) * 1000))
