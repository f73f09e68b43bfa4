"""The clock by which the turns of one connection are timed."""

from math import inf

from brisca.cpu_time import MOST_WAIT, CoreWait
from brisca.referee.clock import RefereeClock

_QUICK_MESSAGE, _QUICK_ANSWER = 0.0015, 0.0005
_LONGEST_UNWATCHED = 0.02


class ConnectionClock:
    """The clock that times one bot's turns, adjusted so that the bot is charged only for its own delays.

    It follows the referee's clock, adds any time for which this bot's messages stalled the referee, and
    subtracts the time that the bot's process spent waiting for a CPU core.

    Measuring the waits for a core costs more than a fast bot's whole move. So measuring starts at once only
    if the bot's last answer was slow, and otherwise starts when an answer is taking unusually long.
    """

    def __init__(self, referee: RefereeClock) -> None:
        self._referee = referee
        self._core_wait: CoreWait | None = None
        self._offset = 0.0
        self._slow = True
        self._asked: float | None = None
        """The time on the referee's clock at which it began to wait for the bot's answer, or None."""
        self._measured_from: float | None = None
        self._credit = self._most_credit = 0.0

    def now(self) -> float:
        return self._referee.now() + self._offset

    def to_referee_time(self, moment: float) -> float:
        return moment - self._offset

    def uncharged(self) -> float:
        """Return the total real seconds that have not been counted against the bot on this connection.

        They are the referee's own stalls, and the time that the bot's process spent waiting for a CPU core.
        """
        return self._referee.stalled() - self._offset

    def charge(self, seconds: float) -> None:
        """Count `seconds` against the bot, because handling its message stalled the referee for that long."""
        self._offset += seconds

    def follow(self, core_wait: CoreWait | None) -> None:
        """Set the object that measures how long the bot's process waits for a CPU core.

        `core_wait` is None if that cannot be measured, as for a bot on another machine.
        """
        self._core_wait = core_wait

    @property
    def watches(self) -> bool:
        """Whether the time that the bot's process waits for a CPU core can be measured, but is not being
        measured yet.
        """
        return self._core_wait is not None and self._measured_from is None

    def watch(self, allowed: float) -> float:
        """Start measuring how long the bot's process waits for a CPU core, if the bot is slow or its answer
        is delayed.

        Such waits are not counted as thinking time, but measuring them is too costly to do for every fast
        move. `allowed` is the time limit of the move. The result is the time at which to call again if no
        answer has come, or infinity if the measuring has started.
        """
        now = self._referee.now()
        if self._asked is None:
            self._asked = now
        due = self._asked + min(_LONGEST_UNWATCHED, allowed / 4)
        if not self._slow and now < due:
            return due + self._offset
        if self._core_wait:
            self._core_wait.begin()
        self._measured_from, self._most_credit = now, MOST_WAIT * allowed
        return inf

    def credit_before_timeout(self) -> None:
        """Put the bot's clock back by the most that its process may have waited for a CPU core.

        This is called before declaring a timeout, because such waits are not the bot's fault. If a reply then
        arrives, `credit_at_reply` replaces this estimate with the exact figure.
        """
        self._update_credit(answered=False)

    def credit_at_reply(self, answers: int) -> float:
        """Put the clock back by the time that the bot spent waiting for a CPU core, now that it has replied.

        `answers` is the number of turns that it answered. The result is the seconds by which the clock went
        back.
        """
        if self._asked is None:
            return 0.0
        self._slow = self._referee.now() - self._asked > _QUICK_MESSAGE + answers * _QUICK_ANSWER
        change = self._update_credit(answered=True)
        self.stop_watching()
        return change

    def stop_watching(self) -> None:
        self._asked = self._measured_from = None
        self._credit = 0.0

    def _update_credit(self, *, answered: bool) -> float:
        if self._measured_from is None or self._core_wait is None:
            return 0.0
        waited = self._core_wait.seconds(self._referee.now() - self._measured_from, finished=answered)
        change = min(waited, self._most_credit) - self._credit
        self._credit += change
        self._offset -= change
        return change
