"""The bot's thinking times, against the clock."""

import statistics

from brisca.check.findings import Failed, Skipped
from brisca.config.settings import ClockSettings
from brisca.text import count, duration

GRACE = 2.0
"""Seconds past the clock in which an answer counts as late rather than missing."""
WITHOUT_CLOCK = 120.0
"""Seconds to wait for an answer where the tournament would wait for ever."""

_MOVES_IN_LONGEST_MATCH = 5 * 20


class Timing:
    def __init__(self, clock: ClockSettings, remote: bool) -> None:
        self.move = clock.move
        self.bank = clock.bank
        self._lag = clock.lag if remote else 0
        self.patience = WITHOUT_CLOCK if self.move is None else self.move + self.bank + self._lag + GRACE
        self._times: list[float] = []
        self._late = ""

    @property
    def typical(self) -> float:
        return statistics.median(self._times) if self._times else 0

    def charge(self, seconds: float, bank_ms: int) -> int:
        """Record an answer, and return what is left of the bank."""
        seconds = max(0, seconds - self._lag)
        self._times.append(seconds)
        if self.move is None or seconds <= self.move:
            return bank_ms
        left = bank_ms - round((seconds - self.move) * 1000)
        if left < 0:
            self._late = self._late or (
                f"took {duration(seconds)} over a move, with {duration(self.move)} free and "
                f"{duration(bank_ms / 1000)} left in the bank"
            )
            raise Skipped("ran out of time: see the clock check")
        return left

    def judge(self) -> str:
        if not self._times:
            raise Skipped("made no move to time")
        times = f"{count(len(self._times), 'move')}: median {duration(self.typical)}"
        times += f", slowest {duration(max(self._times))}"
        if self._late:
            raise Failed(f"{self._late} ({times})")
        if self.move is None:
            return f"{times}; there is no clock"
        times += f"; {duration(self.move)} is free, then a bank of {duration(self.bank)}"
        drain = statistics.fmean(max(0, seconds - self.move) for seconds in self._times)
        if drain * _MOVES_IN_LONGEST_MATCH > self.bank:
            # No failure: a bot that reads its clock may be spending the bank on purpose.
            times += (
                f"\nAt this pace the bank lasts {count(int(self.bank / drain), 'move')}, "
                f"and a match to three rounds can take {_MOVES_IN_LONGEST_MATCH}."
            )
        return times
