"""Submissions that wait to be built and checked, and the builder processes that work on them."""

import asyncio
import contextlib
import json
import pickle
import re
import shutil
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from brisca.arena.builder import Order
from brisca.arena.folder import ArenaFolder
from brisca.arena.registry import Registration, Registry
from brisca.bots.registries import machine_registries
from brisca.check.findings import Finding
from brisca.config.arena_settings import ArenaSettings
from brisca.config.spec import BotSpec
from brisca.records import teams
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.records.teams import Submission, Version
from brisca.tournament.local_referee import LocalReferee

_LEAST_BUILDERS = 2
"""So that one team's slow build holds up no other's."""
_CORES_FOR_A_BUILDER = 4
_ATTEMPTS = 2
_UPLOAD_NAME = re.compile(r"[0-9a-f]{16}\.(part|upload)")
"""The names that `Submissions.receive` gives to an upload, while it arrives and once it is whole."""
_LONGEST_LINE = 4 * 2**20
_VERSIONS_WITH_LOGS = 10
_SPARE_DISK = 2**30
"""Left free for the results, whatever is built."""
_SPARE_SECONDS = 1800
"""For all that a builder does besides the build."""


class BuildQueue:
    """First come, first built, but a team's submissions are built one at a time."""

    def __init__(
        self,
        folder: ArenaFolder,
        settings: ArenaSettings,
        hidden: Sequence[Path],
        referee: LocalReferee,
        registry: Registry,
        recorder: Recorder,
    ) -> None:
        self.pending: list[Submission] = []
        """The oldest first, those that are being built too."""
        self._folder = folder
        self._settings = settings
        self._registry = registry
        self._recorder = recorder
        self._runtime = referee.runtime
        self._most = max(referee.dispatcher.concurrency // _CORES_FOR_A_BUILDER, _LEAST_BUILDERS)
        allowed = settings.submissions.registries
        self.registries = machine_registries() if allowed is None else allowed
        self._order = partial(Order, folder, settings, self.registries, list(hidden))
        self._building: dict[str, asyncio.Task[None]] = {}
        self._open = False

    def recover(self, store: Store) -> None:
        """Clear away what a killed arena left half done, and go on with what it had received."""
        folder, self.pending = self._folder, teams.pending_submissions(store)
        # The organiser may keep files of their own in these folders, so only the arena's names are touched.
        # A version that was half built is in `unpacked`, and goes when its submission is built again.
        waiting = {submission.upload for submission in self.pending}
        for path in folder.uploads.glob("*"):
            if _UPLOAD_NAME.fullmatch(path.name) and path.name not in waiting:
                _remove(path)
        for path in folder.building.glob("*"):
            if path.name.isdecimal():
                _remove(path)
        for submission in self.pending:
            teams.update_submission(store, submission._replace(state="queued", findings=[]))
        if self._settings.submissions.enabled:
            for place in (folder.building, folder.unpacked, folder.uploads):
                place.mkdir(mode=0o700, exist_ok=True)
            self._open = True
            self._start_more()

    def has_disk_for(self, size: int) -> bool:
        return shutil.disk_usage(self._folder.path).free >= size + _SPARE_DISK

    def add(self, submission: Submission) -> None:
        self.pending.append(submission)
        self._start_more()

    async def close(self) -> None:
        self._open = False
        for task in self._building.values():
            task.cancel()
        await asyncio.gather(*self._building.values(), return_exceptions=True)

    def _start_more(self) -> None:
        for submission in self.pending:
            if self._open and len(self._building) < self._most and submission.team not in self._building:
                self._building[submission.team] = asyncio.create_task(self._work_on(submission))
                self._runtime.watch(self._building[submission.team])

    async def _work_on(self, submission: Submission) -> None:
        bot = self._registry.named(submission.team)
        verdict: tuple[Submission, Version | None] | None
        with self._runtime.cores.lent(BotSpec("", cpus=self._settings.submissions.cpus).cores):
            # A builder may have been ended by a service manager's signal, or by the machine's trouble.
            for _ in range(_ATTEMPTS):
                if not self.has_disk_for(len(self._building) * self._settings.submissions.disk):
                    verdict = _arenas_fault(submission, "The arena's disk is nearly full")
                    break
                if verdict := await self._attempt(bot, submission):
                    break
            else:
                verdict = _arenas_fault(submission, "The arena failed while it worked on this")
        await self._registry.change(partial(self._conclude, bot, *verdict))
        await asyncio.to_thread(self._tidy, submission, len(bot.versions))
        del self._building[submission.team]
        self._start_more()

    async def _attempt(
        self, bot: Registration, submission: Submission
    ) -> tuple[Submission, Version | None] | None:
        """The finished submission and any new version, or None if the builder ended without a verdict."""
        scratch, digest, version = self._folder.building / str(submission.id), "", None
        submission = submission._replace(state="building", findings=[])
        digests = [each.digest for each in bot.versions]
        order = self._order(bot.name, digests, self._folder.uploads / submission.upload, scratch)
        await self._recorder.call(partial(teams.update_submission, submission=submission))
        try:
            patience = self._settings.submissions.build_time + _SPARE_SECONDS
            async with _builder(order) as lines, asyncio.timeout(patience):
                async for line in lines:
                    news: dict[str, Any] = json.loads(line)
                    digest = news.pop("digest", digest)
                    if spec := news.pop("spec", None):
                        version = Version(
                            bot.name, news["version"], digest, BotSpec.from_json(spec), submission.received
                        )
                    submission = submission._replace(**news)
                    if not submission.over:
                        await self._recorder.call(partial(teams.update_submission, submission=submission))
            trouble = "" if submission.over else (scratch / "errors").read_text(errors="replace")[-4000:]
        except (OSError, ValueError) as error:
            trouble = repr(error)
        if not submission.over:
            self._runtime.log.error("builder_failed", submission=submission.id, output=trouble)
        for path in (scratch, *([self._folder.unpacked / digest] if digest and not version else [])):
            await asyncio.to_thread(_remove, path)
        return (submission, version) if submission.over else None

    async def _conclude(self, bot: Registration, submission: Submission, version: Version | None) -> None:
        def write(store: Store) -> None:
            teams.update_submission(store, submission)
            if version:
                teams.add_version(store, version)

        team = bot.team
        if submission.state == "accepted" and submission.received >= team.chosen:
            team = team._replace(active=submission.version, chosen=submission.received)
        await self._registry.set_team(bot, team, write)
        bot.versions += filter(None, [version])
        self.pending = [other for other in self.pending if other.id != submission.id]
        self._runtime.log.info(
            submission.state, bot=bot.name, submission=submission.id, version=submission.version
        )

    def _tidy(self, submission: Submission, latest: int) -> None:
        _remove(self._folder.uploads / submission.upload)
        for version, _, log in self._folder.version_logs(submission.team):
            if version <= latest - _VERSIONS_WITH_LOGS:
                _remove(log)


def _arenas_fault(submission: Submission, what: str) -> tuple[Submission, None]:
    finding = Finding("arena", "failed", f"{what}, which is no fault of the bot's. Tell the organiser.")
    return submission._replace(state="refused", findings=[asdict(finding)]), None


@contextlib.asynccontextmanager
async def _builder(order: Order) -> AsyncIterator[asyncio.StreamReader]:
    def start() -> "subprocess.Popen[bytes]":
        order.scratch.mkdir()
        with (order.scratch / "errors").open("wb") as errors:
            words, pipe = [sys.executable, "-P", "-m", Order.__module__], subprocess.PIPE
            return subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=errors, process_group=0)

    child, lines = await asyncio.to_thread(start), asyncio.StreamReader(_LONGEST_LINE)
    assert child.stdin and child.stdout
    try:
        await asyncio.to_thread(pickle.dump, order, child.stdin)
        child.stdin.flush()
        loop = asyncio.get_running_loop()
        pipe, _ = await loop.connect_read_pipe(partial(asyncio.StreamReaderProtocol, lines), child.stdout)
        with contextlib.closing(pipe):
            yield lines
    finally:
        child.kill()
        with contextlib.suppress(OSError):
            child.stdin.close()
        await asyncio.to_thread(child.wait)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
