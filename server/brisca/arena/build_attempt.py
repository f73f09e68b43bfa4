"""Starts the child process that builds and checks a submitted bot, and reads what it reports."""

import asyncio
import contextlib
import json
import pickle
import subprocess
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from brisca.arena.builder import BuildOrder
from brisca.arena.version_files import remove
from brisca.children import module_command
from brisca.config.spec import BotSpec
from brisca.referee.runtime import Log
from brisca.tasks import finish_in_thread

_LONGEST_LINE = 4 * 2**20
_SPARE_SECONDS = 1800
"""The seconds allowed for unpacking and testing a submitted bot.

They are added to the `build_time` setting to give the timeout of the child process that unpacks, builds and
tests the bot.
"""
_BUILDER_LOST = "The arena's builder stopped before it had finished. The submission will be tried again."

Fields = dict[str, Any]
"""A dictionary that maps the names of some fields of a `Submission` to their new values."""


class BuildAttempt:
    """One attempt to build and check a submitted bot in a child process, which is called the builder."""

    def __init__(self, order: BuildOrder, log: Log) -> None:
        self.order = order
        self.digest = ""
        """The content hash of the submitted bot, which also names its folder in the arena's `unpacked`
        directory.

        It is empty until the child process that builds the bot starts to make that folder.
        """
        self.spec: BotSpec | None = None
        """How the bot is run, once it has been built and has passed the checks."""
        self.needs_disk = 0
        """How many bytes must be free before another attempt, if this one found the disk too full."""
        self.killed = False
        """Whether this attempt ended because the bot's process was killed while it was being tested."""
        self._log = log

    async def run(self, progress: Callable[[Fields], Awaitable[None]]) -> Fields:
        """Run the process that builds and checks the submission, and return its final report.

        A report is a dictionary of new values for fields of the `Submission`. The final report says that the
        submission is accepted or refused, or why it must wait. `progress` is called with each earlier report.
        """
        try:
            patience = self.order.settings.submissions.build_time + _SPARE_SECONDS
            async with _builder(self.order) as lines, asyncio.timeout(patience):
                async for line in lines:
                    news: Fields = json.loads(line)
                    self.digest = news.pop("digest", self.digest)
                    self.needs_disk = news.pop("needs_disk", 0)
                    self.killed = news.pop("killed", False)
                    if spec := news.pop("spec", None):
                        self.spec = BotSpec.from_json(spec)
                    if "waits_for" in news or news.get("state") in ("accepted", "refused"):
                        return news
                    await progress(news)
            trouble = (self.order.scratch / "errors").read_text(errors="replace")[-4000:]
        except (OSError, ValueError) as error:
            trouble = repr(error)
        self._log.error("builder_failed", bot=self.order.team, output=trouble)
        return {"waits_for": "retry", "reason": _BUILDER_LOST}

    def clean_up(self, *, accepted: bool) -> None:
        """Delete the files that this attempt to build a bot left behind.

        With `accepted`, keep the built bot.
        """
        if self.digest and not accepted:
            home = self.order.folder.unpacked / self.digest
            with contextlib.suppress(OSError):
                # The folder is moved away first, so that a backup never finds it half deleted.
                home.rename(self.order.scratch / "unwanted")
            remove(home)
            remove(home.with_suffix(".draft"))
        remove(self.order.scratch)


@contextlib.asynccontextmanager
async def _builder(order: BuildOrder) -> AsyncIterator[asyncio.StreamReader]:
    order.scratch.mkdir(exist_ok=True)
    with (order.scratch / "errors").open("wb") as errors:
        # This is not done in a thread, because a cancellation meanwhile would leave the process running.
        words, pipe = module_command(BuildOrder.__module__), subprocess.PIPE
        child = subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=errors, process_group=0)
    assert child.stdin and child.stdout
    try:
        await finish_in_thread(partial(pickle.dump, order, child.stdin))
        child.stdin.flush()
        loop, lines = asyncio.get_running_loop(), asyncio.StreamReader(_LONGEST_LINE)
        output, _ = await loop.connect_read_pipe(partial(asyncio.StreamReaderProtocol, lines), child.stdout)
        with contextlib.closing(output):
            yield lines
    finally:
        child.kill()
        with contextlib.suppress(OSError):
            child.stdin.close()
        await finish_in_thread(child.wait)
