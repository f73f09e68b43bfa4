"""The queue of submitted bots that have not yet been accepted or refused.

The queue decides which submission is built next, and records why the others are waiting.
"""

import asyncio
import contextlib
import re
import shutil
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from brisca.arena.build_attempt import BuildAttempt
from brisca.arena.build_messages import BuildOrder, Fields
from brisca.arena.folder import ArenaFolder
from brisca.arena.registry import Registration, Registry
from brisca.arena.version_files import VersionFiles, remove, size_of
from brisca.config.arena_settings import ArenaSettings
from brisca.launching.registries import machine_registries
from brisca.records import teams
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.records.teams import Submission, Version
from brisca.scheduler.workers.machine import Machine
from brisca.tasks import to_the_end

_LEAST_BUILDERS = 2
_CORES_FOR_A_BUILDER = 4
_UPLOAD_NAME = re.compile(r"[0-9a-f]{16}\.(part|upload)")
"""Matches the file name of an upload, which ends in ".part" while it arrives and in ".upload" afterwards."""
_REVIEW_SECONDS = 1.0
_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 600.0
"""The shortest and the longest wait, in seconds, before a failed build attempt is repeated.

The wait doubles with each failure.
"""
_STRUCK = "The team was struck from the league. The submission will be built if the team is approved again."
_REVOKED = "The team's token is revoked. The submission will be built if the team gets a new one."
_TURNED_OFF = "The organiser has turned submissions off. This one will be built if they are turned on again."
_IN_LINE: Fields = {"waits_for": "", "reason": ""}


@dataclass
class _Retry:
    """Counts the failed attempts to build one submission, and says when it may be tried again.

    The next attempt may have to wait until the time `not_before`, or until `needs_disk` bytes are free.
    """

    failures: int = 0
    kills: int = 0
    not_before: float = 0.0
    needs_disk: int = 0


@dataclass
class _Build:
    """A submitted bot that is being built and tested right now."""

    submission: int
    attempt: asyncio.Task[Fields]
    """The task that runs the child process which builds the bot.

    Cancelling the task kills the process, and puts the submitted bot back in the queue.
    """
    finishing: asyncio.Task[None]


class BuildQueue:
    """Queues the teams' submitted bots, and builds and checks each of them in a child process.

    A submission stays in the queue until it is accepted, or is refused because of a problem in the bot
    itself. Teams that the organiser has approved come first, and otherwise the teams take turns. Only one
    submission of a team is built at a time.
    """

    def __init__(
        self,
        folder: ArenaFolder,
        settings: ArenaSettings,
        hidden: Sequence[Path],
        machine: Machine,
        registry: Registry,
        files: VersionFiles,
        recorder: Recorder,
    ) -> None:
        self.pending: dict[int, Submission] = {}
        """The submissions that are not yet accepted or refused, by id and oldest first.

        The submissions that are being built are included.
        """
        self._folder = folder
        self._settings = settings.submissions
        self._registry = registry
        self._files = files
        self._recorder = recorder
        self._machine = machine
        self._runtime = machine.referee.runtime
        self._builders = max(machine.referee.concurrency // _CORES_FOR_A_BUILDER, _LEAST_BUILDERS)
        allowed = settings.submissions.registries
        self.registries = machine_registries() if allowed is None else allowed
        self._order = partial(BuildOrder, folder, settings, self.registries, list(hidden))
        self._building: dict[str, _Build] = {}
        """The builds under way, by team, in the order in which they began."""
        self._last_turn: dict[str, float] = {}
        self._retries: dict[int, _Retry] = {}
        self._reviewing = asyncio.Lock()
        self._changed = asyncio.Event()

    def recover(self, store: Store) -> None:
        """Delete the files of interrupted builds, and requeue the submitted bots that still await a build.

        This is called when the arena starts.
        """
        folder, stored = self._folder, teams.pending_submissions(store)
        # The organiser may keep files of their own in these folders, so only the arena's names are touched.
        # A version that was half built is in `unpacked`, and goes when its submission is built again.
        waiting = {submission.upload for submission in stored}
        for path in folder.uploads.glob("*"):
            if _UPLOAD_NAME.fullmatch(path.name) and path.name not in waiting:
                remove(path)
        for path in folder.building.glob("*"):
            if path.name.isdecimal() or path == folder.removed:
                remove(path)
        for bot in self._registry.registrations.values():
            active, asked = bot.team.active, {each.version for each in stored if each.team == bot.name}
            if active not in bot.built | asked and folder.source(bot.name, active).exists():
                stored.append(teams.add_submission(store, bot.name, bot.team.chosen, "", active))
        self.pending = {each.id: each._replace(state="queued", findings=[]) for each in stored}
        teams.update_submissions(store, self.pending.values())
        if self._settings.enabled:
            for place in (folder.building, folder.unpacked, folder.uploads, folder.sources):
                place.mkdir(mode=0o700, exist_ok=True)

    def add(self, submission: Submission) -> None:
        self.pending[submission.id] = submission
        self._changed.set()

    def pending_of(self, team: str) -> list[Submission]:
        return [submission for submission in self.pending.values() if submission.team == team]

    async def run(self) -> None:
        """Check the queue whenever it changes, and start and stop builds, until this task is cancelled."""
        while True:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), _REVIEW_SECONDS)
            self._changed.clear()
            await self.review()

    async def review(self) -> None:
        """Stop the builds that are no longer allowed, and start building queued bots if there is capacity.

        A build is no longer allowed if, for example, its team's access token has been revoked. Calling this
        from inside `Registry.change` can deadlock, because both take the same lock.
        """
        await to_the_end(self._reviewing, self._review)

    async def close(self) -> None:
        await self._reviewing.acquire()
        builds = list(self._building.values())
        for build in builds:
            _stop(build)
        await asyncio.gather(*(build.finishing for build in builds), return_exceptions=True)

    async def _review(self) -> None:
        await self._files.remove_unused(spared=self._building)
        changes = {number: self._obstacle(submission) for number, submission in self.pending.items()}
        for build in self._building.values():
            if changes.get(build.submission, _IN_LINE)["waits_for"]:
                _stop(build)
        under_way = {build.submission for build in self._building.values()}
        free = [each for number, each in self.pending.items() if not changes[number]["waits_for"]]
        line = self._in_turn([submission for submission in free if submission.id not in under_way])
        started = self._fill_builders(line)
        places = {submission.id: len(under_way) + place for place, submission in enumerate(line)}
        for number in changes:
            changes[number] = changes[number] | {"ahead": 0 if number in started else places.get(number, 0)}
        await self._update(changes)

    def _obstacle(self, submission: Submission) -> Fields:
        """Return the `waits_for` and `reason` fields that say why the submission cannot be built now.

        Both fields are empty if the submission only has to wait for its turn.
        """
        bot, retry = self._registry.named(submission.team), self._retries.get(submission.id)
        unchanged: Fields = {"waits_for": submission.waits_for, "reason": submission.reason}
        if bot.team.struck is not None:
            return {"waits_for": "organiser", "reason": _STRUCK}
        if submission.waits_for == "approval" and not bot.team.approved:
            return unchanged
        if bot.token_hash is None or not self._settings.enabled:
            return {"waits_for": "organiser", "reason": _REVOKED if self._settings.enabled else _TURNED_OFF}
        if retry and submission.waits_for == "retry" and time.monotonic() < retry.not_before:
            return unchanged
        if retry and submission.waits_for == "disk":
            return unchanged if shutil.disk_usage(self._folder.path).free < retry.needs_disk else _IN_LINE
        return _IN_LINE

    def _in_turn(self, submissions: Sequence[Submission]) -> list[Submission]:
        """Return the submissions in the order in which they are to be built."""
        turns_taken, keys = Counter(self._building.keys()), {}
        for submission in submissions:
            team = submission.team
            waiting_since = max(submission.received, self._last_turn.get(team, 0))
            keys[submission.id] = (not self._is_approved(team), turns_taken[team], waiting_since)
            turns_taken[team] += 1
        return sorted(submissions, key=lambda submission: keys[submission.id])

    def _is_approved(self, team: str) -> bool:
        return self._registry.named(team).team.approved

    def _fill_builders(self, line: Sequence[Submission]) -> set[int]:
        """Start building the submissions in `line`, in order, up to the limit on simultaneous builds.

        The result is the ids of the submissions that were started. If an approved team finds the limit
        reached, the build of an unapproved team is stopped to make room for it.
        """
        unapproved = [build for team, build in self._building.items() if not self._is_approved(team)]
        started, served = set(), set(self._building)
        for submission in line:
            if submission.team in served:
                continue
            served.add(submission.team)
            if len(self._building) < self._builders:
                self._start(submission)
                started.add(submission.id)
            elif unapproved and self._is_approved(submission.team):
                _stop(unapproved.pop())  # The approved team gets this builder at the next review.
        return started

    def _start(self, submission: Submission) -> None:
        bot, folder = self._registry.named(submission.team), self._folder
        upload = folder.uploads / submission.upload if submission.upload else None
        order = self._order(
            team=bot.name,
            approved=bot.team.approved,
            digests=[version.digest for version in bot.versions],
            built=set(bot.built),
            archive=upload or folder.source(bot.name, submission.version),
            version=submission.version,
            # An old version fitted in the quota once, so later sources do not keep a team from going back.
            sources=self._files.size_of_sources(bot) + size_of(upload) if upload else 0,
            scratch=folder.building / str(submission.id),
            kills=self._retries.get(submission.id, _Retry()).kills,
        )
        attempt = BuildAttempt(order, self._runtime.log)

        async def run() -> Fields:
            with self._machine.building():
                await self._update({submission.id: {"state": "building"}})
                return await attempt.run(lambda news: self._update({submission.id: news}))

        running = asyncio.create_task(run())
        finishing = asyncio.create_task(self._finish(bot, submission.id, attempt, running))
        self._building[bot.name] = _Build(submission.id, running, finishing)
        self._runtime.watch(finishing)

    async def _finish(
        self, bot: Registration, number: int, attempt: BuildAttempt, running: asyncio.Task[Fields]
    ) -> None:
        """Wait for an attempt to build submission `number` to end, and store the outcome.

        If the submission was neither accepted nor refused, it goes back in the queue.
        """
        await asyncio.wait([running])
        outcome = {} if running.cancelled() else running.result()
        await asyncio.to_thread(attempt.clean_up, accepted=outcome.get("state") == "accepted")
        if "state" in outcome:
            await self._registry.change(partial(self._conclude, bot, number, outcome, attempt))
            await asyncio.to_thread(self._files.remove_old_logs, bot)
        else:
            if outcome:
                self._plan_retry(number, outcome, attempt)
            held = self.pending[number].waits_for == "approval"
            await self._update({number: ({} if held else outcome) | {"state": "queued", "findings": []}})
        self._last_turn[bot.name] = time.time()
        del self._building[bot.name]
        self._changed.set()

    def _plan_retry(self, number: int, outcome: Fields, attempt: BuildAttempt) -> None:
        retry = self._retries.setdefault(number, _Retry())
        retry.needs_disk = attempt.report.needs_disk
        retry.kills += attempt.report.killed
        if outcome["waits_for"] == "retry":
            pause = min(_FIRST_PAUSE * 2 ** min(retry.failures, 20), _LONGEST_PAUSE)
            retry.failures, retry.not_before = retry.failures + 1, time.monotonic() + pause
        self._runtime.log.info("submission_waits", submission=number, **outcome)

    async def _conclude(self, bot: Registration, number: int, verdict: Fields, attempt: BuildAttempt) -> None:
        submission, version = self.pending[number]._replace(**verdict | _IN_LINE), None
        accepted, upload = submission.state == "accepted", self._folder.uploads / submission.upload
        report = attempt.report
        if accepted and report.spec and submission.version > len(bot.versions):
            version = Version(bot.name, submission.version, report.digest, report.spec, submission.received)
            await asyncio.to_thread(self._files.keep_source, version, upload)

        def write(store: Store) -> None:
            teams.update_submissions(store, [submission])
            if version:
                teams.add_version(store, version)

        team = bot.team
        if accepted and submission.received >= team.chosen:
            team = team._replace(active=submission.version, chosen=submission.received)
        # From here on a review must not write the submission, or it could undo the verdict.
        del self.pending[number]
        self._retries.pop(number, None)
        await self._registry.set_team(bot, team, write)
        bot.versions += filter(None, [version])
        if accepted:
            bot.built.add(submission.version)
        if submission.upload:
            upload.unlink(missing_ok=True)
        self._runtime.log.info(submission.state, bot=bot.name, submission=number, version=submission.version)

    async def _update(self, changes: dict[int, Fields]) -> None:
        """Update pending submissions in memory, and write the ones that changed to the database.

        `changes` maps the id of each submission to the new values of its fields.
        """
        updated = (self.pending[number]._replace(**fields) for number, fields in changes.items())
        if different := {each.id: each for each in updated if each != self.pending[each.id]}:
            self.pending |= different
            await self._recorder.call(partial(teams.update_submissions, submissions=different.values()))


def _stop(build: _Build) -> None:
    if not build.attempt.cancelling():
        build.attempt.cancel()
