"""Sums up the matches that count, which are those that are not superseded and have no disqualified bot."""

import hashlib
from collections.abc import Iterator
from typing import Any

from brisca.match.ids import MatchId
from brisca.records.packing import Result
from brisca.records.store import RESULT_COLUMNS, SCHEDULE_ORDER, Store

_ALIKE = "bot0, bot1, ending, winning_side, leg"


def counted_matches(store: Store, tournament: int, deals: range | None = None) -> int:
    """Return how many of the tournament's matches count. `deals` limits this to the deals of one stage."""
    within = "" if deals is None else f"AND deal >= {deals.start:d} AND deal < {deals.stop:d}"
    [(number,)] = store.query(f"SELECT count(*) FROM matches WHERE {_counts(tournament)} {within}")
    return int(number)


def fingerprint(store: Store, tournament: int) -> str:
    rows = store.query(f"SELECT digest FROM matches WHERE {_counts(tournament)} ORDER BY {SCHEDULE_ORDER}")
    hashed = hashlib.sha256()
    for (digest,) in rows:
        hashed.update(digest)
    return hashed.hexdigest()


def results_among(store: Store, tournament: int, rows: range) -> Iterator[Result]:
    return map(Result._make, store.query(f"SELECT {RESULT_COLUMNS} {_among(tournament, rows)}"))


def luck_among(store: Store, tournament: int, rows: range) -> Iterator[tuple[MatchId, float]]:
    """Yield the id of each match that counts among the row ids `rows`, with the luck of its side 0.

    Luck is stored only in a duel that corrects for it.
    """
    luck = "(SELECT side0 FROM luck WHERE match = id)"
    for *match_id, side0 in store.query(
        f"SELECT tournament, {SCHEDULE_ORDER}, {luck} {_among(tournament, rows)}"
    ):
        yield MatchId(*match_id), side0


def groups_among(
    store: Store, tournament: int, rows: range, deals: range | None, bot: int | None = None
) -> Iterator[Any]:
    """Return the totals of the matches with row ids in `rows`, grouped by bots, ending, winner and leg.

    Each row has those five columns, the number of matches, their moves, their deal numbers joined by commas,
    and the columns of `_side` for each side. With `bot`, the matches are all those of that entrant, even if a
    bot in them is disqualified.
    """
    sums = f"count(*), sum(moves), group_concat(deal), {_side(0)}, {_side(1)}"
    within = f"AND deal >= {deals.start} AND deal < {deals.stop}" if deals else ""
    return store.query(f"SELECT {_ALIKE}, {sums} {_among(tournament, rows, bot)} {within} GROUP BY {_ALIKE}")


def _side(side: int) -> str:
    """Return the SQL columns that sum up one side's rounds, points, faults and thinking times.

    Blobs are joined as hex, because an older SQLite would stop at a zero byte.
    """
    return (
        f"sum(rounds{side}), sum(rounds{1 - side}), sum(points{side}), sum(points{1 - side}), "
        f"group_concat(hex(faults{side}), ''), group_concat(hex(timing{side}), ''), max(most_us{side})"
    )


def _among(tournament: int, rows: range, bot: int | None = None) -> str:
    which = _counts(tournament)
    if bot is not None:
        which = f"tournament = {tournament:d} AND superseded = 0 AND {bot:d} IN (first, second)"
    # The index is not used, because it would visit all the tournament's rows, jumping about the file.
    return f"FROM matches NOT INDEXED WHERE id >= {rows.start} AND id < {rows.stop} AND {which}"


def _counts(tournament: int) -> str:
    left_out = f"SELECT number FROM entrants WHERE tournament = {tournament:d} AND disqualified IS NOT NULL"
    both_in = f"first NOT IN ({left_out}) AND second NOT IN ({left_out})"
    return f"tournament = {tournament:d} AND superseded = 0 AND {both_in}"
