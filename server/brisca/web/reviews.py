"""Computes and caches the reviews of bots' play that the pages show.

A review takes seconds, so reviews are computed on a worker thread, one at a time.
"""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable

from brisca.records.folder import Folder
from brisca.records.review_sample import from_store
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.review.summary import Review, review

_ROUNDS = 400
_KEPT = 256
_REST = 20
"""While a tournament runs, the analysis of a bot's moves is cached for this many times as long as it took to
compute.
"""

Reviewer = Callable[[Store, Board, int], Review | None]
"""The type of a function that analyses the moves of the bot with the given number in a tournament."""


def short_review(store: Store, board: Board, number: int) -> Review | None:
    """Analyse a bot's moves for its web page, using fewer of its matches than the `brisca review` command
    does.

    Return None if the bot has not played a match yet.
    """
    sampled = from_store(store, board.names[number], {board.tournament.id: number}, _ROUNDS)
    return review(*sampled) if sampled.replays else None


class Reviews:
    """A cache of reviews, which are analyses of a bot's moves.

    A missing or stale review is computed on request.
    """

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._turn = asyncio.Lock()
        self._kept: OrderedDict[tuple[int, int], tuple[str, float, Review | None]] = OrderedDict()
        """The cached analyses of bots' moves, keyed by (tournament id, bot's number).

        Each value is (a checksum of the standings when the analysis was made, its expiry time, the analysis).
        """

    async def of(self, board: Board, number: int) -> Review | None:
        def make() -> Review | None:
            with self._folder.open() as store:
                return short_review(store, board, number)

        def is_fresh() -> bool:
            version, until, _ = self._kept.get(key, ("", 0, None))
            return version == board.version or (time.monotonic() < until and not board.summary.over)

        key = board.tournament.id, number
        if not is_fresh():
            async with self._turn:
                if not is_fresh():
                    began, made = time.monotonic(), await asyncio.to_thread(make)
                    self._kept.pop(key, None)
                    self._kept[key] = board.version, began + _REST * (time.monotonic() - began), made
                    if len(self._kept) > _KEPT:
                        self._kept.popitem(last=False)
        return self._kept[key][2]
