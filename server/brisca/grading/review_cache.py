"""Caches the analysis of each student's moves on disk, because one such review takes seconds to compute."""

import contextlib
import hashlib
import pickle
from pathlib import Path

from brisca.records.folder import write_whole
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.review.summary import Review
from brisca.version import __version__
from brisca.web.reviews import short_review


def cached_review(store: Store, board: Board, number: int) -> Review | None:
    """Return an analysis of how well the bot with this `number` played its moves, from the cache if possible.

    The analysis is computed again only if the bot's matches or the installed release of Brisca have changed.
    """
    digest = hashlib.sha256(__version__.encode())
    for result in find_matches(store, board.tournament.id, bot=number):
        digest.update(result.digest + bytes([board.counts(result.first, result.second)]))
    file, key = Path(store.path.parent, "reviews", f"{number}.pickle"), digest.digest()
    with contextlib.suppress(OSError):
        if (kept := file.read_bytes()).startswith(key):
            review: Review | None = pickle.loads(kept[len(key) :])
            return review
    review = short_review(store, board, number)
    write_whole(file, key + pickle.dumps(review))
    return review
