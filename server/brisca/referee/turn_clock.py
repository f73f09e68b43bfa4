"""The time control: each move gets a fixed free time, and any excess comes from a reserve called the bank."""

from math import inf

from brisca.match.settings import MatchSettings
from brisca.referee.clock import BEAT
from brisca.v1 import match_pb2
from brisca.wire.encoder import encode_clock


def bank_after(seconds: float, free: float, bank: float) -> float:
    """Return what is left of a seat's reserve of time, `bank`, after a move that took `seconds`.

    The first `free` seconds of the move do not come out of the reserve. All values are in seconds.
    """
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
        """Note that the bot is being asked for a move, and return the serialised time limits to send with the
        request.

        The clock does not start until `run` is called, because the bot may have earlier requests to answer
        first.
        """
        self._first_sent, self._started = self._first_sent or now, None
        return self._encoded(self._spent) if self._spent else self._unspent

    def run(self, now: float, uncharged: float) -> float:
        """Start timing the current move unless that has begun, and return the time at which the move times
        out.

        `uncharged` is the running total of seconds that were not counted as this bot's thinking time, such as
        pauses of the referee's process. It is saved so that `credited` can work out how many fell in this
        move.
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
        """The most seconds that a move may take: the fixed time for every move, plus the seat's reserve of
        extra time.
        """
        return self.free + self.bank

    @property
    def deadline(self) -> float:
        return inf if self._started is None else self._started + self.lag + self.allowed

    @property
    def due(self) -> float:
        """The time by which the bot must move in order to use only the fixed time for a move, and no extra
        time.

        It is counted from when the move was first requested, even if the bot had earlier requests to answer.
        """
        return self._first_sent + self.lag + self.free

    def was_prompt(self, now: float, share_of_batch: float) -> bool:
        """Return whether a turn that was answered together with others was answered within the time for one
        move.

        `share_of_batch` is this turn's part of the seconds that the bot spent on all of them. If the result
        is True, the turn is charged only that part.
        """
        return share_of_batch <= self.free and now - self._first_sent <= self.free + self.lag

    def used(self, now: float) -> float:
        """Return the seconds that count against the current turn so far."""
        return 0.0 if self._started is None else max(now - self._started - self.lag, 0.0)

    def queued_too_long(self, now: float) -> bool:
        """Return whether this request for a move has waited behind the bot's other requests for too long.

        The limit is the fixed time for one move, without the seat's reserve of extra time. The wait is
        counted from when the request was first sent.
        """
        return now - self._first_sent > self.free + self.lag and (
            self._started is None or self._started > self._first_sent + BEAT
        )

    def credited(self, uncharged: float) -> float:
        """Return the real seconds of this move that were not counted as thinking time, such as pauses of the
        referee.

        `uncharged` is the running total of such seconds on the bot's connection.
        """
        return 0.0 if self._started is None else uncharged - self._uncharged_at_start

    def charge(self, seconds: float) -> None:
        """End a turn that took `seconds`, and take any excess over the time for one move from the seat's
        reserve.
        """
        self._first_sent = self._spent = 0.0
        if seconds > self.free:
            self.bank = bank_after(seconds, self.free, self.bank)
            self._unspent = self._encoded(0)

    def message(self) -> match_pb2.Clock | None:
        """Return the seat's time for one move and its reserve at the start of the turn, as a protobuf
        message.

        The result is None if the seat has no time limit.
        """
        if self.free == inf:
            return None
        return match_pb2.Clock(move_ms=round(self.free * 1000), bank_ms=round(self.bank * 1000))

    def _encoded(self, spent: float) -> bytes:
        if self.free == inf:
            return b""
        free = self.free - max(spent - self.lag, 0.0)
        return encode_clock(round(max(free, 0) * 1000), round(max(self.bank + min(free, 0), 0) * 1000))
