"""Receiving a team's upload, within the arena's limits and its deadline."""

import asyncio
import os
import secrets
import time
from collections import Counter
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

from brisca.arena.authorisation import Caller
from brisca.arena.build_queue import BuildQueue
from brisca.arena.folder import ArenaFolder
from brisca.arena.registry import Registry
from brisca.config.arena_settings import SubmissionSettings
from brisca.config.naming import name_key
from brisca.errors import UsageError
from brisca.records import teams
from brisca.records.recorder import Recorder
from brisca.records.teams import Submission
from brisca.referee.requests import Refusal
from brisca.text import count, duration, mebibytes, utc
from brisca.v1.arena_pb2 import SubmitBotRequest

_DAY = 86_400
_MOST_PENDING = 3
_UPLOAD_SECONDS = 1800


class Submissions:
    def __init__(
        self,
        folder: ArenaFolder,
        settings: SubmissionSettings,
        registry: Registry,
        queue: BuildQueue,
        recorder: Recorder,
    ) -> None:
        self._folder = folder
        self._settings = settings
        self._registry = registry
        self._queue = queue
        self._recorder = recorder
        self._uploading: Counter[str] = Counter()

    def require_open(self, caller: Caller) -> None:
        """Refuse a change of versions that this caller may not make now."""
        settings = self._settings
        if not settings.enabled:
            raise Refusal(
                "FAILED_PRECONDITION", "this arena takes no submissions: connect your bot to it instead"
            )
        if settings.deadline and settings.closed and caller.bot is not None:
            when = utc(settings.deadline.timestamp())
            raise Refusal("FAILED_PRECONDITION", f"the deadline was {when}, and the versions are frozen")

    def require_final_versions(self) -> None:
        """After the deadline, a tournament must not begin without a submission that came in time."""
        if self._settings.enabled and self._settings.closed and (waiting := len(self._queue.pending)):
            why = f"the versions are not final yet, with {count(waiting, 'submission')} still to be built"
            raise Refusal("FAILED_PRECONDITION", f"{why}. Try again in a few minutes.")

    async def receive(self, requests: AsyncIterator[SubmitBotRequest], caller: Caller) -> Submission:
        self.require_open(caller)
        upload = self._folder.uploads / f"{secrets.token_hex(8)}.part"
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                first = await anext(requests, SubmitBotRequest())
                name = self._name(caller, first.bot)
                self._uploading[name] += 1
                try:
                    await self._check_limits(name, first.size, caller)
                    received = await _save(first, requests, upload)
                    return await self._registry.change(partial(self._store, name, upload, caller, received))
                finally:
                    self._uploading -= Counter([name])
        except TimeoutError:
            raise Refusal("DEADLINE_EXCEEDED", f"an upload may take {duration(_UPLOAD_SECONDS)}") from None
        finally:
            upload.unlink(missing_ok=True)

    def _name(self, caller: Caller, asked: str) -> str:
        if caller.bot is None and asked and name_key(asked.strip()) not in self._registry.registrations:
            return self._registry.new_names([asked])[0]
        return self._registry.acting(caller, asked).name

    async def _check_limits(self, name: str, size: int, caller: Caller) -> None:
        """The uploads that are under way count too, this one among them."""
        limits, bot = self._settings, self._registry.registrations.get(name_key(name))
        today = await self._recorder.call(
            partial(teams.submission_times, team=name, since=time.time() - _DAY)
        )
        coming = self._uploading[name] + sum(each.team == name for each in self._queue.pending)
        if not size:
            raise UsageError("the first message must give the archive's size, which cannot be 0")
        if size > limits.size:
            why = f"it is {mebibytes(size)}, and the limit is {mebibytes(limits.size)}"
        elif bot and len(bot.versions) + coming > limits.versions:
            why = f"a team may have {count(limits.versions, 'version')}, with those that are being built"
        elif coming > _MOST_PENDING:
            why = f"a team may have {_MOST_PENDING} submissions waiting. Let one finish first"
        elif caller.bot is not None and len(today) + self._uploading[name] > limits.per_day:
            next_one = utc([*today, time.time()][0] + _DAY)
            why = f"a team may make {count(limits.per_day, 'submission')} a day. Try again at {next_one}"
        elif not self._queue.has_disk_for(size + limits.disk):
            why = "the arena's disk is nearly full. Tell the organiser"
        else:
            return
        raise Refusal("RESOURCE_EXHAUSTED", f"the submission is refused: {why}.")

    async def _store(self, name: str, upload: Path, caller: Caller, received: float) -> Submission:
        deadline = self._settings.deadline
        if deadline and received > deadline.timestamp():
            self.require_open(caller)
        whole = upload.rename(upload.with_suffix(".upload"))
        await asyncio.to_thread(_sync_folder, whole.parent)
        if name_key(name) not in self._registry.registrations:
            await self._registry.add([name])
        bot = self._registry.named(name)
        # If the clock has been set back, this is still later than the choice of the active version.
        team, received = bot.name, max(received, bot.team.chosen)
        submission = await self._recorder.call(
            partial(teams.add_submission, team=team, received=received, upload=whole.name)
        )
        self._queue.add(submission)
        return submission


async def _save(first: SubmitBotRequest, rest: AsyncIterator[SubmitBotRequest], path: Path) -> float:
    """Returns the time at which it ended."""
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


def _sync_folder(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
