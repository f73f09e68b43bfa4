"""Cuts the schedule into slices: long enough to be worth their bots' start-up, and short toward the end."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from brisca.tournament.desk import Bench
from brisca.tournament.schedule import Entry, Leg, Pairing
from brisca.v1 import match_pb2

MOST_MATCHES = 2000

_LEAST_SECONDS, _MOST_SECONDS = 10, 120
_START_UPS_IN_A_SLICE = 50
_START_UPS_IN_A_LAST_SLICE = 2
_OVERRUN = 4
_LOOKAHEAD = 32
_MARGIN = 0.2
"""Toward the end a slice is this much short of the time that is left, in case it runs long."""


class Slice(NamedTuple):
    pairing: Pairing
    seconds: float | None
    """When to hand back the deals that are left, as the bots have turned slow. One deal has no limit."""


class Slicer:
    def __init__(
        self,
        pairings: Iterator[Pairing],
        matches: int,
        bench: Bench,
        starts: Mapping[int, float],
        now: Callable[[], float] = time.monotonic,
    ) -> None:
        """`starts` are the seconds that it takes to start all of a slice's processes of each bot."""
        self.walkovers: list[Pairing] = []
        """What could not be played, since a bot is benched."""
        self._unread = pairings
        self._next: deque[Pairing] = deque()
        self._untimed: deque[Pairing] = deque()
        """The rest of each pairing that has had one deal sent to learn its speed."""
        self._left = matches
        self._bench = bench
        self._starts = starts
        self._now = now
        self._due: dict[Pairing, float] = {}
        """When each slice that is out should end."""
        self._bot_seconds: dict[Entry, float] = {}
        self._pairing_seconds: dict[tuple[Entry, Entry], float] = {}

    def take(self, cpus: float, *, to_wait: bool = False) -> Slice | None:
        """The next slice for a cluster of `cpus`, if any is left. It is out until it is given back.

        None is cut `to_wait` for a CPU at the start or the end, when a later cut would be a better one.
        """
        while pairing := self._pick(to_wait=to_wait):
            if any(entry in self._bench for entry in pairing.sides):
                self._left -= pairing.matches
                self.walkovers.append(pairing)
                continue
            deals = sum(map(len, pairing.deals))
            each = self._seconds_each(pairing)
            size, may_wait = self._size(pairing, deals, each, cpus) if each else (1, False)
            if to_wait and not may_wait:
                self._next.appendleft(pairing)
                return None
            taken, rest = _split(pairing.deals, size)
            if rest:
                (self._next.appendleft if each else self._untimed.append)(replace(pairing, deals=rest))
            part = replace(pairing, deals=taken)
            self._left -= part.matches
            self._due[part] = self._now() + self._start_up(part) + part.matches * (each or 0)
            return Slice(part, _OVERRUN * self._aim(pairing) if size > 1 else None)
        return None

    def _pick(self, *, to_wait: bool) -> Pairing | None:
        """While a pairing is being timed, others go first, so that all the bots are soon known."""
        if self._next:
            return self._next.popleft()
        if timed := next(filter(self._seconds_each, itertools.islice(self._untimed, _LOOKAHEAD)), None):
            self._untimed.remove(timed)
            return timed
        return next(self._unread, None) or (
            self._untimed.popleft() if self._untimed and not to_wait else None
        )

    def give_back(self, part: Pairing, done: Collection[int] = ()) -> None:
        """A slice is out no more. Its deals other than `done` are still to play."""
        del self._due[part]
        runs: list[range] = []
        for deal in (deal for deals in part.deals for deal in deals if deal not in done):
            start = runs.pop().start if runs and runs[-1].stop == deal else deal
            runs.append(range(start, deal + 1))
        if runs:
            self._next.appendleft(replace(part, deals=tuple(runs)))
            self._left += self._next[0].matches

    def learn(self, part: Pairing, legs: Sequence[Leg], seconds: float) -> None:
        """A slice took `seconds` to play `legs`."""
        # Start-up is known only roughly, and may be nearly all that a short slice measured.
        each = max(seconds - self._start_up(part), seconds / 10) / max(len(legs), 1)
        self._pairing_seconds[part.sides] = each
        # A forfeit is quick, and says nothing of how fast either bot will be against the next.
        if legs and all(leg.match.ending == match_pb2.MATCH_ENDING_PLAYED for leg in legs):
            thinking = {entry.number: 1 for entry in part.sides}
            for leg in legs:
                for number, times in zip(leg.bots, leg.match.thinking_us, strict=True):
                    thinking[number] += sum(times)
            for entry in part.sides:
                self._bot_seconds[entry] = each * thinking[entry.number] / sum(thinking.values())

    def _seconds_each(self, pairing: Pairing) -> float | None:
        """For one of its matches, if that is known."""
        if pairing.sides in self._pairing_seconds:
            return self._pairing_seconds[pairing.sides]
        if all(entry in self._bot_seconds for entry in pairing.sides):
            return sum(self._bot_seconds[entry] for entry in pairing.sides)
        return None

    def _size(self, pairing: Pairing, deals: int, each: float, cpus: float) -> tuple[int, bool]:
        """How many of its `deals` to cut, and whether there is time for them to wait behind another slice."""
        legs = pairing.matches // deals
        usual = int(min(self._aim(pairing) / each, MOST_MATCHES) / legs)
        if usual <= 1:
            return 1, True
        most = self._last_seconds(pairing, each, cpus) / each / legs
        if most < usual:
            return min(max(round(most), 1), deals), False
        # Equal parts, so that the pairing does not end with a crumb.
        return math.ceil(deals / math.ceil(deals / usual)), most >= 2 * usual

    def _last_seconds(self, pairing: Pairing, each: float, cpus: float) -> float:
        """How long a slice that starts now may play, if all the CPUs are to finish together."""
        at_once = max(cpus / max(1, *(entry.spec.cpus for entry in pairing.sides)), 1)
        now = self._now()
        work = self._left * each + sum(due - now for due in self._due.values() if due > now)
        share = (1 - _MARGIN) * work / at_once if at_once > 1 else work
        return max(share, _START_UPS_IN_A_LAST_SLICE * self._start_up(pairing))

    def _start_up(self, pairing: Pairing) -> float:
        return sum(self._starts[entry.number] for entry in pairing.sides)

    def _aim(self, pairing: Pairing) -> float:
        start_up = self._start_up(pairing)
        return max(min(_START_UPS_IN_A_SLICE * start_up, _MOST_SECONDS), _LEAST_SECONDS, start_up)


def _split(deals: Sequence[range], size: int) -> tuple[tuple[range, ...], tuple[range, ...]]:
    """
    >>> _split([range(1, 3), range(5, 9)], 3)
    ((range(1, 3), range(5, 6)), (range(6, 9),))
    """
    taken, rest = [], []
    for run in deals:
        taken.append(run[:size])
        rest.append(run[size:])
        size -= len(taken[-1])
    return tuple(filter(None, taken)), tuple(filter(None, rest))
