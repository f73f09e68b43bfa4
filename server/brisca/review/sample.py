"""Chooses which of a bot's matches to review, when there are too many."""

import hashlib
from typing import Generic, TypeVar

Item = TypeVar("Item")

MOST_ROUNDS = 4000


class DealSample(Generic[Item]):
    """A sample of whole deals, up to a number of rounds.

    It takes the deals whose ids have the lowest hashes, so it is the same each time and does not depend on
    results.
    """

    def __init__(self, most_rounds: int = MOST_ROUNDS) -> None:
        self.matches = 0
        """How many matches have been offered to the sample."""
        self._most = most_rounds
        self._deals: dict[bytes, list[tuple[int, Item]]] = {}
        self._rounds = 0
        self._last: bytes | None = None

    def wants(self, deal_id: str) -> bool:
        """Count a match, and say whether its deal could be in the sample. Call this once for each match."""
        self.matches += 1
        return self._last is None or _place(deal_id) <= self._last

    def add(self, deal_id: str, rounds: int, item: Item) -> None:
        self._deals.setdefault(_place(deal_id), []).append((rounds, item))
        self._rounds += rounds
        if self._rounds > 2 * self._most:
            self._prune()

    def has(self, deal_id: str) -> bool:
        """Whether the deal is in the sample. Ask this after `items`."""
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
