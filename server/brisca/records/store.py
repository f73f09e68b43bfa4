"""Reads and writes the SQLite database's tournaments, entrants, tokens and record of the organiser's changes.

It also writes the matches, which the modules `search` and `totals` read.
"""

import json
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.match.outcomes import CONTESTED
from brisca.records.compression import unpack_replay
from brisca.records.packing import PackedMatch, Result
from brisca.records.transactor import Transactor
from brisca.v1 import replay_pb2

RESULT_COLUMNS = ", ".join(Result._fields)
SCHEDULE_ORDER = "first, second, deal, leg"
_INSERT_MATCH = f"INSERT INTO matches ({RESULT_COLUMNS}) VALUES ({', '.join('?' * len(Result._fields))})"


EntrantColumn = Literal["spec", "program", "version", "benched", "disqualified"]
Stopped = Literal["decided", "benched", "cancelled", "cut"]
"""The reason why a tournament ended before its schedule was complete.

A statistical test between two bots ends as "decided" when its result is clear, or as "benched" when a bot is
taken out of play. A league tournament is "cut" when the next one is due. A "cancelled" one was called off.
"""
CorrectionKind = Literal["add", "replace", "redo", "disqualify", "reinstate", "lengthen"]


@dataclass(frozen=True)
class Tournament:
    """A stored tournament, with its settings, its options and the reason why it stopped early, if it did."""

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
        """Whether this tournament avoids dealing the same cards again to another bot or to a replacement bot.

        If so, entrants that all play the same fixed opponents each get different cards, and a bot whose
        matches the organiser has ordered to be replayed gets new cards. This is False when bots run without
        the sandbox, so that an author can compare variants of a bot on the same cards.
        """
        return self.settings.sandbox and not self.options.old_rules


class Correction(NamedTuple):
    """A change that the organiser made to a stored tournament, such as replacing or disqualifying a bot."""

    id: int
    time: float
    kind: CorrectionKind
    bot: str
    reason: str


class RemoteBot(NamedTuple):
    """A bot that is registered to connect with a token."""

    name: str
    token_hash: bytes | None
    """The hash of the bot's token, or None if the token has been revoked."""
    created: float


class Store(Transactor):
    """Reads and writes a database's tournaments, entrants, tokens and record of the organiser's changes."""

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
        return self.select_tournaments("ORDER BY id")

    def find_tournament(self, wanted: int | str) -> Tournament | None:
        """Return the tournament with this id, or else the latest one with this name, or None."""
        by_name = "" if isinstance(wanted, int) else "OR name = ?1 ORDER BY id = ?1 DESC, id DESC LIMIT 1"
        return next(iter(self.select_tournaments(f"WHERE id = ?1 {by_name}", wanted)), None)

    def tournament(self, wanted: int | str | None = None) -> Tournament:
        """Return the tournament that `wanted` names, or the folder's only tournament if `wanted` is None.

        UsageError is raised if there is no such tournament, or if there are several to choose from.
        """
        found = self.select_tournaments("LIMIT 2") if wanted is None else [self.find_tournament(wanted)]
        if len(found) > 1:
            raise UsageError(f"{self.path.parent} holds several tournaments: choose one with --tournament")
        if not found or not found[0]:
            raise UsageError(f"{self.path.parent} holds no tournament" + (f" {wanted}" if wanted else ""))
        return found[0]

    def is_arena(self) -> bool:
        """Return whether this is an arena's database. Any other has exactly one tournament."""
        found = self.select_tournaments("LIMIT 2")
        return len(found) != 1 or found[0].options.arena

    def select_tournaments(self, clause: str, *parameters: object) -> list[Tournament]:
        """Return the tournaments that an SQL clause selects. Only the `records` package may call this."""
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
        """Count a new start or resumption of the tournament, and return its secret and its new epoch.

        The secret is the bytes from which its deals are derived. The epoch is a number that no earlier start
        of this tournament has had.
        """
        self._write("UPDATE tournaments SET epoch = epoch + 1 WHERE id = ?", tournament)
        [(secret, epoch)] = self.query("SELECT secret, epoch FROM tournaments WHERE id = ?", (tournament,))
        return secret, epoch

    def secret(self, tournament: int) -> bytes:
        [(secret,)] = self.query("SELECT secret FROM tournaments WHERE id = ?", (tournament,))
        return bytes(secret)

    def skip_used_epochs(self) -> None:
        """Raise the epoch (the count of starts) of every tournament to at least the time in milliseconds.

        Deals for remote bots depend on the epoch. A restored backup would otherwise reuse the epochs of its
        original, and deal cards that bots have already seen.
        """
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
        """Register a remote bot or replace its token's hash. A hash of None revokes the token."""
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
        """Void the matches of entrant `number`, so that they no longer count, and return how many there were.

        The rows stay in the database. Their `superseded` column is set to `correction`, the id of the
        organiser's change that voided them. With `only_walkovers`, only the deals in which the entrant lost a
        match without playing are voided.
        """
        sql = (
            "UPDATE matches SET superseded = ?3 WHERE tournament = ?1 AND superseded = 0 "
            "AND (first, second, deal) IN (SELECT first, second, deal FROM matches "
            "WHERE tournament = ?1 AND superseded = 0 AND ?2 IN (first, second) "
        )
        if only_walkovers:
            sql += f"AND ending NOT IN {CONTESTED} AND winning_side IS NOT (bot1 = ?2)"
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
    """Parse a tournament's options from their stored JSON.

    JSON that was written before version 3 of the schema has no `old_rules` key, and is read with it set to
    True.
    """
    return Options.model_validate({"old_rules": True, **json.loads(text)})


def _json(value: Settings | Options) -> str:
    """Serialise settings or options. Pydantic's own JSON cannot hold a path that is not valid Unicode."""
    return json.dumps(value.model_dump())
