"""Finds stored matches.

A match that the organiser has voided, for example by replacing one of its bots, is never returned. The
matches of disqualified bots are returned, unless a filter leaves them out.
"""

from collections.abc import Collection, Iterator
from typing import Any

from brisca.errors import BriscaError
from brisca.match.ids import MatchId
from brisca.records.compression import unpack_replay
from brisca.records.packing import Result
from brisca.records.store import RESULT_COLUMNS, SCHEDULE_ORDER, Store
from brisca.v1 import replay_pb2


def find_matches(
    store: Store, tournament: int, limit: int = -1, offset: int = 0, **which: Any
) -> Iterator[Result]:
    """Return a tournament's match results in schedule order, skipping `offset` and returning up to `limit`.

    `which` holds optional filters, such as `bot`, `opponent`, `lost` and `faults`. `_source` describes them.
    """
    sql = f"SELECT {RESULT_COLUMNS} {_source(tournament, **which)} ORDER BY {SCHEDULE_ORDER} LIMIT ? OFFSET ?"
    return map(Result._make, store.query(sql, (limit, offset)))


def count_matches(store: Store, tournament: int, **which: Any) -> int:
    [(number,)] = store.query(f"SELECT count(*) {_source(tournament, **which)}")
    return int(number)


def find_replays(store: Store, tournament: int, *, bot: int | None = None) -> Iterator[replay_pb2.Replay]:
    """Yield the replays of a tournament, or only those of the entrant `bot`, in schedule order."""
    replay = "(SELECT data FROM replays WHERE match = id)"
    for (data,) in store.query(f"SELECT {replay} {_source(tournament, bot)} ORDER BY {SCHEDULE_ORDER}"):
        if data is None:
            raise BriscaError(f"a replay is missing from {store.path}: `brisca verify` says which")
        yield unpack_replay(data)


def stored_deals(store: Store, tournament: int, deals: range | None = None) -> Iterator[tuple[int, int, int]]:
    """Return the two entrant numbers and the deal number of each stored match, in schedule order."""
    return store.query(
        f"SELECT first, second, deal {_source(tournament, deals=deals)} ORDER BY {SCHEDULE_ORDER}"
    )


def _source(
    tournament: int,
    bot: int | None = None,
    opponent: int | None = None,
    lost: bool = False,
    faults: bool = False,
    after: MatchId | None = None,
    deals: range | None = None,
    left_out: Collection[int] | None = None,
    uncounted: bool = False,
) -> str:
    """Return the FROM and WHERE clauses that select the matches which fit these filters.

    `lost` and `faults` select the matches that the entrant `bot` lost or had a fault in. Without `bot`, they
    apply to any entrant but `opponent`. If `left_out` is given, only the matches that count are selected,
    which are those that have a winner and none of these entrants. `uncounted` selects the other matches
    instead.
    """
    where = f"WHERE tournament = {tournament:d} AND superseded = 0"
    if left_out is not None:
        out = ", ".join(f"{number:d}" for number in left_out)
        counts = f"(winning_side IS NOT NULL AND first NOT IN ({out}) AND second NOT IN ({out}))"
        where += f" AND NOT {counts}" if uncounted else f" AND {counts}"
    if deals:
        where += f" AND deal >= {deals.start} AND deal < {deals.stop}"
    if after:
        where += " AND ({}) > ({:d}, {:d}, {:d}, {:d})".format(SCHEDULE_ORDER, *after[1:])
    if bot is not None:
        is_side0, pairing = f"(bot0 = {bot:d})", f"{bot:d} IN (first, second)"
        if opponent is not None:
            pairing = f"first = {min(bot, opponent):d} AND second = {max(bot, opponent):d}"
    elif opponent is not None:
        is_side0, pairing = f"(bot0 != {opponent:d})", f"{opponent:d} IN (first, second)"
    else:
        # Faults are rare, and one pass through the table is quicker than a jump for each entry of the index.
        rare = f"NOT INDEXED {where} AND length(faults0) + length(faults1) > 0"
        source = f"FROM matches {rare if faults else where}"
        return f"{source} AND winning_side IS NOT NULL" if lost else source
    source = f"FROM matches {where} AND {pairing}"
    if lost:
        source += f" AND winning_side = {is_side0}"
    if faults:
        source += f" AND length(CASE WHEN {is_side0} THEN faults0 ELSE faults1 END) > 0"
    return source


def span(store: Store, tournament: int) -> tuple[int, int, int]:
    """Return three row ids of the `matches` table, which say where a tournament's matches lie in it.

    They are the id just before the tournament's first match, the id of its last match, and the highest id in
    the table. If the tournament has no matches, all three are the highest id. Later matches get higher ids.
    """
    [(latest,)] = store.query("SELECT coalesce(max(id), 0) FROM matches")
    ends = "(SELECT coalesce({}, ?1) FROM matches WHERE tournament = ?2)".format
    [(before, last)] = store.query(f"SELECT {ends('min(id) - 1')}, {ends('max(id)')}", (latest, tournament))
    return before, last, latest


def stored_since(store: Store, tournament: int, cursor: int, most: int) -> tuple[list[Result], int]:
    """Return up to `most` of the tournament's results with row ids above `cursor`, and the next cursor.

    The results are in the order in which they were stored. The next cursor is the row id of the last of them,
    or `cursor` itself if there are none.
    """
    where = "tournament = ? AND id > ? AND superseded = 0"
    sql = f"SELECT id, {RESULT_COLUMNS} FROM matches WHERE {where} ORDER BY id LIMIT ?"
    rows = list(store.query(sql, (tournament, cursor, most)))
    return [Result._make(row[1:]) for row in rows], rows[-1][0] if rows else cursor
