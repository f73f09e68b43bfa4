"""Reads and writes the stored pairings of a tournament with stages or rounds, and sums their scores.

A benched bot is one that has been taken out of play, usually after several timeouts or crashes in a row.
"""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from brisca.records.store import Store


class StoredPairing(NamedTuple):
    """One stored pairing of two entrants in a round of a tournament, as a row of the `pairings` table.

    `place` is its position in the round, and `second` is None for a bye. schema.sql describes every column.
    """

    stage: int
    round: int
    place: int
    first: int
    second: int | None
    benched: int | None = None
    attempt: int = 0


_COLUMNS = ", ".join(StoredPairing._fields)
_CURRENT = "tournament = ?1 AND superseded = 0"


def stored_pairings(store: Store, tournament: int) -> list[StoredPairing]:
    sql = f"SELECT {_COLUMNS} FROM pairings WHERE {_CURRENT} ORDER BY stage, round, place"
    return list(map(StoredPairing._make, store.query(sql, (tournament,)))) if store.schema > 1 else []


def add_pairings(store: Store, tournament: int, pairings: Iterable[StoredPairing]) -> None:
    attempt = "(SELECT coalesce(max(superseded), 0) FROM pairings WHERE tournament = ?1)"
    sql = f"INSERT INTO pairings (tournament, {_COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, NULL, {attempt})"
    with store.transaction() as db:
        db.executemany(sql, ((tournament, *pairing[:5]) for pairing in pairings))


def set_benched(store: Store, tournament: int, pairing: StoredPairing, benched: int | None) -> None:
    """Mark a pairing as finished, and record which of its bots had been taken out of play ("benched").

    `benched` is 0 for neither bot, 1 for the first, 2 for the second and 3 for both. None marks the pairing
    as unfinished again.
    """
    sql = f"UPDATE pairings SET benched = ?2 WHERE {_CURRENT} AND (stage, round, place) = (?3, ?4, ?5)"
    with store.transaction() as db:
        db.execute(sql, (tournament, benched, *pairing[:3]))


def reopen_benched(store: Store, tournament: int, entrant: int) -> None:
    """Mark as unfinished again each of this entrant's pairings that ended while it was taken out of play."""
    its_own = "((first = ?2 AND benched & 1) OR (second = ?2 AND benched & 2))"
    with store.transaction() as db:
        db.execute(
            f"UPDATE pairings SET benched = NULL WHERE {_CURRENT} AND {its_own}", (tournament, entrant)
        )


def supersede_from(
    store: Store, tournament: int, stage: int, round: int, deals: range, correction: int
) -> int:
    """Cancel the pairings and matches of this round and of all later rounds and stages, so that they no
    longer count.

    The rows stay in the database. Their `superseded` column is set to `correction`, the id of the organiser's
    change that made them invalid. `deals` is the stage's range of deal numbers. The result is the number of
    matches that were cancelled.
    """
    later = f"{_CURRENT} AND (stage, round) >= (?2, ?3)"
    pairs = f"SELECT min(first, second), max(first, second) FROM pairings WHERE {later} AND stage = ?2"
    its_matches = (
        f"deal >= {deals.stop} OR (deal >= {deals.start} AND (?3 = 0 OR (first, second) IN ({pairs})))"
    )
    values = (tournament, stage, round, correction)
    with store.transaction() as db:
        matches = db.execute(
            f"UPDATE matches SET superseded = ?4 WHERE {_CURRENT} AND ({its_matches})", values
        )
        db.execute(f"UPDATE pairings SET superseded = ?4 WHERE {later}", values)
    return matches.rowcount


def scores(store: Store, tournament: int, deals: range) -> Iterator[Any]:
    """Return the totals of the matches whose deal numbers are in `deals`, grouped by bots and outcome.

    Each row has the entrant numbers of side 0 and side 1, the kind of ending, the winning side, the number of
    matches, side 0's points, side 1's points, and the highest `leg`, which numbers the matches of one deal.
    The matches of disqualified bots are included.
    """
    alike = "bot0, bot1, ending, winning_side"
    return store.query(
        f"SELECT {alike}, count(*), sum(points0), sum(points1), max(leg) FROM matches "
        f"WHERE {_CURRENT} AND deal >= ?2 AND deal < ?3 GROUP BY {alike}",
        (tournament, deals.start, deals.stop),
    )
