"""The SQLite store: tournaments, entrants, tokens and corrections, and the writing of matches.

`search` and `totals` read the matches.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.match.outcomes import CONTESTED
from brisca.records import database
from brisca.records.compression import unpack_replay
from brisca.records.packing import PackedMatch, Result
from brisca.v1 import replay_pb2

RESULT_COLUMNS = ", ".join(Result._fields)
SCHEDULE_ORDER = "first, second, deal, leg"
_INSERT_MATCH = f"INSERT INTO matches ({RESULT_COLUMNS}) VALUES ({', '.join('?' * len(Result._fields))})"

_IS_CHALLENGE = "json_extract(options, '$.challenge') IS 1"

EntrantColumn = Literal["spec", "program", "version", "benched", "disqualified"]
Stopped = Literal["decided", "benched", "cancelled", "cut"]
"""Why a tournament ended short of its schedule.

The first two end a duel's sequential test. An automatic tournament is cut when the next one is due.
"""
CorrectionKind = Literal["add", "replace", "redo", "disqualify", "reinstate", "lengthen"]


@dataclass(frozen=True)
class Tournament:
    id: int
    name: str
    created: float
    settings_json: str
    options: Options
    stopped: Stopped | None

    @cached_property
    def settings(self) -> Settings:
        settings = Settings.model_validate_json(self.settings_json)
        return settings.model_copy(update={"seeding": "listed"}) if self.options.old_rules else settings

    @property
    def never_repeats_deals(self) -> bool:
        """Whether each entrant of a gauntlet has deals of its own, and a corrected bot gets new ones.

        Outside the sandbox they are repeated, which lets an author compare variants on the same cards.
        """
        return self.settings.sandbox and not self.options.old_rules


class Correction(NamedTuple):
    id: int
    time: float
    kind: CorrectionKind
    bot: str
    reason: str


class RemoteBot(NamedTuple):
    name: str
    token_hash: bytes | None
    """None once it is revoked."""
    created: float


class Store:
    """One connection, for one thread at a time."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.path = path
        self._db = database.connect(path, write=write)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Iterator[Any]:
        """For this package alone."""
        with database.explained(self.path):
            # Not from the cursor itself: a query that is dropped would close it, perhaps after the store.
            yield from iter(self._db.execute(sql, parameters).fetchone, None)

    def _write(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        with self.transaction():
            return self._db.execute(sql, parameters)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """Writes that are stored together or not at all. An inner one joins the outer."""
        if self._db.in_transaction:
            yield self._db
            return
        with database.explained(self.path), self._db:
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._db

    @contextmanager
    def undone(self) -> Iterator[None]:
        """Writes that only the block itself sees."""
        with self.transaction() as db:
            yield
            db.rollback()

    @property
    def schema(self) -> int:
        """The version of the database's schema, which is an older one only in a store that is read-only."""
        [(version,)] = self.query("PRAGMA user_version")
        return int(version)

    def snapshot(self) -> AbstractContextManager[object]:
        """Several queries that see the same commits."""
        return self.transaction(write=False)

    def add_tournament(
        self, settings: Settings, options: Options, secret: bytes, bots: Iterable[BotSpec]
    ) -> int:
        sql = "INSERT INTO tournaments (name, created, settings, options, secret) VALUES (?, ?, ?, ?, ?)"
        unseeded = settings.model_copy(update={"seed": None})
        with self.transaction():
            row = self._write(sql, settings.name, time.time(), _json(unseeded), _json(options), secret)
            tournament = row.lastrowid or 0
            for bot in bots:
                self.add_entrant(tournament, bot)
        return tournament

    def tournaments(self) -> list[Tournament]:
        return self._tournaments("ORDER BY id")

    def tournaments_before(self, before: int | None, most: int, skipping: int = 0) -> list[Tournament]:
        """The latest first, without challenges."""
        where = f"WHERE (?1 IS NULL OR id < ?1) AND NOT {_IS_CHALLENGE}"
        return self._tournaments(f"{where} ORDER BY id DESC LIMIT ?2 OFFSET ?3", before, most, skipping)

    def count_tournaments(self) -> int:
        """Without challenges."""
        [(number,)] = self.query(f"SELECT count(*) FROM tournaments WHERE NOT {_IS_CHALLENGE}")
        return int(number)

    def league_tournaments(self, most: int = -1, until: int | None = None) -> list[Tournament]:
        """An arena's latest automatic tournaments, up to the id `until`, with the oldest of them first."""
        where = "WHERE json_extract(options, '$.league') AND (?2 IS NULL OR id <= ?2)"
        return self._tournaments(f"{where} ORDER BY id DESC LIMIT ?1", most, until)[::-1]

    def organisers_tournaments(self, most: int) -> list[Tournament]:
        """The latest tournaments that are neither automatic nor challenges, with the latest first."""
        where = f"WHERE json_extract(options, '$.league') IS NOT 1 AND NOT {_IS_CHALLENGE}"
        return self._tournaments(f"{where} ORDER BY id DESC LIMIT ?", most)

    def tournaments_of(self, team: str, most: int, *, challenges: bool) -> list[Tournament]:
        """The team's challenges, made or received, or else the other tournaments that it entered.

        The latest comes first. A house bot that has the team's name is not the team.
        """
        is_team = "entrants.name = ?1 AND json_extract(spec, '$.kind') != 'house'"
        entered = f"EXISTS (SELECT 1 FROM entrants WHERE tournament = id AND {is_team})"
        where = f"WHERE ({_IS_CHALLENGE}) = ?2 AND {entered}"
        return self._tournaments(f"{where} ORDER BY id DESC LIMIT ?3", team, challenges, most)

    def challenge_times(self, bot: str, since: float) -> list[float]:
        """When it made each of its challenges, the oldest first."""
        made = "EXISTS (SELECT 1 FROM entrants WHERE tournament = id AND number = 1 AND entrants.name = ?1)"
        found = self._tournaments(
            f"WHERE created > ?2 AND {_IS_CHALLENGE} AND {made} ORDER BY id", bot, since
        )
        return [tournament.created for tournament in found]

    def find_tournament(self, wanted: int | str) -> Tournament | None:
        """By id, or the latest of a name."""
        by_name = "" if isinstance(wanted, int) else "OR name = ?1 ORDER BY id = ?1 DESC, id DESC LIMIT 1"
        return next(iter(self._tournaments(f"WHERE id = ?1 {by_name}", wanted)), None)

    def tournament(self, wanted: int | str | None = None) -> Tournament:
        """As `find_tournament`, or with nothing wanted the only one. Raises UsageError."""
        found = self._tournaments("LIMIT 2") if wanted is None else [self.find_tournament(wanted)]
        if len(found) > 1:
            raise UsageError(f"{self.path.parent} holds several tournaments: choose one with --tournament")
        if not found or not found[0]:
            raise UsageError(f"{self.path.parent} holds no tournament" + (f" {wanted}" if wanted else ""))
        return found[0]

    def is_arena(self) -> bool:
        """Any other folder has exactly one tournament from its first moment."""
        found = self._tournaments("LIMIT 2")
        return len(found) != 1 or found[0].options.arena

    def _tournaments(self, clause: str, *parameters: object) -> list[Tournament]:
        sql = f"SELECT id, name, created, settings, options, stopped FROM tournaments {clause}"
        return [
            Tournament(number, name, created, settings, _options_from(options), stopped)
            for number, name, created, settings, options, stopped in self.query(sql, parameters)
        ]

    def update_tournament(self, tournament: int, value: Settings | Options) -> None:
        column = "settings" if isinstance(value, Settings) else "options"
        self._write(f"UPDATE tournaments SET {column} = ? WHERE id = ?", _json(value), tournament)

    def stop(self, tournament: int, why: Stopped | None) -> None:
        self._write("UPDATE tournaments SET stopped = ? WHERE id = ?", why, tournament)

    def begin_epoch(self, tournament: int) -> tuple[bytes, int]:
        """The secret, and a number that no earlier start of this tournament has had."""
        self._write("UPDATE tournaments SET epoch = epoch + 1 WHERE id = ?", tournament)
        [(secret, epoch)] = self.query("SELECT secret, epoch FROM tournaments WHERE id = ?", (tournament,))
        return secret, epoch

    def secret(self, tournament: int) -> bytes:
        [(secret,)] = self.query("SELECT secret FROM tournaments WHERE id = ?", (tournament,))
        return bytes(secret)

    def skip_used_epochs(self) -> None:
        """A backup would count through its original's epochs, and deal cards that bots have seen."""
        self._write("UPDATE tournaments SET epoch = max(epoch, ?)", time.time_ns() // 1_000_000)

    def add_entrant(self, tournament: int, spec: BotSpec) -> None:
        sql = (
            "INSERT INTO entrants (tournament, number, name, reference, spec, version) "
            "SELECT ?1, count(*) + 1, ?2, ?3, ?4, ?5 FROM entrants WHERE tournament = ?1"
        )
        self._write(
            sql, tournament, spec.name, spec.reference, spec.to_json(), str(spec.hosted_version or "")
        )

    def entrants(self, tournament: int) -> list[Entrant]:
        sql = (
            "SELECT number, spec, program, version, benched, disqualified FROM entrants WHERE tournament = ?"
        )
        return [
            Entrant(number, BotSpec.from_json(spec), json.loads(program or "null"), *rest)
            for number, spec, program, *rest in self.query(f"{sql} ORDER BY number", (tournament,))
        ]

    def update_entrant(self, tournament: int, number: int, column: EntrantColumn, value: object) -> None:
        stored = json.dumps(value) if isinstance(value, Mapping) else value
        sql = f"UPDATE entrants SET {column} = ? WHERE tournament = ? AND number = ?"
        self._write(sql, stored, tournament, number)

    def set_token_hash(self, name: str, token_hash: bytes | None) -> None:
        """Register a remote bot, give it a new token, or with None revoke it."""
        sql = "INSERT INTO bots VALUES (?1, ?2, ?3) ON CONFLICT (name) DO UPDATE SET token_hash = ?2"
        self._write(sql, name, token_hash, time.time())

    def remote_bots(self) -> list[RemoteBot]:
        return list(map(RemoteBot._make, self.query("SELECT name, token_hash, created FROM bots")))

    def token_hashes(self) -> dict[str, bytes]:
        return {name: hashed for name, hashed, _ in self.remote_bots() if hashed}

    def add_correction(self, tournament: int, kind: CorrectionKind, bot: str, reason: str) -> int:
        sql = "INSERT INTO corrections (tournament, time, kind, bot, reason) VALUES (?, ?, ?, ?, ?)"
        return self._write(sql, tournament, time.time(), kind, bot, reason).lastrowid or 0

    def corrections(self, tournament: int) -> list[Correction]:
        sql = "SELECT id, time, kind, bot, reason FROM corrections WHERE tournament = ? ORDER BY id"
        return list(map(Correction._make, self.query(sql, (tournament,))))

    def supersede(self, tournament: int, number: int, correction: int, *, only_walkovers: bool) -> int:
        """Set aside an entrant's deals, or just those with a leg that it gave away. Returns the matches."""
        sql = (
            "UPDATE matches SET superseded = ?3 WHERE tournament = ?1 AND superseded = 0 "
            "AND (first, second, deal) IN (SELECT first, second, deal FROM matches "
            "WHERE tournament = ?1 AND superseded = 0 AND ?2 IN (first, second) "
            + f"AND ending NOT IN {CONTESTED} AND winning_side IS NOT (bot1 = ?2)"
            * only_walkovers
        )
        return self._write(f"{sql})", tournament, number, correction).rowcount

    def add_matches(self, matches: Iterable[PackedMatch]) -> None:
        with self.transaction() as db:
            for result, replay, luck in matches:
                row = db.execute(_INSERT_MATCH, result).lastrowid
                db.execute("INSERT INTO replays VALUES (?, ?)", (row, replay))
                if luck is not None:
                    db.execute("INSERT INTO luck VALUES (?, ?)", (row, luck))

    def replay(self, match_id: MatchId) -> replay_pb2.Replay | None:
        place = f"(tournament, {SCHEDULE_ORDER}, superseded) = (?, ?, ?, ?, ?, 0)"
        found = list(
            self.query(f"SELECT data FROM matches JOIN replays ON match = id WHERE {place}", match_id)
        )
        return unpack_replay(found[0][0]) if found else None


def _options_from(text: str) -> Options:
    """Every tournament since schema 3 stores `old_rules`, so one without that key is older."""
    return Options.model_validate({"old_rules": True, **json.loads(text)})


def _json(value: Settings | Options) -> str:
    """Not pydantic's own JSON, which cannot hold a path whose bytes are not text."""
    return json.dumps(value.model_dump())
