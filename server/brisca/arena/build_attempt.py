"""Starts the child process that builds and checks a submitted bot, and reads what it reports."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from brisca.arena.build_messages import BuildOrder, BuildReport, Fields
from brisca.arena.version_files import remove
from brisca.children import Child
from brisca.referee.runtime import Log
from brisca.tasks import finish_in_thread

_SPARE_SECONDS = 1800
"""The seconds allowed for unpacking and testing a submitted bot.

They are added to the `build_time` setting to give the timeout of the child process that unpacks, builds and
tests the bot.
"""
_BUILDER_LOST = "The arena's builder stopped before it had finished. The submission will be tried again."


class BuildAttempt:
    """One attempt to build and check a submitted bot in a child process, which is called the builder."""

    def __init__(self, order: BuildOrder, log: Log) -> None:
        self.order = order
        self.report = BuildReport({})
        """The latest report that the builder has sent."""
        self._log = log

    async def run(self, progress: Callable[[Fields], Awaitable[None]]) -> Fields:
        """Run the builder, and return the new values of the submission's fields from its last report.

        Those fields say that the submission is accepted or refused, or why it must wait. `progress` is called
        with the fields of each earlier report.
        """
        try:
            patience = self.order.settings.submissions.build_time + _SPARE_SECONDS
            async with _builder(self.order) as reports, asyncio.timeout(patience):
                while isinstance(report := await reports.get(), BuildReport):
                    self.report = report
                    if report.is_last:
                        return report.fields
                    await progress(report.fields)
            trouble = (self.order.scratch / "errors").read_text(errors="replace")[-4000:]
        except (OSError, RuntimeError) as error:  # A RuntimeError means that no thread could be started.
            trouble = repr(error)
        self._log.error("builder_failed", bot=self.order.team, output=trouble)
        return {"waits_for": "retry", "reason": _BUILDER_LOST}

    def clean_up(self, *, accepted: bool) -> None:
        """Delete the files that this attempt to build a bot left behind.

        With `accepted`, keep the built bot.
        """
        if self.report.digest and not accepted:
            home = self.order.folder.unpacked / self.report.digest
            with contextlib.suppress(OSError):
                # The folder is moved away first, so that a backup never finds it half deleted.
                home.rename(self.order.scratch / "unwanted")
            remove(home)
            remove(home.with_suffix(".draft"))
        remove(self.order.scratch)


@contextlib.asynccontextmanager
async def _builder(order: BuildOrder) -> AsyncIterator[asyncio.Queue[BuildReport | EOFError]]:
    """Start a builder, yield a queue of its reports, and kill it when the block ends."""
    order.scratch.mkdir(exist_ok=True)
    with (order.scratch / "errors").open("wb") as errors:
        # This is not done in a thread, because a cancellation meanwhile would leave the process running.
        child = Child("brisca.arena.builder", errors=errors)
    try:
        loop, reports = asyncio.get_running_loop(), asyncio.Queue[BuildReport | EOFError]()
        child.pipes.receive_in_thread(lambda report: loop.call_soon_threadsafe(reports.put_nowait, report))
        await finish_in_thread(partial(child.pipes.send, order))
        yield reports
    finally:
        child.process.kill()
        await finish_in_thread(child.end)
