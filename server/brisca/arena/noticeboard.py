"""Serves the API calls with which the organiser moves the submission deadline or posts a message to teams.

The methods are named as in arena.proto.
"""

import time
from collections.abc import Callable
from functools import partial

from brisca.arena.authorisation import Caller
from brisca.arena.registry import Registry
from brisca.config.arena_settings import LONGEST_NOTICE, SubmissionSettings
from brisca.errors import UsageError
from brisca.records.announcements import Announcements, announcements, set_deadline, set_notice
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.referee.requests import Refusal
from brisca.referee.runtime import Log
from brisca.safe_text import printable
from brisca.text import utc
from brisca.v1 import arena_pb2 as api

_LATEST_DEADLINE = 2**37
"""The latest submission deadline that is accepted, as a Unix time.

It lies in the year 6325, which every system can still format.
"""


class Noticeboard:
    """Holds the current submission deadline and the organiser's current message to the teams.

    Each change is written to the database before it takes effect.
    """

    def __init__(
        self, store: Store, settings: SubmissionSettings, registry: Registry, recorder: Recorder, log: Log
    ) -> None:
        self.now: Announcements = announcements(store, settings)
        if settings.enabled:
            # If arena.toml has been edited, this forgets the moved deadline, so that it cannot come back.
            set_deadline(store, settings, self.now.deadline)
        self._settings = settings
        self._registry = registry
        self._recorder = recorder
        self._log = log

    async def SetDeadline(self, request: api.SetDeadlineRequest, _: Caller) -> api.SetDeadlineResponse:
        if not self._settings.enabled:
            raise Refusal("FAILED_PRECONDITION", "this arena takes no submissions, so it has no deadline")
        deadline = None
        if request.HasField("deadline"):
            if request.deadline.seconds > _LATEST_DEADLINE:
                raise UsageError("that deadline is thousands of years away. Check its year.")
            # Submissions that have already been received are kept, so the deadline cannot be earlier than
            # now.
            deadline = max(request.deadline.seconds, time.time())
        await self._store(partial(set_deadline, settings=self._settings, deadline=deadline))
        self._log.info("deadline_moved", deadline=deadline and utc(deadline))
        return api.SetDeadlineResponse()

    async def SetNotice(self, request: api.SetNoticeRequest, _: Caller) -> api.SetNoticeResponse:
        text = "\n".join(request.text.strip().expandtabs(4).splitlines())
        if len(text) > LONGEST_NOTICE:
            raise UsageError(f"a notice may have {LONGEST_NOTICE:,} characters, and this has {len(text):,}.")
        await self._store(partial(set_notice, text=printable(text, keep="\n")))
        self._log.info("notice_posted", text=text)
        return api.SetNoticeResponse()

    async def _store(self, write: Callable[[Store], None]) -> None:
        def write_and_read(store: Store) -> Announcements:
            write(store)
            return announcements(store, self._settings)

        async def change() -> None:
            self.now = await self._recorder.call(write_and_read)

        await self._registry.change(change)
