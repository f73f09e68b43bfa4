"""How many turns a connection may have open."""

from dataclasses import dataclass

_LONGEST_BATCH = 0.1
_SHARE_OF_FREE_TIME = 0.1
_QUICK_TURN = 0.0015
_SLOW_TURN = 4 * _QUICK_TURN
_QUICK_WIDTH = 16


@dataclass
class Pace:
    """What is known of a bot's speed. All its processes and connections share it."""

    pinned: bool = False
    """A bet on its speed was lost, and there will be no other."""
    quick: bool = False
    """It has earned a good width."""
    slow: bool = False
    """It has shown that it will not. A newcomer is neither."""
    parallel_turns: int = 1


class Width:
    def __init__(self, pace: Pace, *, parallel_turns: int, matches_at_once: int, launched: bool) -> None:
        self._pace = pace
        self._least = self._turns = pace.parallel_turns = parallel_turns
        self._most = matches_at_once
        self._launched = launched
        self._was_slow: bool | None = None
        pace.slow = pace.slow or matches_at_once < _QUICK_WIDTH * parallel_turns

    @property
    def turns(self) -> int:
        return self._least if self._pace.pinned else self._turns

    def pin(self) -> None:
        self._pace.pinned, self._pace.quick, self._pace.slow = True, False, True

    def learns_from(self, answers: int) -> bool:
        """Whether a round of this size could change the width, and so is worth timing."""
        return answers > self._least or self._turns < self._most

    def observe(self, answers: int, seconds: float, free_time: float) -> bool:
        """Learn from one whole round of answers, and say whether the width grew."""
        if self._pace.pinned:
            return False
        budget = min(free_time * _SHARE_OF_FREE_TIME, _LONGEST_BATCH)
        # A round smaller than the width is judged by what a full one would take.
        full_round = seconds * max(self._turns / max(answers, self._least), 1)
        # A launched bot that is not this quick gains nothing from batches, and takes its opponent's core.
        each = seconds / answers if self._launched else 0.0
        slow, was_slow = each > _SLOW_TURN, self._was_slow
        self._was_slow = slow
        # Two rounds must agree: one may have been held up by a start-up, or had only a forced move.
        if slow == was_slow and not self._pace.quick and self._most >= _QUICK_WIDTH * self._least:
            self._pace.slow = slow
        if full_round < budget and each <= _QUICK_TURN and self._turns < self._most:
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
