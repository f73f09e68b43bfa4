"""Serves `CreateChallenge`, the API call with which a team asks for unrated matches.

The team plays either with its currently selected upload, or with the unsubmitted code in its web editor.
"""

import asyncio
import hashlib
import secrets
import time
from dataclasses import replace
from functools import partial

from brisca.arena import queries
from brisca.arena.authorisation import Caller
from brisca.arena.folder import ArenaFolder
from brisca.arena.queries import QueryThread
from brisca.arena.registry import Registration, Registry
from brisca.arena.tournaments import Tournaments
from brisca.arena.version_files import remove
from brisca.arena.versions import as_hosted
from brisca.config.arena_settings import MOST_DRAFT_BYTES, ArenaSettings, ChallengeSettings
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.records.folder import write_whole
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.records.tournament_lists import challenge_times
from brisca.referee.requests import Refusal
from brisca.text import count, duration
from brisca.v1 import arena_pb2 as api

DRAFT_FILE = "bot.py"
_HOUR = 3600


class Challenges:
    """Starts the unrated matches that teams ask for, within the arena's limits.

    One such request is called a challenge. The team may play it with an uploaded bot, or with the unsubmitted
    code in its web editor.
    """

    def __init__(
        self,
        folder: ArenaFolder,
        settings: ArenaSettings,
        registry: Registry,
        tournaments: Tournaments,
        stored: QueryThread,
        recorder: Recorder,
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._registry = registry
        self._tournaments = tournaments
        self._queries = stored
        self._recorder = recorder

    async def CreateChallenge(
        self, request: api.CreateChallengeRequest, caller: Caller
    ) -> api.CreateChallengeResponse:
        bot = self._registry.acting(caller, request.bot)
        if len(request.draft.encode()) > MOST_DRAFT_BYTES:
            raise UsageError(
                f"a draft may have {MOST_DRAFT_BYTES // 2**10} KiB. Submit a larger bot as a file."
            )
        start = partial(self._start, bot, request.opponent.strip(), request.draft)
        number = await self._registry.change(start)
        made = await self._queries.read(
            caller, lambda store: queries.describe(store, store.tournament(number))
        )
        return api.CreateChallengeResponse(tournament=made)

    async def _start(self, bot: Registration, opponent: str, draft: str) -> int:
        limits, own = self._settings.challenges, self._registry.active(bot)
        if not limits.per_hour:
            raise Refusal("FAILED_PRECONDITION", "this arena has turned challenges off")
        if draft and not self._settings.submissions.enabled:
            raise Refusal("FAILED_PRECONDITION", "this arena runs no team's code: connect your bot to it")
        if not (own or draft):
            raise Refusal(
                "FAILED_PRECONDITION", f"a challenge is between hosted bots, and {bot.name} has none"
            )
        other = self._opponent(bot, opponent)
        if draft and other.kind != "house":
            raise UsageError("a draft plays only house bots. Submit it to challenge a team.")
        await self._check_limits(bot.name)
        await self._end_last_trial(bot.name)
        if draft or not own:
            own = await asyncio.to_thread(self._store_draft, bot.name, draft)
        settings = self._settings.of_a_tournament().model_copy(
            update={"name": "trial" if draft else "challenge", "matches": limits.matches}
        )
        # A draft is stopped after one timeout or crash, because each further one would only keep its author
        # waiting.
        if draft:
            settings = settings.model_copy(
                update={"faults": settings.faults.model_copy(update={"bench_after": 1})}
            )
        bots = [replace(spec, in_challenge=True) for spec in (own, other)]
        return await self._tournaments.create(settings, bots, challenge=True)

    def _opponent(self, bot: Registration, name: str) -> BotSpec:
        if (other := self._registry.entrant(name)).name == bot.name:
            raise UsageError("a team cannot challenge itself")
        if other.remote:
            raise Refusal(
                "FAILED_PRECONDITION", f"a challenge is between hosted bots, and {other.name} has none"
            )
        if other.hosted and not bot.team.approved:
            raise Refusal(
                "FAILED_PRECONDITION", f"until {bot.name} is approved, it may challenge only house bots"
            )
        return other

    async def _check_limits(self, team: str) -> None:
        limits = self._settings.challenges
        left, wait = await self._recorder.call(partial(challenges_left, team=team, limits=limits))
        if not left:
            why = f"a team may make {count(limits.per_hour, 'challenge')} an hour, counting its trials."
            raise Refusal(
                "RESOURCE_EXHAUSTED", f"{why} Try again in {duration(wait)}, or play on your own machine."
            )

    async def _end_last_trial(self, team: str) -> None:
        """Make sure that the team has no challenge (a set of unrated matches) running before it starts
        another.

        A running challenge that tries out the code in the team's editor is cancelled, because that code may
        be stuck in a loop. If any other challenge of the team is running, the new request is refused.
        """
        for number, running in list(self._tournaments.running.items()):
            challenger = running.runner.bots[0]
            if running.runner.tournament.options.challenge and challenger.name == team:
                if not challenger.draft:
                    raise Refusal("RESOURCE_EXHAUSTED", "the team's last challenge is not over yet")
                await self._tournaments.cancel(number)

    def _store_draft(self, team: str, source: str) -> BotSpec:
        """Save `source`, the code in the team's web editor, in a folder of its own, and return how to run it.

        The files and logs of the code that the team last ran from the editor are removed.
        """
        prefix, label = f"draft-{hashlib.sha256(team.encode()).hexdigest()[:16]}-", secrets.token_hex(4)
        for old in (*self._folder.unpacked.glob(f"{prefix}*"), *self._folder.draft_logs(team)):
            remove(old)
        home = self._folder.unpacked / f"{prefix}{label}"
        write_whole(home / DRAFT_FILE, source)
        spec = BotSpec(team, "python", (str(home / DRAFT_FILE),), dir=str(home), folder=True, draft=label)
        return as_hosted(spec, self._folder.unpacked, self._settings.submissions)


def challenges_left(store: Store, team: str, limits: ChallengeSettings) -> tuple[int, int]:
    """Return how many more challenges (requests for unrated matches) the team may make, and when.

    The result is the number of challenges left now, and the seconds until another is allowed. The seconds are
    0 if the team has challenges left, or if challenges are turned off.
    """
    made = challenge_times(store, team, time.time() - _HOUR)
    if len(made) < limits.per_hour or not limits.per_hour:
        return max(limits.per_hour - len(made), 0), 0
    return 0, max(round(made[-limits.per_hour] + _HOUR - time.time()), 1)
