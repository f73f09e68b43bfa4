"""Passes the results of a comparison of two bots to its statistical test, in scheduled order and two at a
time.
"""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from brisca.match.outcomes import CONTESTED
from brisca.records.packing import PackedMatch, Result
from brisca.results.duel import Duel, pair_number


class Sequencer:
    """Puts the results of a duel (a comparison of two bots) back in scheduled order before they are stored.

    Results are released two matches at a time, and only when all the earlier matches have finished. Otherwise
    quick matches would be counted first, which could bias the statistical test that ends the duel early. Once
    that test has reached a decision, no more results are released.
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
        """Why the duel's statistical test has stopped taking results, or None if it has not stopped.

        "decided" means that the test has reached its decision, and "benched" that a bot was taken out of
        play.
        """
        return "benched" if self._benched else None if self.duel.by_score == "undecided" else "decided"

    def admit(self, matches: Iterable[PackedMatch], *, side_benched: bool = False) -> list[PackedMatch]:
        """Take newly finished matches, and return those that may be stored now because all earlier ones have
        finished.

        `side_benched` says that one of the two bots has been taken out of play. A statistical test that can
        end the comparison early then stops as soon as the only matches left are those lost without being
        played.
        """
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
