"""Chooses which of a bot's matches to review, when there are too many."""

import hashlib
from typing import Generic, TypeVar

Item = TypeVar("Item")

MOST_ROUNDS = 4000


class DealSample(Generic[Item]):
    """Picks a sample of a bot's matches to review, which has about `most_rounds` rounds at most.

    Matches that share a deal are kept or dropped together. The sample takes the deals whose ids have the
    lowest hashes, so it is the same each time and does not depend on who won.
    """

    def __init__(self, most_rounds: int = MOST_ROUNDS) -> None:
        self.matches = 0
        """The number of matches that have been considered, including those that were left out of the sample.
        """
        self._most = most_rounds
        self._deals: dict[bytes, list[tuple[int, Item]]] = {}
        self._rounds = 0
        self._last: bytes | None = None

    def wants(self, deal_id: str) -> bool:
        """Return whether a match with this deal might be among those chosen for analysis, and so is worth
        loading.

        Only some of a bot's matches are analysed, and they are chosen by a hash of `deal_id`. Call this
        exactly once for each match, because it also adds 1 to `self.matches`, the total number of matches
        seen.
        """
        self.matches += 1
        return self._last is None or _place(deal_id) <= self._last

    def add(self, deal_id: str, rounds: int, item: Item) -> None:
        self._deals.setdefault(_place(deal_id), []).append((rounds, item))
        self._rounds += rounds
        if self._rounds > 2 * self._most:
            self._prune()

    def has(self, deal_id: str) -> bool:
        """Return whether the matches that were played on this deal are among those chosen for analysis.

        Call `items` first, because that makes the final selection.
        """
        return _place(deal_id) in self._deals

    def items(self) -> list[Item]:
        self._prune()
        return [item for deal in self._deals.values() for _, item in deal]

    def _prune(self) -> None:
        offered, self._deals, self._rounds = self._deals, {}, 0
        for place in sorted(offered):
            self._deals[place] = offered[place]
            self._rounds += sum(rounds for rounds, _ in offered[place])
            if self._rounds >= self._most:
                self._last = place
                return


def _place(deal_id: str) -> bytes:
    return hashlib.sha256(deal_id.encode(errors="replace")).digest()
