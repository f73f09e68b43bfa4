"""ArenaService's calls for submissions, versions, approval and challenges, named as in arena.proto."""

import asyncio
import time
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial

from brisca.arena import messages, queries
from brisca.arena.authorisation import Caller
from brisca.arena.build_queue import BuildQueue
from brisca.arena.history import RatingHistory
from brisca.arena.league import strike
from brisca.arena.queries import QueryThread
from brisca.arena.registry import Registration, Registry
from brisca.arena.submissions import Submissions
from brisca.arena.tournaments import Tournaments
from brisca.config.arena_settings import MOST_TEXT, ArenaSettings
from brisca.errors import UsageError
from brisca.records import teams
from brisca.records.recorder import Recorder
from brisca.referee.requests import Refusal
from brisca.text import count, duration, printable
from brisca.v1 import arena_pb2 as api

_HOUR = 3600
_POLL_SECONDS = 0.3


class TeamService:
    def __init__(
        self,
        settings: ArenaSettings,
        registry: Registry,
        submissions: Submissions,
        builds: BuildQueue,
        tournaments: Tournaments,
        history: RatingHistory,
        stored: QueryThread,
        recorder: Recorder,
    ) -> None:
        self._settings = settings
        self._registry = registry
        self._submissions = submissions
        self._builds = builds
        self._tournaments = tournaments
        self._history = history
        self._queries = stored
        self._recorder = recorder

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
        rows = await self._queries.read(
            caller, lambda store: self._queries.results.league(store)[1].versions_of(bot.name)
        )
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
            lambda: self._registry.set_team(bot, bot.team._replace(approved=True), lambda _: None)
        )
        return api.ApproveBotResponse(bot=bot.to_message())

    async def StrikeBot(self, request: api.StrikeBotRequest, _: Caller) -> api.StrikeBotResponse:
        bot = self._registry.named(request.name)
        if len(request.reason) > MOST_TEXT:
            raise UsageError(f"a reason may have {MOST_TEXT} characters")
        work = partial(strike, name=bot.name, reason=printable(request.reason.strip()), undo=request.undo)

        async def change() -> int:
            matches = await self._registry.set_team(bot, bot.team._replace(approved=request.undo), work)
            self._history.refresh()
            if not request.undo:
                await self._builds.hold(bot.name)
            return matches

        matches = await self._registry.change(change)
        return api.StrikeBotResponse(bot=bot.to_message(), matches=matches)

    async def CreateChallenge(
        self, request: api.CreateChallengeRequest, caller: Caller
    ) -> api.CreateChallengeResponse:
        bot = self._registry.acting(caller, request.bot)
        number = await self._registry.change(partial(self._challenge, bot, request.opponent.strip()))
        made = await self._queries.read(
            caller, lambda store: queries.describe(store, store.tournament(number))
        )
        return api.CreateChallengeResponse(tournament=made)

    async def _challenge(self, bot: Registration, opponent: str) -> int:
        limits = self._settings.challenges
        if not limits.per_hour:
            raise Refusal("FAILED_PRECONDITION", "this arena has turned challenges off")
        if not (own := self._registry.active(bot)):
            raise Refusal(
                "FAILED_PRECONDITION", f"a challenge is between hosted bots, and {bot.name} has none"
            )
        if (other := self._registry.entrant(opponent)).name == bot.name:
            raise UsageError("a team cannot challenge itself")
        if other.remote:
            raise Refusal(
                "FAILED_PRECONDITION", f"a challenge is between hosted bots, and {other.name} has none"
            )
        if other.hosted_version and not bot.team.approved:
            raise Refusal(
                "FAILED_PRECONDITION", f"until {bot.name} is approved, it may challenge only house bots"
            )
        for running in self._tournaments.running.values():
            if running.runner.tournament.options.challenge and running.runner.bots[0].name == bot.name:
                raise Refusal("RESOURCE_EXHAUSTED", "the team's last challenge is not over yet")
        made = await self._recorder.call(lambda store: store.challenge_times(bot.name, time.time() - _HOUR))
        if len(made) >= limits.per_hour:
            wait = duration(max(round(made[-limits.per_hour] + _HOUR - time.time()), 1))
            why = f"a team may make {count(limits.per_hour, 'challenge')} an hour. Try again in {wait}."
            raise Refusal("RESOURCE_EXHAUSTED", why)
        settings = self._settings.of_a_tournament().model_copy(
            update={"name": "challenge", "matches": limits.matches}
        )
        bots = [replace(spec, in_challenge=True) for spec in (own, other)]
        return await self._tournaments.create(settings, bots, challenge=True)
