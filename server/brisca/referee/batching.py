"""Decides how many turns a connection may have open at once, which is called its *width*.

The referee sends a quick bot many turns in one message. If the bot then falls behind, that was the referee's
choice, so the bot gets no fault. It is *pinned* to its own `parallel_turns` for a while, and the time by
which it was late is taken from a small allowance. A bot that has used up its allowance stays pinned.
"""

from dataclasses import dataclass
from math import inf

ALLOWANCE = 30.0
"""The total seconds by which a bot may miss its move deadlines without penalty in one tournament.

This applies only when the referee chose to ask the bot for many moves in one message. Time for which a bot
that the referee started is disconnected also counts toward the total.
"""
_LEAST_CHARGE = 1.0
_FIRST_WAIT, _MOST_DOUBLINGS = 2.0, 10
"""Two numbers that set how long a bot is asked for few moves at a time, after it was late with many at once.

The wait is `_FIRST_WAIT` seconds the first time. It doubles each time that the bot is late again, at most
`_MOST_DOUBLINGS` times.
"""
_LONGEST_BATCH = 0.1
_SHARE_OF_FREE_TIME = 0.1
_QUICK_TURN = 0.0015
_SLOW_TURN = 4 * _QUICK_TURN
_ROUND_TRIP = 0.001
"""The seconds that a message's round trip may take, apart from the bot's own work on it."""
_SLOW_ROUND_TRIP = 0.005
"""The seconds that a message to a bot and its reply may spend in transit on a busy or slow machine."""
_QUICK_WIDTH = 16


@dataclass
class Pace:
    """Records how fast a bot is, and how late it has been when it was sent many turns in one message.

    All the bot's connections to one referee share this record.
    """

    quick: bool = False
    """Whether the bot has proved fast enough to be sent large batches of turns in one message."""
    parallel_turns: int = 1
    forgiven: float = 0.0
    """The total seconds by which the bot has missed move deadlines without penalty in its current tournament.

    Late answers go unpenalised when the referee chose to ask for many moves in one message. Once this total
    reaches `ALLOWANCE`, the bot is asked for no more moves at once than it can think about in parallel.
    """
    reported: float = 0.0
    """The part of `forgiven` that this referee has already reported to the scheduler.

    `forgiven` is the total seconds by which the bot has missed move deadlines without being penalised.
    """
    late_batches: int = 0
    pinned_until: float = -inf

    def is_pinned(self, now: float) -> bool:
        return now < self.pinned_until or self.forgiven >= ALLOWANCE

    def pardon(self) -> None:
        """Clear the record of the bot's late answers, because its tournament is over."""
        self.forgiven, self.reported, self.late_batches, self.pinned_until = 0.0, 0.0, 0, -inf

    def take_total(self, total: float) -> None:
        """Update the seconds by which the bot has missed move deadlines without penalty, from the scheduler's
        `total`.

        The bot may play on several workers, and `total` is the sum of what they have all reported. Any
        seconds that this worker has not reported yet are added to it.
        """
        self.forgiven, self.reported = total + self.forgiven - self.reported, total

    def take_unreported(self) -> float:
        """Return the seconds by which the bot has missed move deadlines without penalty since the last call.

        The caller reports them to the scheduler, which keeps the bot's total for the whole tournament.
        """
        unreported, self.reported = self.forgiven - self.reported, self.forgiven
        return unreported

    def forgive_absence(self, seconds: float) -> None:
        """Count the `seconds` for which a bot was disconnected against its limit of unpenalised extra time.

        The move clocks of a bot that the referee started are stopped while it is disconnected, so it could
        think for free. A bot may have `ALLOWANCE` such seconds in a tournament. Each call counts at least
        `_LEAST_CHARGE`.
        """
        self.forgiven += max(seconds, _LEAST_CHARGE)


class Width:
    """Decides how many unanswered turns one connection of a bot may have at once.

    The referee sends these turns together, as a batch. The limit doubles while the bot answers its batches
    quickly, and drops when it answers one slowly.
    """

    def __init__(self, pace: Pace, parallel_turns: int, matches_at_once: int, launched: bool) -> None:
        self._pace = pace
        self._least = self._turns = pace.parallel_turns = parallel_turns
        self._most = matches_at_once
        self._launched = launched
        self._was_full = False
        self._late_batches = pace.late_batches
        """How often the bot had been late with a message of many turns when `_turns` was last set.

        `_turns` is the limit on how many turns the bot is sent at once. If the bot has been late again since
        then, on any connection, that limit falls back to its minimum.
        """
        self._batch: tuple[int, int, float, float] | None = None
        """The group of turns, sent together, whose response time is being measured, or None.

        The tuple has the id of the last turn, the number of turns, the time at which they were sent, and the
        seconds that the clock gives for one move.
        """
        self._charged_until: float | None = None
        """The time up to which the bot's current delay has been counted, or None if it is not late now.

        A bot that is asked for many moves in one message may answer after the deadline without penalty. Such
        delays are added up in `Pace.forgiven`, because their total is limited.
        """

    @property
    def turns(self) -> int:
        earned = self._late_batches == self._pace.late_batches and self._pace.forgiven < ALLOWANCE
        return self._turns if earned else self._least

    def deadline(self, due: float) -> float:
        """Return the time at which a bot that was asked for many moves at once starts to be penalised for
        delay.

        `due` is when it should have answered. Such answers may be late by `ALLOWANCE` seconds in total in a
        tournament, so the result is `due` plus the seconds that the bot has left.
        """
        return (self._charged_until or due) + max(ALLOWANCE - self._pace.forgiven, 0)

    def fall_behind(self, due: float, now: float) -> bool:
        """Record that the bot was asked for many moves at once, and has not answered them all by the time
        `due`.

        The bot is not penalised, but the delay is added to a total that is limited for each tournament, and
        it is asked for fewer moves at once for a while. The result is True the first time that this is called
        for these moves.
        """
        pace, is_news = self._pace, self._charged_until is None
        if is_news:
            pace.forgiven += max(now - due, _LEAST_CHARGE)
            pace.late_batches, pace.quick = pace.late_batches + 1, False
            self._charged_until = max(now, due + _LEAST_CHARGE)
        self.stay_behind(now)
        return is_news

    def stay_behind(self, now: float) -> None:
        """If the bot still owes overdue moves that were requested together, count the further delay up to
        `now`.

        The delay is added to `Pace.forgiven`, the limited total by which a bot may miss deadlines without
        penalty.
        """
        if self._charged_until is not None:
            pace = self._pace
            pace.forgiven += max(now - self._charged_until, 0)
            pace.pinned_until = now + _FIRST_WAIT * 2 ** min(pace.late_batches - 1, _MOST_DOUBLINGS)
            self._charged_until = max(now, self._charged_until)

    def catch_up(self) -> None:
        """Stop counting the time by which the bot is late with its moves, because it has no overdue move
        left.
        """
        self._charged_until = None

    def use_up_allowance(self) -> None:
        """Stop asking the bot for many moves at once in this tournament, and penalise every late move from
        now on.

        This is called when the bot hangs or crashes after it was asked for many moves at once. That goes
        unpenalised only the first time.
        """
        self._pace.forgiven, self._pace.quick = max(self._pace.forgiven, ALLOWANCE), False

    def first_time_full(self) -> bool:
        was_full, self._was_full = self._was_full, self._was_full or self.turns == self._most
        return self._was_full and not was_full

    def sent(self, last_id: int, turns: int, when: float, free_time: float) -> None:
        """Start measuring how long the bot takes to answer a batch of turns that was sent at the time `when`.

        `last_id` is the id of the last turn, `turns` is the number of turns, and `free_time` is the seconds
        that the clock gives for one move. Nothing is done if another batch is being measured, or if the
        result could not change how many turns the bot is sent at once.
        """
        if self._batch is None and (turns > self._least or self.turns < self._most):
            self._batch = (last_id, turns, when, free_time)

    def stop_timing(self) -> None:
        self._batch = None

    def answered(self, oldest_open_id: float, now: float) -> bool:
        """Adjust how many turns the bot is sent at once, if it has now answered all the turns being timed.

        `oldest_open_id` is the id of the oldest unanswered turn, or infinity if there is none. The result is
        True if the limit was raised.
        """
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
