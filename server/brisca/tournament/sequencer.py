"""A duel's pairs, taken in the schedule's order."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from brisca.match.outcomes import CONTESTED
from brisca.records.packing import PackedMatch, Result
from brisca.results.duel import Duel, pair_number


class Sequencer:
    """Holds each pair back until all before it are in, and lets none past the verdict through.

    So neither quick matches nor the order in which they happen to end can bias the test.
    """

    def __init__(self, duel: Duel, matches: int, stored: Iterable[Result]) -> None:
        self.duel = duel
        self._matches = matches
        self._held: dict[int, list[PackedMatch]] = {}
        self._stored: dict[int, list[Result]] = {}
        self._next = 1
        self._benched = False
        for number, pair in groupby(stored, pair_number):
            self._stored[number] = list(pair)
            self.admit([])

    @property
    def stopped(self) -> Literal["decided", "benched"] | None:
        """Why a sequential test takes no more pairs."""
        return "benched" if self._benched else None if self.duel.by_score == "undecided" else "decided"

    def admit(self, matches: Iterable[PackedMatch], *, side_benched: bool = False) -> list[PackedMatch]:
        """Those that may be stored now. With a side benched, a test stops where only walkovers are left."""
        for match in matches:
            if match.luck is not None:
                self.duel.luck[match.result.match_id] = match.luck
            self._held.setdefault(pair_number(match.result), []).append(match)
        admitted: list[PackedMatch] = []
        while True:
            size = min(2, self._matches - 2 * (self._next - 1))
            held, stored = self._held.get(self._next, []), self._stored.get(self._next, [])
            if not 0 < size <= len(held) + len(stored) or self.stopped:
                return admitted
            if side_benched and self.duel.test and not stored and not self._holds_a_contest():
                self._benched = True
                return admitted
            self.duel.add([*stored, *(match.result for match in held)])
            admitted += self._held.pop(self._next, [])
            self._stored.pop(self._next, None)
            self._next += 1

    def _holds_a_contest(self) -> bool:
        return any(match.result.ending in CONTESTED for pair in self._held.values() for match in pair)
