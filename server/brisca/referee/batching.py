"""Decides how many turns a connection may have open at once, which is called its *width*.

The referee sends a quick bot many turns in one message. If the bot then falls behind, that was the referee's
choice, so the bot gets no fault. It is *pinned* to its own `parallel_turns` for a while, and the time by
which it was late is taken from a small allowance. A bot that has used up its allowance stays pinned.
"""

from dataclasses import dataclass
from math import inf

ALLOWANCE = 30.0
"""The seconds of late batches, and of a launched bot's lost streams, that are forgiven in one tournament."""
_LEAST_CHARGE = 1.0
_FIRST_WAIT, _MOST_DOUBLINGS = 2.0, 10
"""The seconds for which a first late batch pins a bot, and how often later ones may double that time."""
_LONGEST_BATCH = 0.1
_SHARE_OF_FREE_TIME = 0.1
_QUICK_TURN = 0.0015
_SLOW_TURN = 4 * _QUICK_TURN
_ROUND_TRIP = 0.001
"""The seconds that a message's round trip may take, apart from the bot's own work on it."""
_SLOW_ROUND_TRIP = 0.005
"""The seconds that a round trip may take on a busy or slow machine, where batches help most."""
_QUICK_WIDTH = 16


@dataclass
class Pace:
    """The record of a bot's speed and late batches, shared by all its connections to one referee."""

    quick: bool = False
    """Whether the bot answers enough turns at once for batches to be worthwhile."""
    parallel_turns: int = 1
    forgiven: float = 0.0
    """The seconds of lateness that the bot has been forgiven, which count against `ALLOWANCE`."""
    reported: float = 0.0
    """The part of `forgiven` that a job has already reported to the queue."""
    late_batches: int = 0
    pinned_until: float = -inf

    def is_pinned(self, now: float) -> bool:
        return now < self.pinned_until or self.forgiven >= ALLOWANCE

    def pardon(self) -> None:
        """Forget the bot's late batches, because the tournament in which they happened is over."""
        self.forgiven, self.reported, self.late_batches, self.pinned_until = 0.0, 0.0, 0, -inf

    def take_total(self, total: float) -> None:
        """Set the bot's forgiven seconds to the queue's `total`, plus the seconds not yet reported."""
        self.forgiven, self.reported = total + self.forgiven - self.reported, total

    def take_unreported(self) -> float:
        """Return the seconds forgiven since any job last reported, and mark them as reported."""
        unreported, self.reported = self.forgiven - self.reported, self.forgiven
        return unreported

    def forgive_absence(self, seconds: float) -> None:
        """Charge the allowance for the seconds in which a launched bot had no stream.

        The bot could think during that time with no clock running.
        """
        self.forgiven += max(seconds, _LEAST_CHARGE)


class Width:
    """The number of turns that one connection may have open at once.

    The number doubles while the bot answers its batches quickly, and drops when a batch is slow.
    """

    def __init__(self, pace: Pace, parallel_turns: int, matches_at_once: int, launched: bool) -> None:
        self._pace = pace
        self._least = self._turns = pace.parallel_turns = parallel_turns
        self._most = matches_at_once
        self._launched = launched
        self._was_full = False
        self._late_batches = pace.late_batches
        """The bot's count of late batches when `_turns` was set. If the count grows, the width is lost."""
        self._batch: tuple[int, int, float, float] | None = None
        """The batch that is being timed, as the arguments of `sent`."""
        self._charged_until: float | None = None
        """While a batch is late, the time up to which its lateness has been taken from the allowance."""

    @property
    def turns(self) -> int:
        earned = self._late_batches == self._pace.late_batches and self._pace.forgiven < ALLOWANCE
        return self._turns if earned else self._least

    def deadline(self, due: float) -> float:
        """Return the time at which a batch whose free time ends at `due` will use up the bot's allowance."""
        return (self._charged_until or due) + max(ALLOWANCE - self._pace.forgiven, 0)

    def fall_behind(self, due: float, now: float) -> bool:
        """Charge the allowance for a late batch whose free time ended at `due`.

        The result is True the first time that this is called for the batch.
        """
        pace, is_news = self._pace, self._charged_until is None
        if is_news:
            pace.forgiven += max(now - due, _LEAST_CHARGE)
            pace.late_batches, pace.quick = pace.late_batches + 1, False
            self._charged_until = max(now, due + _LEAST_CHARGE)
        self.stay_behind(now)
        return is_news

    def stay_behind(self, now: float) -> None:
        """Charge the allowance for the time since the last charge, if the bot is answering a late batch."""
        if self._charged_until is not None:
            pace = self._pace
            pace.forgiven += max(now - self._charged_until, 0)
            pace.pinned_until = now + _FIRST_WAIT * 2 ** min(pace.late_batches - 1, _MOST_DOUBLINGS)
            self._charged_until = max(now, self._charged_until)

    def catch_up(self) -> None:
        """Stop charging for a late batch, because the bot has no turn of that batch left to answer."""
        self._charged_until = None

    def use_up_allowance(self) -> None:
        """Use up the bot's whole allowance, because a hang or crash in a batch is forgiven only once."""
        self._pace.forgiven, self._pace.quick = max(self._pace.forgiven, ALLOWANCE), False

    def first_time_full(self) -> bool:
        was_full, self._was_full = self._was_full, self._was_full or self.turns == self._most
        return self._was_full and not was_full

    def sent(self, last_id: int, turns: int, when: float, free_time: float) -> None:
        """Start timing a batch, unless another is being timed or this one could not change the width."""
        if self._batch is None and (turns > self._least or self.turns < self._most):
            self._batch = (last_id, turns, when, free_time)

    def stop_timing(self) -> None:
        self._batch = None

    def answered(self, oldest_open_id: float, now: float) -> bool:
        """Adjust the width if the timed batch has been fully answered, and return whether the width grew."""
        if self._batch is None or oldest_open_id <= self._batch[0]:
            return False
        (_, answers, began, free_time), self._batch = self._batch, None
        if self._pace.is_pinned(now):
            return False
        self._turns, self._late_batches = self.turns, self._pace.late_batches
        seconds = max(now - began, 0.0)
        each = max(seconds - _ROUND_TRIP, 0.0) / answers if self._launched else 0.0
        budget = min(free_time * _SHARE_OF_FREE_TIME, _LONGEST_BATCH)
        # A batch smaller than the width is judged by what a full one would take.
        full_batch = seconds * max(self._turns / max(answers, self._least), 1)
        # A launched bot that is not this quick gains nothing from batches, and takes its opponent's core. The
        # delay may also be the message's own, which only a wider batch can show. So a batch that fills the
        # width is allowed the time of a slow message as well.
        quick = each <= _QUICK_TURN or seconds / answers <= _QUICK_TURN + _SLOW_ROUND_TRIP / self._turns
        if full_batch < budget and quick and self._turns < self._most:
            self._resize(min(2 * self._turns, self._most))
            return True
        if (seconds > 2 * budget or each > _SLOW_TURN) and answers > self._least:
            self._resize(max(self._turns // 2, self._least))
        return False

    def _resize(self, turns: int) -> None:
        wide = _QUICK_WIDTH * self._least
        if (turns >= wide) != (self._turns >= wide):
            self._pace.quick = turns >= wide
        self._turns = turns
