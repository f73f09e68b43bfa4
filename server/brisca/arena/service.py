"""Serves the arena's API calls for access tokens, tournaments and results.

The caller's permissions have been checked before any of these methods runs. Methods are named as in
arena.proto. The other calls are in `team_service.py`, `challenges.py` and `noticeboard.py`.
"""

import asyncio
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from brisca.arena import messages, queries
from brisca.arena.authorisation import Caller, Send
from brisca.arena.queries import QueryThread
from brisca.arena.registry import Registry
from brisca.arena.submissions import Submissions
from brisca.arena.tournaments import Tournaments, plan_for_arena
from brisca.config.arena_settings import ArenaSettings
from brisca.config.settings import Settings, merged, settings_from
from brisca.config.spec import BotSpec
from brisca.config.tournament_file import MOST_BOTS
from brisca.errors import UsageError
from brisca.match.ids import MatchId
from brisca.records import search
from brisca.records.store import Store
from brisca.records.tournament_lists import tournaments_before
from brisca.referee.requests import Refusal
from brisca.referee.tokens import new_token
from brisca.text import count
from brisca.v1 import arena_pb2 as api

Item = TypeVar("Item")

_USUAL_PAGE = 100
_LARGEST_PAGE = 1000
_TOURNAMENTS_A_PAGE = 50
_WATCHED_AT_ONCE = 500
_WATCH_SECONDS = 0.2
"""The seconds that `WatchTournament` waits for more results to gather once it has sent all of them."""


class ArenaService:
    """Serves the API calls that manage tokens and tournaments and that read results."""

    def __init__(
        self,
        settings: ArenaSettings,
        registry: Registry,
        tournaments: Tournaments,
        stored: QueryThread,
        submissions: Submissions,
    ) -> None:
        self._announced = settings.model_dump(include={"rules", "clock", "faults"})
        """The arena's default game rules, time limits and penalties for bots' errors, as shown on its front
        page.
        """
        self._registry = registry
        self._tournaments = tournaments
        self._queries = stored
        self._submissions = submissions
        self._change = registry.change

    async def BatchCreateBots(
        self, request: api.BatchCreateBotsRequest, _: Caller
    ) -> api.BatchCreateBotsResponse:
        issued = await self._change(partial(self._registry.add, request.names, by_invite=request.by_invite))
        return api.BatchCreateBotsResponse(
            issued=[
                api.IssuedToken(bot=registration.to_message(), token=token) for registration, token in issued
            ]
        )

    async def ListBots(self, request: api.ListBotsRequest, _: Caller) -> api.ListBotsResponse:
        registrations, size = self._registry.registrations, _page_size(request.page_size)
        keys = sorted(key for key in registrations if key > request.page_token)
        page, token = _page(keys, size, str)
        return api.ListBotsResponse(
            bots=[registrations[key].to_message() for key in page], next_page_token=token
        )

    async def RekeyBot(self, request: api.RekeyBotRequest, _: Caller) -> api.RekeyBotResponse:
        registration, token = self._registry.named(request.name), new_token()

        async def replace_token() -> None:
            if request.replaced_token_hash not in (b"", registration.token_hash):
                raise Refusal("FAILED_PRECONDITION", "that token has already been revoked or replaced")
            await self._registry.replace_token(registration, token, by_team=bool(request.replaced_token_hash))

        await self._change(replace_token)
        return api.RekeyBotResponse(issued=api.IssuedToken(bot=registration.to_message(), token=token))

    async def RevokeBot(self, request: api.RevokeBotRequest, _: Caller) -> api.RevokeBotResponse:
        registration = self._registry.named(request.name)
        await self._change(partial(self._registry.replace_token, registration, None))
        return api.RevokeBotResponse(bot=registration.to_message())

    async def CreateTournament(
        self, request: api.CreateTournamentRequest, caller: Caller
    ) -> api.CreateTournamentResponse:
        values = merged(self._announced, messages.settings_values(request.settings))
        if request.references and "stage" not in values:
            values.setdefault("schedule", "gauntlet")
        settings = settings_from(values)
        if request.validate_only:
            return await self._preview(settings, self._entrants(request))
        number = await self._change(lambda: self._tournaments.create(settings, self._entrants(request)))
        return api.CreateTournamentResponse(tournament=await self._describe(str(number), caller))

    async def _preview(self, settings: Settings, bots: list[BotSpec]) -> api.CreateTournamentResponse:
        plan = plan_for_arena(settings, bots)
        estimate = await self._tournaments.estimate(plan)
        entering = {bot.name for bot in plan.bots}
        return api.CreateTournamentResponse(
            tournament=api.Tournament(
                settings=messages.settings_message(plan.settings.model_dump()),
                bots=[bot.name for bot in plan.bots if not bot.reference],
                references=[bot.name for bot in plan.bots if bot.reference],
                scheduled_matches=estimate.matches,
            ),
            preview=api.TournamentPreview(
                duration={"seconds": math.ceil(estimate.seconds)},
                untimed_bots=estimate.untimed_bots,
                versions={bot.name: bot.hosted_version for bot in plan.bots if bot.hosted_version},
                left_out={
                    bot.name: self._registry.why_unrated(bot) or "is not among the bots that were named."
                    for bot in self._registry.registrations.values()
                    if bot.name not in entering
                },
            ),
        )

    def _entrants(self, request: api.CreateTournamentRequest) -> list[BotSpec]:
        self._submissions.require_final_versions(request.bots and [*request.bots, *request.references])
        names = request.bots or [bot.name for bot in self._registry.eligible()]
        bots: dict[str, BotSpec] = {}
        for bot in map(self._registry.entrant, names):
            if bots.setdefault(bot.name, bot) is not bot:
                raise UsageError(f"{bot.name} is named twice, but a bot can enter only once")
        for bot in map(self._registry.entrant, request.references):
            bots[bot.name] = replace(bot, reference=True)
        if not 2 <= len(bots) <= MOST_BOTS:
            raise UsageError(f"that makes {count(len(bots), 'bot')}, but a tournament has 2 to {MOST_BOTS}")
        return list(bots.values())

    async def GetTournament(
        self, request: api.GetTournamentRequest, caller: Caller
    ) -> api.GetTournamentResponse:
        def standings(store: Store) -> api.GetTournamentResponse:
            number = queries.find(store, request.tournament, caller.reader).id
            board = self._queries.results.board(store, number, running=True)
            return messages.standings(board, caller.reader)

        return await self._queries.read(caller, standings)

    async def ListTournaments(
        self, request: api.ListTournamentsRequest, caller: Caller
    ) -> api.ListTournamentsResponse:
        size = min(request.page_size or _TOURNAMENTS_A_PAGE, _TOURNAMENTS_A_PAGE)
        before = _number(request.page_token, "page_token") if request.page_token else None
        found = await self._queries.read(
            caller,
            lambda store: [
                queries.describe(store, one) for one in tournaments_before(store, before, size + 1)
            ],
        )
        page, token = _page(found, size, lambda last: str(last.id))
        return api.ListTournamentsResponse(tournaments=page, next_page_token=token)

    async def CancelTournament(
        self, request: api.CancelTournamentRequest, caller: Caller
    ) -> api.CancelTournamentResponse:
        number = (await self._describe(request.tournament, caller)).id
        was_running = await self._change(partial(self._tournaments.cancel, number))
        tournament = await self._describe(str(number), caller)
        if not was_running and tournament.state == api.TOURNAMENT_STATE_FINISHED:
            raise Refusal(
                "FAILED_PRECONDITION", f"tournament {number} has finished: there is nothing to cancel"
            )
        return api.CancelTournamentResponse(tournament=tournament)

    async def WatchTournament(self, request: api.WatchTournamentRequest, caller: Caller, send: Send) -> None:
        """Stream a tournament's matches to the caller as they are stored, until the tournament ends.

        Each watcher reads the database at its own pace, so nothing is queued in memory for a slow watcher.
        """
        read = partial(self._queries.read, caller)
        cursor = _number(request.cursor or "0", "cursor")
        number = (await read(partial(queries.find, wanted=request.tournament, reader=caller.reader))).id
        # Waiting for this lock ensures that a tournament which has just been created is listed as running.
        async with self._tournaments.changing:
            pass
        before, _, latest = await read(partial(search.span, tournament=number))
        if cursor > latest:
            raise Refusal("OUT_OF_RANGE", "the cursor is past every stored match. Watch again without one.")
        since = partial(queries.stored_since, tournament=number)
        cursor, first = max(cursor, before), True
        while True:
            # The event is fetched before the read, so that a commit just after the read is not missed.
            running = self._tournaments.running.get(number)
            news = running.news if running else None
            found, cursor = await read(partial(since, cursor=cursor, most=_WATCHED_AT_ONCE))
            if found or first:
                await send(api.WatchTournamentResponse(matches=found, cursor=str(cursor)))
            first = False
            if len(found) < _WATCHED_AT_ONCE:
                if news is None:
                    return
                await asyncio.sleep(_WATCH_SECONDS)
                await news.wait()

    async def ListMatches(self, request: api.ListMatchesRequest, caller: Caller) -> api.ListMatchesResponse:
        size = _page_size(request.page_size)
        try:
            after = MatchId.parse(request.page_token) if request.page_token else None
        except ValueError:
            raise UsageError("page_token is not one that the arena gave") from None
        found = await self._queries.read(
            caller,
            lambda store: queries.matches_after(
                store, queries.find(store, request.tournament, caller.reader).id, request.bot, after, size + 1
            ),
        )
        page, token = _page(found, size, lambda last: last.match_id)
        return api.ListMatchesResponse(matches=page, next_page_token=token)

    async def GetReplay(self, request: api.GetReplayRequest, caller: Caller) -> api.GetReplayResponse:
        try:
            match_id = MatchId.parse(request.match_id[:100])
        except ValueError as error:
            raise UsageError(str(error)) from None
        running = match_id.tournament in self._tournaments.running
        replay = await self._queries.read(
            caller,
            lambda store: queries.replay_for(
                store, self._queries.results, match_id, caller.reader, running=running
            ),
        )
        return api.GetReplayResponse(replay=replay)

    async def GetLeague(self, _: api.GetLeagueRequest, caller: Caller) -> api.GetLeagueResponse:
        rated, league = await self._queries.read(caller, self._queries.results.league)
        return api.GetLeagueResponse(rows=map(messages.league_row, league.rows), tournaments=rated)

    async def _describe(self, wanted: str, caller: Caller) -> api.Tournament:
        return await self._queries.read(
            caller, lambda store: queries.describe(store, queries.find(store, wanted, caller.reader))
        )


def _page_size(asked: int) -> int:
    return min(asked or _USUAL_PAGE, _LARGEST_PAGE)


def _page(found: Sequence[Item], size: int, token_after: Callable[[Item], str]) -> tuple[Sequence[Item], str]:
    """Return the first `size` items, and the token of the next page, which is "" if there are no more.

    The token is made from the page's last item and is not an offset, so insertions do not shift later pages.
    """
    return found[:size], token_after(found[size - 1]) if len(found) > size else ""


def _number(text: str, field: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise UsageError(f"{field} is not one that the arena gave")
    return int(text)
