"""Stores the history of an arena's league: each team's past ratings, and each bot version's statistics."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from brisca.figures import LEAGUE_TOURNAMENTS
from brisca.records.store import Store


class PastRating(NamedTuple):
    """A team's Elo rating after one league tournament, with the low and high ends of its uncertainty
    interval.
    """

    team: str
    tournament: int
    version: int
    elo: float
    low: float
    high: float


class VersionRecord(NamedTuple):
    """The league statistics of one version of a team's bot, as of its last league tournament."""

    team: str
    version: int
    tournament: int
    row: Mapping[str, Any]


def add_ratings(store: Store, ratings: Iterable[PastRating], records: Iterable[VersionRecord]) -> None:
    """Store teams' past ratings, and the league statistics of their bots' versions.

    A rating that is already stored is not replaced. A version's statistics are replaced unless the stored
    ones come from a later tournament.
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
    """Delete the stored ratings and version statistics that depend on this tournament, to have them
    recomputed.
    """
    league = "SELECT id FROM tournaments WHERE json_extract(options, '$.league') AND id >= ?1"
    affected = f"?1 IN ({league}) AND tournament IN ({league} ORDER BY id LIMIT ?2)"
    with store.transaction() as db:
        for table in ("ratings", "version_records"):
            db.execute(f"DELETE FROM {table} WHERE {affected}", (tournament, LEAGUE_TOURNAMENTS))


def tournaments_to_rate(store: Store) -> list[int]:
    """Return the ids of the league tournaments that lack ratings or version statistics, newest first."""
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
    """Return the stored league statistics of each version of the team's bot, by the version's number."""
    sql = "SELECT version, record FROM version_records WHERE team = ?"
    rows = store.query(sql, (team,)) if store.schema > 2 else ()
    return {version: json.loads(record) for version, record in rows}
