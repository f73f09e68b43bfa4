"""Reads the database for the API on a separate thread and connection, so that no read delays a commit."""

import asyncio
import time
from collections.abc import Callable

from brisca.arena import messages
from brisca.arena.authorisation import Caller
from brisca.config.naming import find_entrant
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.records import search
from brisca.records.recorder import Answer, Recorder
from brisca.records.store import Store, Tournament
from brisca.referee.requests import Refusal
from brisca.results.cache import ResultsCache
from brisca.results.privacy import Reader
from brisca.results.summary import progress_of
from brisca.tasks import to_the_end
from brisca.v1 import arena_pb2, replay_pb2

_CACHED_TOURNAMENTS = 4
_REST = 4
"""How long the database thread pauses after a team's query, as a multiple of the query's CPU time.

Only the teams' queries wait for the pause. Queries share the Python interpreter with the code that times the
matches, and must not starve it.
"""


class QueryThread:
    """Runs the API's database reads one at a time, and limits how much time the teams' reads may take."""

    def __init__(self, reader: Recorder) -> None:
        self.results = ResultsCache(_CACHED_TOURNAMENTS, fingerprints=True)
        """The cache of tournament standings. Only the functions that `read` runs on its thread may use it."""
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
            await asyncio.sleep(self._rested - time.monotonic())
            return await self._reader.call(timed)

        if caller.bot is None:
            return await self._reader.call(timed)
        # Each team has one place in the queue. A cancelled call keeps the teams' lock until its read ends,
        # because the thread stays busy until then.
        async with caller.turn:
            return await to_the_end(self._bots_turn, in_turn)


def find(store: Store, wanted: str, reader: Reader) -> Tournament:
    if not wanted:
        raise UsageError("the request names no tournament: give its id or its name")
    if (tournament := store.find_tournament(wanted)) and reader.sees_tournament(store, tournament):
        return tournament
    raise Refusal("NOT_FOUND", f"there is no tournament {shown(wanted)}")


def describe(store: Store, tournament: Tournament) -> arena_pb2.Tournament:
    return messages.tournament(tournament, store.entrants(tournament.id), *progress_of(store, tournament))


def is_over(store: Store, tournament: Tournament) -> bool:
    return progress_of(store, tournament)[0] != "running"


def matches_after(
    store: Store, number: int, bot: str, after: MatchId | None, most: int
) -> list[arena_pb2.Match]:
    """Return up to `most` matches of tournament `number` that follow `after` in the schedule's order.

    If `bot` is not empty, only that bot's matches are returned.
    """
    entrant = find_entrant(entrants := store.entrants(number), bot)
    if bot and not entrant:
        raise Refusal("NOT_FOUND", f"no bot in tournament {number} is named {shown(bot)}")
    found = search.find_matches(store, number, most, bot=entrant and entrant.number, after=after)
    return messages.matches(found, entrants)


def stored_since(store: Store, tournament: int, cursor: int, most: int) -> tuple[list[arena_pb2.Match], int]:
    results, cursor = search.stored_since(store, tournament, cursor, most)
    return messages.matches(results, store.entrants(tournament) if results else []), cursor


def replay_for(
    store: Store, results: ResultsCache, match_id: MatchId, reader: Reader, *, running: bool
) -> replay_pb2.Replay:
    replay = store.replay(match_id)
    if replay is None or not reader.sees_tournament(store, store.tournament(match_id.tournament)):
        raise Refusal("NOT_FOUND", f"match {match_id} is not among the finished matches")
    board = results.board(store, match_id.tournament, running=running)
    pair = [entrant for entrant in board.entrants if entrant.number in match_id[1:3]]
    # The admin must wait for the replay too, because a program that holds the admin token may be feeding a
    # public display.
    if not reader._replace(organiser=False).sees_replays_of(board, pair):
        why = f"other pairings get the cards of match {match_id}, so its replay waits for the gauntlet's end"
        raise Refusal("FAILED_PRECONDITION", why)
    return reader.among(pair).redacted(replay)
