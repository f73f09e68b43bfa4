"""Sums up the stored matches that count toward a tournament's standings.

A match counts unless one of its bots is disqualified or a correction by the organiser has voided it.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

from brisca.match.ids import MatchId
from brisca.records.packing import Result
from brisca.records.store import RESULT_COLUMNS, SCHEDULE_ORDER, Store

_ALIKE = "bot0, bot1, ending, winning_side, leg"


def counted_matches(store: Store, tournament: int, deals: range | None = None) -> int:
    """Return how many of the tournament's matches are not voided and have no disqualified bot.

    If `deals` is given, only the matches with deal numbers in that range are counted.
    """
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
    """Yield each match's id, with how much the cards that were dealt added to side 0's chance of winning.

    Only the tournament's matches with row ids in `rows` are read, leaving out voided matches and those of
    disqualified bots. The figure is stored only in a duel (a comparison of two bots) that corrects for luck.
    """
    luck = "(SELECT side0 FROM luck WHERE match = id)"
    for *match_id, side0 in store.query(
        f"SELECT tournament, {SCHEDULE_ORDER}, {luck} {_among(tournament, rows)}"
    ):
        yield MatchId(*match_id), side0


def groups_among(
    store: Store, tournament: int, rows: range, deals: range | None, bot: int | None = None
) -> Iterator[Any]:
    """Return the totals of the tournament's matches with row ids in `rows`, one row for each group of
    matches.

    A row begins with the five columns that define its group: the entrants on side 0 and side 1, the kind of
    ending, the winning side, and the `leg`, which numbers the matches of one deal. Then come the number of
    matches, their total moves, their deal numbers joined by commas, and each side's totals of rounds, points,
    faults and thinking times.

    `deals` limits the deal numbers. Matches of disqualified bots are left out, unless `bot` is given, which
    selects all the matches of that entrant.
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
