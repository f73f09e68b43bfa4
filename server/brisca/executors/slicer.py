"""Cuts the schedule into slices: long enough to be worth their bots' start-up, and short toward the end."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from brisca.executors.timings import Timings
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Pairing, extend_runs

MOST_MATCHES = 2000

_LEAST_SECONDS, _MOST_SECONDS = 10, 120
_START_UPS_IN_A_SLICE = 100
_START_UPS_IN_A_LAST_SLICE = 4
_OVERRUN = 4
_LOOKAHEAD = 32
_MARGIN = 0.25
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
        timings: Timings,
        now: Callable[[], float] = time.monotonic,
        *,
        least: float = _LEAST_SECONDS,
    ) -> None:
        """`least` is the shortest that a usual slice is meant to take."""
        self._least = least
        self.walkovers: list[Pairing] = []
        """What could not be played, since a bot is benched."""
        self._unread = pairings
        self._next: deque[Pairing] = deque()
        self._untimed: deque[Pairing] = deque()
        """The rest of each pairing that has had a first deal sent to learn its speed."""
        self._left = matches
        self._bench = bench
        self._timings = timings
        self._now = now
        self._out: dict[Pairing, float] = {}
        """When each slice was cut."""

    def take(self, cpus: float, *, to_wait: bool = False, lane: int = 0) -> Slice | None:
        """The next slice for a cluster of `cpus`, if any is left. It is out until it is given back.

        None is cut `to_wait` for a CPU at the start or the end, when a later cut would be a better one. Of
        deals that are newly cut, it has `lane`, and the next slice has the other.
        """
        while pairing := self._pick(to_wait=to_wait):
            if any(entrant in self._bench for entrant in pairing.sides):
                self._left -= pairing.matches
                self.walkovers.append(pairing)
                continue
            each = self._timings.match(pairing)
            size, may_wait = self._size(pairing, each, cpus) if each else (1, False)
            if to_wait and not may_wait:
                self._next.appendleft(pairing)
                return None
            part = pairing if size >= pairing.matches else self._cut(pairing, size, lane, timed=bool(each))
            self._left -= part.matches
            self._out[part] = self._now()
            return Slice(part, _OVERRUN * self._aim(part) if _deals(part) > 1 else None)
        return None

    def keep_only_begun(self) -> None:
        """Drop all that is left, but for the legs of duplicate deals whose other legs have been sent."""
        self._unread = iter(())
        self._untimed.clear()
        self._next = deque(pairing for pairing in self._next if len(pairing.lanes) == 1)
        self.walkovers = [pairing for pairing in self.walkovers if len(pairing.lanes) == 1]

    def _cut(self, pairing: Pairing, size: int, lane: int, *, timed: bool) -> Pairing:
        """Each lane needs processes of its own, so a slice of one lane starts half as many."""
        part, rest = pairing.split(size)
        if rest.deals:
            (self._next.appendleft if timed else self._untimed.append)(rest)
        if not part.duplicate or len(part.lanes) == 1:
            return part
        self._next.appendleft(replace(part, lanes=(1 - lane,)))
        return replace(part, lanes=(lane,))

    def _pick(self, *, to_wait: bool) -> Pairing | None:
        """While a pairing is being timed, others go first, so that all the bots are soon known."""
        if self._next:
            return self._next.popleft()
        if timed := next(filter(self._timings.match, itertools.islice(self._untimed, _LOOKAHEAD)), None):
            self._untimed.remove(timed)
            return timed
        if unread := next(self._unread, None):
            return unread
        return self._untimed.popleft() if self._untimed and not to_wait else None

    def give_back(self, part: Pairing, done: Collection[int] = ()) -> None:
        """A slice is out no more. Its deals other than `done` are still to play."""
        del self._out[part]
        runs: list[range] = []
        for deal in (deal for deals in part.deals for deal in deals if deal not in done):
            extend_runs(runs, deal)
        if runs:
            self._next.appendleft(replace(part, deals=tuple(runs)))
            self._left += self._next[0].matches

    def _size(self, pairing: Pairing, each: float, cpus: float) -> tuple[int, bool]:
        """How many of its matches to cut, and whether they have the time to wait behind another slice."""
        usual = int(min(self._aim(pairing) / each, MOST_MATCHES))
        if usual <= 1:
            return 1, True
        share, deals = self._share(pairing, each, cpus, 3 * usual), _deals(pairing)
        if (safe := (1 - _MARGIN) * share) < usual:
            if fitting := [whole for whole in (pairing.matches, deals) if whole <= min(share, usual)]:
                return fitting[0], False
            return max(round(safe), 1), False
        # Equal parts, so that the pairing does not end with a crumb.
        size = usual if pairing.matches <= usual else math.ceil(deals / math.ceil(deals / usual))
        return size, safe >= 2 * usual

    def _share(self, pairing: Pairing, each: float, cpus: float, plenty: int) -> float:
        """How many matches a slice that starts now has time for, if all the CPUs are to finish together."""
        at_once = max(cpus / max(1, *(entrant.spec.cpus for entrant in pairing.sides)), 1)
        if self._left / at_once >= plenty:
            return plenty
        now = self._now()
        out = sum(max(cut + self._timings.whole(part) - now, 0) for part, cut in self._out.items())
        least = max(_START_UPS_IN_A_LAST_SLICE * self._timings.start_up(pairing), self._least / 8)
        return max((self._left * each + out) / at_once, least) / each

    def _aim(self, pairing: Pairing) -> float:
        start_up = self._timings.start_up(pairing)
        return max(min(_START_UPS_IN_A_SLICE * start_up, _MOST_SECONDS), self._least, start_up)


def _deals(pairing: Pairing) -> int:
    return sum(map(len, pairing.deals))
