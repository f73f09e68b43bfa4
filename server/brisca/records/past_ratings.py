"""Stores the history of an arena's league: each team's ratings over time, and each version's last row."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from brisca.figures import LEAGUE_TOURNAMENTS
from brisca.records.store import Store


class PastRating(NamedTuple):
    """A team's rating and its interval, as they stood at the end of one automatic tournament."""

    team: str
    tournament: int
    version: int
    elo: float
    low: float
    high: float


class VersionRecord(NamedTuple):
    """A version's row in the league, as it stood after the last automatic tournament that it played."""

    team: str
    version: int
    tournament: int
    row: Mapping[str, Any]


def add_ratings(store: Store, ratings: Iterable[PastRating], records: Iterable[VersionRecord]) -> None:
    """Store new ratings and version records.

    A rating that is already stored is kept, and so is a version's record from a later tournament.
    """
    rows = [(*record[:3], json.dumps(record.row)) for record in records]
    with store.transaction() as db:
        db.executemany("INSERT OR IGNORE INTO ratings VALUES (?, ?, ?, ?, ?, ?)", ratings)
        db.executemany(
            "INSERT INTO version_records VALUES (?1, ?2, ?3, ?4) ON CONFLICT (team, version) "
            "DO UPDATE SET tournament = ?3, record = ?4 WHERE tournament <= ?3",
            rows,
        )


def forget_ratings(store: Store, tournament: int) -> None:
    """Delete the past ratings and records that depend on this tournament, so that they are recomputed."""
    league = "SELECT id FROM tournaments WHERE json_extract(options, '$.league') AND id >= ?1"
    affected = f"?1 IN ({league}) AND tournament IN ({league} ORDER BY id LIMIT ?2)"
    with store.transaction() as db:
        for table in ("ratings", "version_records"):
            db.execute(f"DELETE FROM {table} WHERE {affected}", (tournament, LEAGUE_TOURNAMENTS))


def tournaments_to_rate(store: Store) -> list[int]:
    """Return the ids of the automatic tournaments that lack ratings or a version's record, newest first."""
    unrated = (
        "SELECT id FROM tournaments "
        "WHERE json_extract(options, '$.league') AND id NOT IN (SELECT tournament FROM ratings)"
    )
    unrecorded = (
        "SELECT team, version, max(tournament) AS last FROM ratings WHERE version GROUP BY team, version "
        "EXCEPT SELECT team, version, tournament FROM version_records"
    )
    return [row[0] for row in store.query(f"{unrated} UNION SELECT last FROM ({unrecorded}) ORDER BY 1 DESC")]


def ratings_of(store: Store, team: str) -> list[tuple[float, PastRating]]:
    """Return the team's past ratings, oldest first, each with the time at which its tournament began."""
    columns = ", ".join(PastRating._fields)
    sql = f"SELECT created, {columns} FROM ratings JOIN tournaments ON id = tournament WHERE team = ?"
    rows = store.query(f"{sql} ORDER BY tournament", (team,)) if store.schema > 1 else ()
    return [(row[0], PastRating._make(row[1:])) for row in rows]


def version_records(store: Store, team: str) -> dict[int, dict[str, Any]]:
    """Return the stored league row of each of the team's versions, by the version's number."""
    sql = "SELECT version, record FROM version_records WHERE team = ?"
    rows = store.query(sql, (team,)) if store.schema > 2 else ()
    return {version: json.loads(record) for version, record in rows}
