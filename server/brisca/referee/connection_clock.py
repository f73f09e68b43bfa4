"""The clock by which the turns of one connection are timed."""

from math import inf

from brisca.cpu_time import MOST_WAIT, CoreWait
from brisca.referee.clock import RefereeClock

_QUICK_MESSAGE, _QUICK_ANSWER = 0.0015, 0.0005
_LONGEST_UNWATCHED = 0.02


class ConnectionClock:
    """A clock that shows referee time, plus the stalls that the bot caused, less its waits for a CPU core.

    Measuring those waits costs more than a quick bot's whole move. So the measuring starts with the turn only
    for a bot whose last answer was slow. For other bots it starts once the answer is later than a quick bot's
    would be.
    """

    def __init__(self, referee: RefereeClock) -> None:
        self._referee = referee
        self._core_wait: CoreWait | None = None
        self._offset = 0.0
        self._slow = True
        self._asked: float | None = None
        """The referee time since which an answer has been awaited."""
        self._measured_from: float | None = None
        self._credit = self._most_credit = 0.0

    def now(self) -> float:
        return self._referee.now() + self._offset

    def to_referee_time(self, moment: float) -> float:
        return moment - self._offset

    def uncharged(self) -> float:
        """Return the total real seconds that this clock has left out so far."""
        return self._referee.stalled() - self._offset

    def charge(self, seconds: float) -> None:
        """Move the clock forward by a stall of the referee that this bot's message caused."""
        self._offset += seconds

    def follow(self, core_wait: CoreWait | None) -> None:
        """Measure a process's waits for a core with `core_wait` from now on. It is None for a remote bot."""
        self._core_wait = core_wait

    @property
    def watches(self) -> bool:
        """Whether the bot's waits for a core can be measured and the measuring has not started yet."""
        return self._core_wait is not None and self._measured_from is None

    def watch(self, allowed: float) -> float:
        """Start measuring the bot's waits for a core, if the bot is slow or its answer is taking long.

        `allowed` is the time limit of the turn. The result is the time at which to call again if no answer
        has come, or infinity if the measuring has started.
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
        """Put the clock back by as much as the bot may have waited for a core, before declaring a timeout.

        If a reply then arrives, `credit_at_reply` replaces this estimate with the exact figure.
        """
        self._update_credit(answered=False)

    def credit_at_reply(self, answers: int) -> float:
        """Put the clock back by the time that the bot waited for a core, and return the change."""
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
