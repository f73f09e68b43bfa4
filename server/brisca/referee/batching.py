"""How many turns a connection may have open at once, which is its *width*.

The referee sends a quick bot many turns in one message. If the bot then falls behind, that was the referee's
choice, so the bot gets no fault, and is *pinned* to its own `parallel_turns`.
"""

from dataclasses import dataclass

_LONGEST_BATCH = 0.1
_SHARE_OF_FREE_TIME = 0.1
_QUICK_TURN = 0.0015
_SLOW_TURN = 4 * _QUICK_TURN
_ROUND_TRIP = 0.001
"""What a message may take apart from the bot's own work on it."""
_SLOW_ROUND_TRIP = 0.005
"""The same on a busy or slow machine, where a quick bot needs batches most."""
_QUICK_WIDTH = 16
_NEWEST_WEIGHT = 0.25


@dataclass
class Pace:
    """What is known of a bot's speed. All its processes and connections share it."""

    pinned: bool = False
    """It fell behind in a batch, and gets no more of them."""
    quick: bool = False
    """It has reached a width at which batches pay."""
    slow: bool = False
    """It has shown that it will not reach that. A newcomer is neither quick nor slow."""
    parallel_turns: int = 1
    turn_seconds: float = 0.0
    """A running mean, for a launched bot."""
    start_seconds: float = 0.0
    """From its latest launch to its Hello."""


class Width:
    def __init__(self, pace: Pace, parallel_turns: int, matches_at_once: int, launched: bool) -> None:
        self._pace = pace
        self._least = self._turns = pace.parallel_turns = parallel_turns
        self._most = matches_at_once
        self._launched = launched
        self._was_slow: bool | None = None
        self._was_full = False
        self._batch: tuple[int, int, float, float] | None = None
        """The one that is being timed: the arguments of `sent`."""
        pace.slow = pace.slow or matches_at_once < _QUICK_WIDTH * parallel_turns

    @property
    def turns(self) -> int:
        return self._least if self._pace.pinned else self._turns

    def pin(self) -> None:
        self._pace.pinned, self._pace.quick, self._pace.slow = True, False, True

    def first_time_full(self) -> bool:
        was_full, self._was_full = self._was_full, self._was_full or self.turns == self._most
        return self._was_full and not was_full

    def sent(self, last_id: int, turns: int, when: float, free_time: float) -> None:
        """Time these open turns, unless others are being timed or they could teach nothing."""
        if self._batch is None and (turns > self._least or self._turns < self._most or self._pace.slow):
            self._batch = (last_id, turns, when, free_time)

    def stop_timing(self) -> None:
        self._batch = None

    def answered(self, oldest_open_id: float, now: float) -> bool:
        """Learn from the timed batch if all of it is answered, and say whether the width grew."""
        if self._batch is None or oldest_open_id <= self._batch[0]:
            return False
        (_, answers, began, free_time), self._batch = self._batch, None
        seconds = max(now - began, 0.0)
        each = max(seconds - _ROUND_TRIP, 0.0) / answers if self._launched else 0.0
        self._pace.turn_seconds += (each - self._pace.turn_seconds) * _NEWEST_WEIGHT
        if self._pace.pinned:
            return False
        budget = min(free_time * _SHARE_OF_FREE_TIME, _LONGEST_BATCH)
        # A batch smaller than the width is judged by what a full one would take.
        full_batch = seconds * max(self._turns / max(answers, self._least), 1)
        # A launched bot that is not this quick gains nothing from batches, and takes its opponent's core.
        slow, was_slow = each > _SLOW_TURN, self._was_slow
        self._was_slow = slow
        # Two batches must agree: one may have been held up by a start-up, or had only a forced move.
        if slow == was_slow and not self._pace.quick and self._most >= _QUICK_WIDTH * self._least:
            self._pace.slow = slow
        # Only a wider batch tells a slow message from a slow bot, so a full one may have been the former.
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
