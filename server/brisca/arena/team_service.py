"""Serves the API calls for uploading a bot, managing its uploaded versions and approving a team.

The methods are named as in arena.proto.
"""

import asyncio
from collections.abc import AsyncIterator
from functools import partial

from brisca.arena import messages
from brisca.arena.authorisation import Caller, Send
from brisca.arena.build_queue import BuildQueue
from brisca.arena.folder import ArenaFolder
from brisca.arena.history import RatingHistory
from brisca.arena.queries import QueryThread
from brisca.arena.registry import Registry
from brisca.arena.strike import strike
from brisca.arena.submissions import Submissions
from brisca.arena.version_files import open_source
from brisca.config.arena_settings import MOST_TEXT
from brisca.errors import UsageError
from brisca.records import teams
from brisca.records.store import Store
from brisca.referee.requests import Refusal
from brisca.referee.runtime import Log
from brisca.safe_text import printable
from brisca.v1 import arena_pb2 as api

_CHUNK = 256 * 2**10
_POLL_SECONDS = 0.3


class TeamService:
    """Serves the API calls that are about one team."""

    def __init__(
        self,
        folder: ArenaFolder,
        registry: Registry,
        submissions: Submissions,
        builds: BuildQueue,
        history: RatingHistory,
        stored: QueryThread,
        log: Log,
    ) -> None:
        self._folder = folder
        self._registry = registry
        self._submissions = submissions
        self._builds = builds
        self._history = history
        self._queries = stored
        self._log = log

    async def SubmitBot(
        self, requests: AsyncIterator[api.SubmitBotRequest], caller: Caller
    ) -> api.SubmitBotResponse:
        submission = await self._submissions.receive(requests, caller)
        return api.SubmitBotResponse(submission=await self._submission(submission.id, caller))

    async def GetSubmission(
        self, request: api.GetSubmissionRequest, caller: Caller
    ) -> api.GetSubmissionResponse:
        return api.GetSubmissionResponse(submission=await self._submission(request.id, caller))

    async def _submission(self, number: int, caller: Caller) -> api.Submission:
        found = await self._queries.read(caller, partial(teams.find_submission, number=number))
        if not found or caller.bot not in (None, found.team):
            raise Refusal("NOT_FOUND", f"there is no submission {number} of yours")
        return messages.submission(found)

    async def ListVersions(
        self, request: api.ListVersionsRequest, caller: Caller
    ) -> api.ListVersionsResponse:
        bot = self._registry.acting(caller, request.bot)
        rows = await self._queries.read(caller, lambda store: self._queries.results.versions(store, bot.name))
        return api.ListVersionsResponse(
            versions=[
                api.Version(
                    number=version.number,
                    active=version.number == bot.team.active,
                    create_time=messages.timestamp(version.received),
                    league=messages.league_row(rows[version.number]) if version.number in rows else None,
                )
                for version in bot.versions
            ]
        )

    async def ActivateVersion(
        self, request: api.ActivateVersionRequest, caller: Caller
    ) -> api.ActivateVersionResponse:
        bot = self._registry.acting(caller, request.bot)
        if not (rebuild := await self._submissions.activate(bot, request.version, caller)):
            return api.ActivateVersionResponse(bot=bot.to_message())
        if not request.return_at_once:
            await self._await_rebuild(rebuild.id, caller)
        submission = await self._submission(rebuild.id, caller)
        return api.ActivateVersionResponse(bot=bot.to_message(), submission=submission)

    async def _await_rebuild(self, number: int, caller: Caller) -> None:
        while (now := await self._submission(number, caller)).state != api.SUBMISSION_STATE_ACCEPTED:
            if now.state == api.SUBMISSION_STATE_REFUSED or now.needs_organiser:
                why = now.waiting or f"It was refused as submission {number}, whose findings say why."
                raise Refusal("FAILED_PRECONDITION", f"version {now.version} has to be built again. {why}")
            await asyncio.sleep(_POLL_SECONDS)

    async def ApproveBot(self, request: api.ApproveBotRequest, _: Caller) -> api.ApproveBotResponse:
        bot = self._registry.named(request.name)
        await self._registry.change(
            lambda: self._registry.set_team(
                bot, bot.team._replace(approved=True, struck=None), lambda _: None
            )
        )
        self._log.info("approved", bot=bot.name)
        return api.ApproveBotResponse(bot=bot.to_message())

    async def StrikeBot(self, request: api.StrikeBotRequest, _: Caller) -> api.StrikeBotResponse:
        bot = self._registry.named(request.name)
        if len(request.reason) > MOST_TEXT:
            raise UsageError(f"a reason may have {MOST_TEXT} characters")
        reason = printable(request.reason.strip())

        def write(store: Store) -> int:
            matches = strike(store, bot.name, reason, undo=request.undo, everywhere=request.everywhere)
            if request.undo and not matches and bot.team.struck is None:
                raise UsageError(f"{bot.name} is struck from no tournament. To let it be rated, approve it.")
            return sum(matches)

        async def change() -> int:
            team = bot.team._replace(approved=request.undo, struck=None if request.undo else reason)
            matches = await self._registry.set_team(bot, team, write)
            self._log.info("reinstated" if request.undo else "struck", bot=bot.name, reason=reason)
            self._history.refresh()
            if not request.undo:
                await self._builds.review()
            return matches

        matches = await self._registry.change(change)
        return api.StrikeBotResponse(bot=bot.to_message(), matches=matches)

    async def GetSource(self, request: api.GetSourceRequest, _: Caller, send: Send) -> None:
        version = self._registry.named(request.bot).version(request.version)
        self._log.info("source_downloaded", bot=version.team, version=version.number)
        with await asyncio.to_thread(open_source, self._folder, version) as archive:
            while data := await asyncio.to_thread(archive.read, _CHUNK):
                await send(api.GetSourceResponse(data=data))
