"""The SQLite store: tournaments, their entrants, and every finished match."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.records import database
from brisca.records.compression import unpack_replay
from brisca.records.packing import PackedMatch, Result
from brisca.v1 import match_pb2, replay_pb2

RESULT_COLUMNS = ", ".join(Result._fields)
SCHEDULE_ORDER = "first, second, deal, leg"
_INSERT_MATCH = f"INSERT INTO matches ({RESULT_COLUMNS}) VALUES ({', '.join('?' * len(Result._fields))})"
_UNPLAYED = (match_pb2.MATCH_ENDING_WALKOVER, match_pb2.MATCH_ENDING_VOID)

EntrantColumn = Literal["spec", "program", "version", "benched", "disqualified"]
Stopped = Literal["decided", "benched", "cancelled"]
"""Why a tournament ended short of its schedule. The first two end a duel's sequential test."""
CorrectionKind = Literal["add", "replace", "redo", "disqualify", "reinstate"]


@dataclass(frozen=True)
class Tournament:
    id: int
    name: str
    created: float
    settings: dict[str, Any]
    options: dict[str, Any]
    """May hold paths of the organiser's machine. `debug` names a bot; `duel` holds a duel's test."""
    stopped: Stopped | None


@dataclass(frozen=True)
class Entrant:
    number: int
    name: str
    reference: bool
    spec: dict[str, Any]
    program: dict[str, str] | None
    version: str
    benched: str | None
    disqualified: str | None


@dataclass(frozen=True)
class Correction:
    id: int
    time: float
    kind: CorrectionKind
    bot: str
    reason: str


class Store:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.path = path
        self._db = database.connect(path, write=write)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Iterator[Any]:
        with database.explained(self.path):
            yield from self._db.execute(sql, parameters)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several queries that see the same commits."""
        with self._begin("BEGIN"):
            yield

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Writes that are stored together or not at all. An inner one joins the outer."""
        with self._begin("BEGIN IMMEDIATE"):
            yield self._db

    @contextmanager
    def _begin(self, statement: str) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        with database.explained(self.path), self._db:
            self._db.execute(statement)
            yield

    def add_tournament(self, settings: Mapping[str, Any], options: Mapping[str, Any], secret: bytes) -> int:
        with self.transaction() as db:
            added = db.execute(
                "INSERT INTO tournaments (name, created, settings, options, secret) VALUES (?, ?, ?, ?, ?)",
                (
                    settings["name"],
                    time.time(),
                    json.dumps({**settings, "seed": None}),
                    json.dumps(options),
                    secret,
                ),
            )
            return int(added.lastrowid or 0)

    def tournaments(self) -> list[Tournament]:
        return self._tournaments("ORDER BY id")

    def tournament(self, wanted: int | str | None = None) -> Tournament:
        """By id, or the latest of a name, or with neither the only one."""
        if wanted is None:
            found = self._tournaments("LIMIT 2")
            if len(found) > 1:
                raise UsageError(
                    f"{self.path.parent} holds several tournaments: choose one with --tournament"
                )
        else:
            found = self._tournaments(
                "WHERE id = ?1 OR name = ?1 ORDER BY id = ?1 DESC, id DESC LIMIT 1", wanted
            )
        if not found:
            raise UsageError(f"{self.path.parent} holds no tournament" + (f" {wanted}" if wanted else ""))
        return found[0]

    def _tournaments(self, clause: str, *parameters: object) -> list[Tournament]:
        rows = self.query(
            f"SELECT id, name, created, settings, options, stopped FROM tournaments {clause}", parameters
        )
        return [
            Tournament(number, name, created, json.loads(settings), json.loads(options), stopped)
            for number, name, created, settings, options, stopped in rows
        ]

    def update_tournament(
        self, tournament: int, column: Literal["settings", "options"], value: Mapping[str, Any]
    ) -> None:
        with self.transaction() as db:
            db.execute(f"UPDATE tournaments SET {column} = ? WHERE id = ?", (json.dumps(value), tournament))

    def stop(self, tournament: int, why: Stopped | None) -> None:
        with self.transaction() as db:
            db.execute("UPDATE tournaments SET stopped = ? WHERE id = ?", (why, tournament))

    def begin_epoch(self, tournament: int) -> tuple[bytes, int]:
        """The secret, and a number that no earlier start of this tournament has had."""
        with self.transaction() as db:
            db.execute("UPDATE tournaments SET epoch = epoch + 1 WHERE id = ?", (tournament,))
            row = db.execute("SELECT secret, epoch FROM tournaments WHERE id = ?", (tournament,)).fetchone()
        return row[0], row[1]

    def add_entrant(self, tournament: int, spec: Mapping[str, Any]) -> None:
        with self.transaction() as db:
            db.execute(
                "INSERT INTO entrants (tournament, number, name, reference, spec) "
                "SELECT ?1, count(*) + 1, ?2, ?3, ?4 FROM entrants WHERE tournament = ?1",
                (tournament, spec["name"], spec["reference"], json.dumps(spec)),
            )

    def entrants(self, tournament: int) -> list[Entrant]:
        rows = self.query(
            "SELECT number, name, reference, spec, program, version, benched, disqualified "
            "FROM entrants WHERE tournament = ? ORDER BY number",
            (tournament,),
        )
        return [
            Entrant(number, name, bool(reference), json.loads(spec), json.loads(program or "null"), *rest)
            for number, name, reference, spec, program, *rest in rows
        ]

    def update_entrant(
        self,
        tournament: int,
        number: int,
        column: EntrantColumn,
        value: str | Mapping[str, Any] | None,
    ) -> None:
        stored = json.dumps(value) if isinstance(value, Mapping) else value
        with self.transaction() as db:
            db.execute(
                f"UPDATE entrants SET {column} = ? WHERE tournament = ? AND number = ?",
                (stored, tournament, number),
            )

    def set_token_hash(self, name: str, token_hash: bytes | None) -> None:
        """Register a remote bot, give it a new token, or with None revoke it."""
        with self.transaction() as db:
            db.execute(
                "INSERT INTO bots VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET token_hash = ?2",
                (name, token_hash, time.time()),
            )

    def token_hashes(self) -> dict[str, bytes | None]:
        return dict(self.query("SELECT name, token_hash FROM bots ORDER BY name"))

    def add_correction(self, tournament: int, kind: CorrectionKind, bot: str, reason: str) -> int:
        with self.transaction() as db:
            added = db.execute(
                "INSERT INTO corrections (tournament, time, kind, bot, reason) VALUES (?, ?, ?, ?, ?)",
                (tournament, time.time(), kind, bot, reason),
            )
            return int(added.lastrowid or 0)

    def corrections(self, tournament: int) -> list[Correction]:
        rows = self.query(
            "SELECT id, time, kind, bot, reason FROM corrections WHERE tournament = ? ORDER BY id",
            (tournament,),
        )
        return [Correction(*row) for row in rows]

    def supersede(self, tournament: int, number: int, correction: int, *, only_walkovers: bool) -> int:
        """Set aside an entrant's deals, or just those with a leg that it gave away. Returns the matches."""
        given_away = (
            f"AND ending IN {_UNPLAYED} AND winning_side IS NOT (bot1 = ?2)" if only_walkovers else ""
        )
        with self.transaction() as db:
            return db.execute(
                "UPDATE matches SET superseded = ?3 WHERE tournament = ?1 AND superseded = 0 "
                "AND (first, second, deal) IN (SELECT first, second, deal FROM matches "
                f"WHERE tournament = ?1 AND superseded = 0 AND ?2 IN (first, second) {given_away})",
                (tournament, number, correction),
            ).rowcount

    def add_matches(self, matches: Iterable[PackedMatch]) -> None:
        with self.transaction() as db:
            for result, replay in matches:
                row = db.execute(_INSERT_MATCH, result).lastrowid
                db.execute("INSERT INTO replays VALUES (?, ?)", (row, replay))

    def results(self, tournament: int) -> Iterator[Result]:
        """Those that are not superseded, in the schedule's order."""
        return map(
            Result._make,
            self.query(
                f"SELECT {RESULT_COLUMNS} FROM matches WHERE tournament = ? AND superseded = 0 "
                f"ORDER BY {SCHEDULE_ORDER}",
                (tournament,),
            ),
        )

    def replay(self, match_id: MatchId) -> replay_pb2.Replay | None:
        rows = self.query(
            "SELECT data FROM matches JOIN replays ON match = id "
            f"WHERE (tournament, {SCHEDULE_ORDER}, superseded) = (?, ?, ?, ?, ?, 0)",
            match_id,
        )
        found = list(rows)
        return unpack_replay(found[0][0]) if found else None
