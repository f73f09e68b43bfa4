"""One launched process of a bot, started again whenever it is lost and still needed."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from math import inf
from typing import Protocol

from brisca.bots import machine, program
from brisca.bots.launcher import Launcher, StartFailure
from brisca.bots.process import BotProcess
from brisca.cpu_time import MOST_WAIT, CoreWait
from brisca.referee.batching import Pace
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.referee.tokens import Keyring, new_token, token_hash
from brisca.text import duration
from brisca.tournament.schedule import Entry

_MOST_FRUITLESS = 3
_LAST_WORDS_SECONDS = 0.25
_GOODBYE_SECONDS = 2.0
_RETURN_SECONDS = 5.0


class User(Protocol):
    @property
    def process_share(self) -> float:
        """The part of a process that it takes, up to 1."""


@dataclass(frozen=True)
class LaunchContext:
    """What all workers start with."""

    runtime: Runtime
    launcher: Launcher
    keyring: Keyring[Player]
    address: str
    startup: float
    starting: asyncio.Semaphore


class Supervisor:
    def __init__(
        self,
        context: LaunchContext,
        entry: Entry,
        pace: Pace,
        label: str,
        use_fewer: Callable[[], Awaitable[bool]],
        *,
        debug: bool,
    ) -> None:
        """`use_fewer` is called in a shortage, and says whether it could end any other process."""
        self.entry = entry
        self.label = label
        self.bot = Player(context.runtime, entry.name, pace=pace, supervisor=self, timed=not debug)
        self.users: set[User] = set()
        self.failed_starts = 0
        """Processes in a row that ended with no match charged to them or finished."""
        self.failure: str | None = None
        """Why it has been given up."""
        self.error: Exception | None = None
        """What has ended it that is not the bot's fault, for its users to raise."""
        self.core_wait: CoreWait | None = None
        self.first_start: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        """None, or why it failed."""
        self._context = context
        self._use_fewer = use_fewer
        self._debug = debug
        self._process: BotProcess | None = None
        self._token_hash = b""
        self._replaced = False
        self.task = asyncio.create_task(self._live())

    def output(self) -> str:
        return self._process.tail() if self._process else ""

    def replace(self) -> None:
        self._replaced = True
        self._context.keyring.remove(self._token_hash)
        self.bot.close("UNAVAILABLE", "its process is being replaced")
        if self._process:
            self._process.kill()

    def dismiss(self) -> None:
        self.task.cancel()
        self._context.keyring.remove(self._token_hash)
        self.bot.close("OK", "there is nothing more to play")

    async def gone(self, *, patient: bool) -> None:
        await asyncio.wait([self.task])
        if self._process:
            await self._process.stop(_GOODBYE_SECONDS if patient else 0)

    async def _live(self) -> None:
        try:
            await self._keep_running()
        except Exception as error:
            self.error = error
            if not self.first_start.done():
                self.first_start.set_result(None)
            self.replace()
            self.bot.excuse()

    async def _keep_running(self) -> None:
        while True:
            try:
                trouble = await self._serve(await self._start())
            except StartFailure as failure:
                if self._context.runtime.clock.just_woke:
                    continue
                trouble = str(failure)
                self.failed_starts += 1
            except machine.Shortage as shortage:
                self._context.runtime.log.info("shortage", bot=self.entry.name, reason=str(shortage))
                self.bot.excuse()
                if not self.users:
                    return
                if not await self._use_fewer():
                    raise
                continue
            if not self.first_start.done():
                self.first_start.set_result(trouble)
            if not self.users:
                return
            if self.failed_starts >= _MOST_FRUITLESS:
                self.failure = trouble
                self.bot.changed()
                return

    async def _start(self) -> BotProcess:
        context, spec = self._context, self.entry.spec
        if self.entry.program and (
            changed := await asyncio.to_thread(program.changes, spec, self.entry.program)
        ):
            raise StartFailure(changed_on_disk(changed))
        token = new_token()
        self._token_hash, self._replaced = token_hash(token), False
        context.keyring.add(self._token_hash, self.bot)
        # Start-ups take turns, so that they crowd neither each other nor the bots whose clocks are running.
        async with contextlib.nullcontext() if self._debug else context.starting:
            machine.check_descriptors()
            self._process = process = await context.launcher.start(
                spec, address=context.address, token=token, label=self.label, terminal=self._debug
            )
            self.core_wait = process.core_wait(spec.cores)
            context.runtime.log.info("launched", bot=spec.name, pid=process.pid, log=process.log_name)
            greeted = await self._greeted_in_time(process)
        if greeted:
            if not self.first_start.done():
                self.first_start.set_result(None)
            return process
        ended = process.exited.done()
        try:
            process.check_machine()
        finally:
            self.replace()
            ending = await asyncio.shield(process.exited)
        why = (
            f"{ending} before it said hello"
            if ended
            else f"did not say hello within {duration(context.startup)}"
        )
        raise StartFailure(_with_output(why, process))

    async def _greeted_in_time(self, process: BotProcess) -> bool:
        """Its waits for a core do not count toward the start-up time."""
        clock, allowed = self._context.runtime.clock, self._context.startup
        core_wait, began, left = process.core_wait(self.entry.spec.cores), clock.now(), allowed
        while not await self._until(lambda: self.bot.present, process, None if self._debug else left):
            elapsed = clock.now() - began
            left = allowed - elapsed + min(core_wait.seconds(elapsed, finished=False), MOST_WAIT * allowed)
            if left <= 0 or process.exited.done():
                return False
        return True

    async def _until(
        self, holds: Callable[[], bool], process: BotProcess | None, seconds: float | None
    ) -> bool:
        """Wait for something to hold of the bot, but no longer than `process` lives."""
        held: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        def check(_: object = None) -> None:
            if holds() and not held.done():
                held.set_result(None)

        check()
        self.bot.watchers.append(check)
        try:
            await self._context.runtime.clock.within(seconds, held, *([process.exited] if process else []))
        finally:
            self.bot.watchers.remove(check)
        return held.done()

    async def _stay_connected(self, process: BotProcess) -> None:
        """Return when the process has ended, or has been replaced for living on without a stream."""
        bot = self.bot
        while not self._debug and await self._until(lambda: not bot.connected, process, None):
            # A clock that is running has its say first.
            clocks = max((each.time_left for each in bot.connections if each.time_left < inf), default=0)
            if not await self._until(lambda: bot.connected, process, max(clocks, 0) + _RETURN_SECONDS):
                if not process.exited.done():
                    self.replace()
                return

    async def _serve(self, process: BotProcess) -> str:
        await self._stay_connected(process)
        ending = await asyncio.shield(process.exited)
        self._context.keyring.remove(self._token_hash)
        self._context.runtime.log.info("exited", bot=self.entry.name, pid=process.pid, ending=ending)
        if self._context.runtime.clock.just_woke:
            self.bot.excuse()
            return "gave up on the referee while that was stopped"
        process.check_machine()
        if self._replaced:
            self.failed_starts += 1
            return _with_output("kept losing its connection", process)
        # Replies that it sent before it died may not have been read yet.
        await self._until(lambda: not self.bot.connected, None, _LAST_WORDS_SECONDS)
        detail = _with_output(ending, process)
        if not self.bot.crashed(detail):
            self.failed_starts += 1
        return detail


def changed_on_disk(files: list[str]) -> str:
    more = f" and {len(files) - 3} more" if len(files) > 3 else ""
    return f"has changed on disk since it entered ({', '.join(files[:3])}{more})"


def _with_output(what: str, process: BotProcess) -> str:
    tail = process.tail(10)
    return what + (f" (see {process.log_name})" if process.log_name else "") + (f":\n{tail}" if tail else "")
