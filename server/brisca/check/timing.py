"""Collects the bot's thinking times during `brisca check`, and compares them with the time limits."""

import statistics

from brisca.check.findings import Failed, Skipped
from brisca.config.settings import ClockSettings
from brisca.text import count, duration

GRACE = 2.0
"""The seconds after the time limit during which an answer counts as late rather than missing."""
WITHOUT_CLOCK = 120.0
"""The seconds to wait for an answer when the settings have no time limit."""

_MOVES_IN_LONGEST_MATCH = 5 * 20


class Timing:
    """The thinking times of the bot under test, and the clock settings by which they are judged."""

    def __init__(self, clock: ClockSettings, remote: bool) -> None:
        self.move = clock.move
        self.bank = clock.bank
        lag = clock.lag if remote else 0
        self.patience = WITHOUT_CLOCK if self.move is None else self.move + self.bank + lag + GRACE
        self.times: list[float] = []
        self._late = ""

    @property
    def typical(self) -> float:
        return statistics.median(self.times) if self.times else 0

    def note_late(self, seconds: float, bank: float) -> None:
        self.times.append(seconds)
        had = f"{duration(self.move or 0)} free and {duration(bank)} left in the bank"
        self._late = self._late or f"took {duration(seconds)} over a move, with {had}"

    def judge(self) -> str:
        if not self.times:
            raise Skipped("made no move to time")
        times = f"{count(len(self.times), 'move')}: median {duration(self.typical)}"
        times += f", slowest {duration(max(self.times))}"
        if self._late:
            raise Failed(f"{self._late} ({times})")
        if self.move is None:
            return f"{times}; there is no clock"
        times += f"; {duration(self.move)} is free, then a bank of {duration(self.bank)}"
        drain = statistics.fmean(max(0, seconds - self.move) for seconds in self.times)
        if drain * _MOVES_IN_LONGEST_MATCH > self.bank:
            # This is only a warning, because a bot that reads its clock may be spending the bank on purpose.
            times += (
                f"\nAt this pace the bank lasts {count(int(self.bank / drain), 'move')}, "
                f"and a match to three rounds can take {_MOVES_IN_LONGEST_MATCH}."
            )
        return times
