"""Handles a team's requests to upload a bot and to choose which of its versions plays.

The arena's limits and its submission deadline are enforced here.
"""

import asyncio
import errno
import os
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Collection
from functools import partial
from pathlib import Path

from brisca.arena.authorisation import Caller
from brisca.arena.build_queue import BuildQueue
from brisca.arena.folder import ArenaFolder
from brisca.arena.noticeboard import Noticeboard
from brisca.arena.registry import Registration, Registry
from brisca.arena.version_files import VersionFiles, size_of, sync_folder
from brisca.config.arena_settings import SubmissionSettings
from brisca.config.naming import name_key
from brisca.errors import UsageError
from brisca.records import teams
from brisca.records.recorder import Recorder
from brisca.records.teams import Submission
from brisca.referee.requests import Refusal
from brisca.text import count, duration, listed, mebibytes, utc
from brisca.v1.arena_pb2 import SubmitBotRequest

_DAY = 86_400
_MOST_PENDING = 3
_UPLOAD_SECONDS = 1800
_SPARE_DISK = 128 * 2**20
"""The number of bytes of disk space that uploads must leave free for results.

This is less than builds must leave, so the arena still takes uploads while builds wait for disk space.
"""
_DISK_FULL = "the arena's disk is nearly full. Tell the organiser"


class Submissions:
    """Accepts or refuses a team's requests to upload a bot or to choose which of its versions plays.

    Whatever has to be built is passed to the `BuildQueue`.
    """

    def __init__(
        self,
        folder: ArenaFolder,
        settings: SubmissionSettings,
        registry: Registry,
        queue: BuildQueue,
        files: VersionFiles,
        recorder: Recorder,
        noticeboard: Noticeboard,
    ) -> None:
        self._noticeboard = noticeboard
        self._folder = folder
        self._settings = settings
        self._registry = registry
        self._queue = queue
        self._files = files
        self._recorder = recorder
        self._arriving: dict[Path, tuple[str, int]] = {}
        """The team's name and the size in bytes of each upload that is still arriving, by its file."""

    def _require_open(self, caller: Caller) -> None:
        """Raise Refusal if submissions are off, or if the caller is a team and the deadline is past."""
        announced = self._noticeboard.now
        if not self._settings.enabled:
            raise Refusal(
                "FAILED_PRECONDITION", "this arena takes no submissions: connect your bot to it instead"
            )
        if announced.deadline and announced.closed and caller.bot is not None:
            when = utc(announced.deadline)
            raise Refusal("FAILED_PRECONDITION", f"the deadline was {when}, and the versions are frozen")

    def require_final_versions(self, names: Collection[str]) -> None:
        """Refuse to start a tournament if the submission deadline has passed and a team's upload is unbuilt.

        That upload could still replace the bot that plays for the team. `names` lists the tournament's bots.
        If it is empty, all teams that the organiser has approved and that have a valid access token are
        checked.
        """
        if not self._noticeboard.now.closed:
            return
        keys, awaited = {name_key(name.strip()) for name in names}, {}
        for submission in self._queue.pending.values():
            bot = self._registry.named(submission.team)
            enters = bot.token_hash and bot.team.approved and (not keys or name_key(bot.name) in keys)
            if enters and submission.received >= bot.team.chosen:
                awaited[bot.name] = submission
        if not awaited:
            return
        lines = [
            f"the versions are not final yet, because {listed(list(awaited), 8)} must still be built.",
            "Try again in a few minutes. To start without waiting for a team, activate one of its versions "
            "or revoke it.",
            *(f"{team}: {submission.reason}" for team, submission in awaited.items() if submission.reason),
        ]
        raise Refusal("FAILED_PRECONDITION", "\n".join(lines))

    async def activate(self, bot: Registration, version: int, caller: Caller) -> Submission | None:
        """Select which uploaded version of a team's bot plays from now on.

        Return None if the change took effect at once. If that version must be built again first, return the
        queued `Submission` that will build it and then select it.
        """
        submission = await self._registry.change(partial(self._activate, bot, version, caller))
        await self._queue.review()
        return submission

    async def _activate(self, bot: Registration, version: int, caller: Caller) -> Submission | None:
        self._require_open(caller)
        if bot.version(version).number in bot.built:
            team = bot.team._replace(active=version, chosen=time.time())
            await self._registry.set_team(bot, team, lambda _: None)
            return None
        if not self._folder.source(bot.name, version).exists():
            raise Refusal("FAILED_PRECONDITION", f"version {version} is missing from the arena's folder")
        # These are counted apart from uploads, so that a team that has used up its uploads can still go back.
        if sum(not each.upload for each in self._queue.pending_of(bot.name)) >= _MOST_PENDING:
            why = f"a team may have {_MOST_PENDING} old versions waiting to be built. Let one finish first"
            raise Refusal("RESOURCE_EXHAUSTED", f"{why}.")
        today = await self._times_today(bot.name, uploads=False)
        if caller.bot is not None and len(today) >= self._settings.per_day:
            why = f"a team may have {count(self._settings.per_day, 'old version')} built again a day"
            raise Refusal("RESOURCE_EXHAUSTED", f"{why}. Try again at {utc(today[0] + _DAY)}.")
        return await self._enqueue(bot, time.time(), "", version)

    async def receive(self, requests: AsyncIterator[SubmitBotRequest], caller: Caller) -> Submission:
        self._require_open(caller)
        upload = self._folder.uploads / f"{secrets.token_hex(8)}.part"
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                first = await anext(requests, SubmitBotRequest())
                name = self._name(caller, first.bot)
                self._check_size(first.size)
                self._arriving[upload] = (name, first.size)
                await self._check_limits(name, caller)
                received = await _save(first, requests, upload)
                submission = await self._registry.change(partial(self._store, name, upload, caller, received))
        except TimeoutError:
            raise Refusal("DEADLINE_EXCEEDED", f"an upload may take {duration(_UPLOAD_SECONDS)}") from None
        except OSError as error:
            raise (_refusal(_DISK_FULL) if error.errno in (errno.ENOSPC, errno.EDQUOT) else error) from None
        finally:
            self._arriving.pop(upload, None)
            upload.unlink(missing_ok=True)
        await self._queue.review()
        return submission

    def _name(self, caller: Caller, asked: str) -> str:
        if caller.bot is None and asked and name_key(asked.strip()) not in self._registry.registrations:
            return self._registry.new_names([asked])[0]
        return self._registry.acting(caller, asked).name

    async def _times_today(self, team: str, *, uploads: bool) -> list[float]:
        since = time.time() - _DAY
        return await self._recorder.call(
            partial(teams.submission_times, team=team, since=since, uploads=uploads)
        )

    def _check_size(self, size: int) -> None:
        if not size:
            raise UsageError("the first message must give the archive's size, which cannot be 0")
        if size > self._settings.size:
            raise _refusal(f"it is {mebibytes(size)}, and the limit is {mebibytes(self._settings.size)}")

    async def _check_limits(self, name: str, caller: Caller) -> None:
        """Raise Refusal if the upload would exceed one of the team's limits or nearly fill the disk.

        Uploads that are still arriving count toward each limit, and the upload being checked is one of them.
        """
        limits, bot = self._settings, self._registry.registrations.get(name_key(name))
        today = await self._times_today(name, uploads=True)
        arriving = [size for team, size in self._arriving.values() if team == name]
        waiting = [self._folder.uploads / each.upload for each in self._queue.pending_of(name) if each.upload]
        coming = len(arriving) + len(waiting)
        if bot and len(bot.versions) + coming > limits.versions:
            raise _refusal(f"a team may have {count(limits.versions, 'version')}, with those being built")
        if coming > _MOST_PENDING:
            raise _refusal(f"a team may have {_MOST_PENDING} submissions waiting. Let one finish first")
        if caller.bot is not None and len(today) + len(arriving) > limits.per_day:
            next_one = utc([*today, time.time()][0] + _DAY)
            most = count(limits.per_day, "submission")
            raise _refusal(f"a team may make {most} a day. Try again at {next_one}")
        approved = not bot or bot.team.approved
        used = sum(arriving) + sum(map(size_of, waiting)) + (self._files.size_of_sources(bot) if bot else 0)
        if used > (quota := limits.quota_of(approved=approved)):
            whose = "a team" if approved else "a team that is not approved"
            total = f"the team's sources would take {mebibytes(used)}"
            raise _refusal(f"{total}, and the quota of {whose} is {mebibytes(quota)}")
        promised = sum(size for _, size in self._arriving.values())
        if shutil.disk_usage(self._folder.path).free < promised + _SPARE_DISK:
            raise _refusal(_DISK_FULL)

    async def _store(self, name: str, upload: Path, caller: Caller, received: float) -> Submission:
        deadline = self._noticeboard.now.deadline
        if deadline and received > deadline:
            self._require_open(caller)
        whole = upload.rename(upload.with_suffix(".upload"))
        await asyncio.to_thread(sync_folder, whole.parent)
        if name_key(name) not in self._registry.registrations:
            await self._registry.add([name])
        return await self._enqueue(self._registry.named(name), received, whole.name)

    async def _enqueue(self, bot: Registration, received: float, upload: str, version: int = 0) -> Submission:
        # Even if the system clock has been set back, the submission must not seem older than the team's last
        # choice of version.
        received = max(received, bot.team.chosen)
        submission = await self._recorder.call(
            partial(teams.add_submission, team=bot.name, received=received, upload=upload, version=version)
        )
        self._queue.add(submission)
        return submission


def _refusal(why: str) -> Refusal:
    return Refusal("RESOURCE_EXHAUSTED", f"the submission is refused: {why}.")


async def _save(first: SubmitBotRequest, rest: AsyncIterator[SubmitBotRequest], path: Path) -> float:
    """Write the upload to `path`, and return the time at which its last byte came."""
    with path.open("wb") as file:
        request: SubmitBotRequest | None = first
        while request is not None and file.tell() + len(request.data) <= first.size:
            await asyncio.to_thread(file.write, request.data)
            if (request := await anext(rest, None)) is not None and not request.data:
                raise UsageError("each message after the first must have data")
        if request is not None or file.tell() != first.size:
            raise UsageError(f"the upload is not the {first.size:,} bytes that its first message gave")
        received = time.time()
        file.flush()
        await asyncio.to_thread(os.fsync, file.fileno())
    return received
