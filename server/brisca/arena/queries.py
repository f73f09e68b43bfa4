"""Reading the store for the API, on a thread and a connection of its own, so that no commit waits."""

import asyncio
import time
from collections.abc import Callable
from math import comb

from brisca.arena import messages
from brisca.arena.authorisation import Caller
from brisca.config.naming import name_key
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.records.packing import Result
from brisca.records.recorder import Answer, Recorder
from brisca.records.store import RESULT_COLUMNS, SCHEDULE_ORDER, Entrant, Store, Tournament
from brisca.referee.requests import Refusal
from brisca.results.tally import counting
from brisca.v1 import arena_pb2, replay_pb2

_REST = 4
"""Bots' reads rest for this many times as long as they worked: they share the interpreter with the clocks."""


class QueryThread:
    def __init__(self, reader: Recorder) -> None:
        self._reader = reader
        self._bots_turn = asyncio.Lock()
        self._rested = 0.0

    async def read(self, caller: Caller, job: Callable[[Store], Answer]) -> Answer:
        def timed(store: Store) -> Answer:
            began = time.thread_time()
            try:
                with store.snapshot():
                    return job(store)
            finally:
                if caller.bot is not None:
                    self._rested = time.monotonic() + _REST * (time.thread_time() - began)

        async def in_turn() -> Answer:
            try:
                await asyncio.sleep(self._rested - time.monotonic())
                return await self._reader.call(timed)
            finally:
                self._bots_turn.release()

        if caller.bot is None:
            return await self._reader.call(timed)
        # Each bot has one place in the queue. Giving up a call does not free the thread, so it frees no turn.
        async with caller.turn:
            await self._bots_turn.acquire()
            return await asyncio.shield(in_turn())


def find(store: Store, wanted: str) -> Tournament:
    if not wanted:
        raise UsageError("the request names no tournament: give its id or its name")
    if not list(store.query("SELECT 1 FROM tournaments WHERE id = ?1 OR name = ?1 LIMIT 1", (wanted,))):
        raise Refusal("NOT_FOUND", f"there is no tournament {shown(wanted)}")
    return store.tournament(wanted)


def describe(store: Store, tournament: Tournament) -> arena_pb2.Tournament:
    entrants = store.entrants(tournament.id)
    return messages.tournament(tournament, entrants, *_progress(store, tournament, entrants))


def unfinished(store: Store) -> list[int]:
    return [tournament.id for tournament in store.tournaments() if not is_over(store, tournament)]


def is_over(store: Store, tournament: Tournament) -> bool:
    if tournament.stopped:
        return True
    stored, scheduled = _progress(store, tournament, store.entrants(tournament.id))
    return stored >= scheduled


def _progress(store: Store, tournament: Tournament, entrants: list[Entrant]) -> tuple[int, int]:
    """Matches stored and scheduled. The index alone answers this."""
    sql = f"SELECT count(*) FROM matches WHERE tournament = ? AND {counting(entrants)}"
    [(stored,)] = store.query(sql, (tournament.id,))
    kinds = [entrant.reference for entrant in entrants if entrant.disqualified is None]
    gauntlet = tournament.settings["schedule"] == "gauntlet"
    pairings = kinds.count(True) * kinds.count(False) if gauntlet else comb(len(kinds), 2)
    return stored, tournament.settings["matches"] * pairings


def tournaments_before(store: Store, before: int | None, most: int) -> list[arena_pb2.Tournament]:
    sql = "SELECT id FROM tournaments WHERE ?1 IS NULL OR id < ?1 ORDER BY id DESC LIMIT ?2"
    return [describe(store, store.tournament(number)) for (number,) in list(store.query(sql, (before, most)))]


def matches_after(store: Store, wanted: str, bot: str, after: MatchId, most: int) -> list[arena_pb2.Match]:
    """In the schedule's order."""
    tournament = find(store, wanted)
    names = entrant_names(store, tournament.id)
    number = next((number for number, name in names.items() if name_key(name) == name_key(bot)), None)
    if bot and number is None:
        raise Refusal("NOT_FOUND", f"no bot in tournament {tournament.id} is named {shown(bot)}")
    rows = store.query(
        f"SELECT {RESULT_COLUMNS} FROM matches WHERE tournament = ? AND superseded = 0 "
        f"AND ({SCHEDULE_ORDER}) > (?, ?, ?, ?) AND coalesce(?, first) IN (first, second) "
        f"ORDER BY {SCHEDULE_ORDER} LIMIT ?",
        (tournament.id, *after[1:], number, most),
    )
    return [messages.match(Result._make(row), names) for row in rows]


def entrant_names(store: Store, tournament: int) -> dict[int, str]:
    return dict(store.query("SELECT number, name FROM entrants WHERE tournament = ?", (tournament,)))


def span(store: Store, tournament: int) -> tuple[int, int, int]:
    """The cursors before a tournament's first match, at its last, and at the arena's last."""
    [(latest,)] = store.query("SELECT coalesce(max(id), 0) FROM matches")
    [(before, last)] = store.query(
        "SELECT coalesce(min(id) - 1, ?1), coalesce(max(id), ?1) FROM matches WHERE tournament = ?2",
        (latest, tournament),
    )
    return before, last, latest


def stored_since(
    store: Store, tournament: int, cursor: int, last: int | None, most: int
) -> tuple[list[arena_pb2.Match], int]:
    """Results in the order stored, and the cursor after them. `last` bounds the search."""
    if last is None:
        [(last,)] = store.query("SELECT coalesce(max(id), 0) FROM matches")
    rows = list(
        store.query(
            f"SELECT id, {RESULT_COLUMNS} FROM matches NOT INDEXED WHERE id > ? AND id <= ? "
            "AND tournament = ? AND superseded = 0 ORDER BY id LIMIT ?",
            (cursor, last, tournament, most),
        )
    )
    names = entrant_names(store, tournament) if rows else {}
    found = [messages.match(Result._make(row[1:]), names) for row in rows]
    return found, rows[-1][0] if len(rows) == most else max(cursor, last)


def replay_for(store: Store, match_id: MatchId, caller: Caller, *, running: bool) -> replay_pb2.Replay:
    replay = store.replay(match_id)
    if replay is None:
        raise Refusal("NOT_FOUND", f"match {match_id} is not among the finished matches")
    if _has_shared_key(store, match_id) and (
        running or not is_over(store, store.tournament(match_id.tournament))
    ):
        raise Refusal(
            "FAILED_PRECONDITION",
            f"other pairings get the cards of match {match_id}, so its replay waits for the gauntlet's end",
        )
    hidden = {seat for seat, name in enumerate(replay.seats) if not caller.may_see_private(name)}
    for move in (move for played in replay.rounds for move in played.moves if move.seat in hidden):
        move.note = ""
    for fault in (fault for fault in replay.faults if fault.seat in hidden):
        fault.detail = fault.output = ""
    return replay


def _has_shared_key(store: Store, match_id: MatchId) -> bool:
    """A gauntlet's reference has the same deals against every launched bot."""
    pair = [one for one in store.entrants(match_id.tournament) if one.number in match_id[1:3]]
    return any(one.reference for one in pair) and all(one.spec["kind"] != "remote" for one in pair)
