"""Starts one process of a bot, and restarts it if it dies while matches still need it."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from math import inf

from brisca.config.spec import Entrant
from brisca.cpu_time import MOST_WAIT, CoreWait
from brisca.launching import machine
from brisca.launching.failure import StartFailure
from brisca.launching.launcher import Launcher
from brisca.launching.process import BotProcess
from brisca.launching.snapshot import change_of
from brisca.referee.batching import ALLOWANCE, Pace
from brisca.referee.clock import BEAT
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.referee.tokens import Keyring, new_token, token_hash
from brisca.text import duration

LATE_HELLO = "did not say hello within"
"""The start of the error message for a bot that did not connect and send its first message in time."""

_MOST_FAILED_STARTS = 3
_LAST_WORDS_SECONDS = 0.25
_GOODBYE_SECONDS = 2.0
_RETURN_SECONDS = 5.0
_EXIT_SECONDS = 1.5
"""The seconds that a disconnected bot's process gets to exit by itself, if it is not allowed to reconnect."""


@dataclass(frozen=True)
class LaunchContext:
    """The objects and settings that are shared by all the code that starts and restarts bot processes."""

    runtime: Runtime
    launcher: Launcher
    keyring: Keyring[Player]
    address: str
    startup: float
    starting: asyncio.Semaphore
    """Limits how many bots start at once, so that they do not slow down each other or running matches."""
    awake: set["Supervisor"] = field(default_factory=set)
    """The objects that manage those sandboxed bot processes which have connected and are not paused."""


class Supervisor:
    """Keeps one process of a launched bot running for as long as it is needed."""

    def __init__(
        self,
        context: LaunchContext,
        entrant: Entrant,
        pace: Pace,
        label: str,
        use_fewer: Callable[[], Awaitable[bool]],
        debug: bool,
    ) -> None:
        """Start supervising a process of the entrant's bot, whose log is named after `label`.

        `use_fewer` is called when the machine runs short of a resource. It ends idle processes, and returns
        whether there were any.
        """
        self.entrant = entrant
        self.label = label
        self.player = Player(context.runtime, entrant.name, pace=pace, supervisor=self, timed=not debug)
        self.users: dict[object, object] = {}
        """The current reservations of this bot process.

        Each key is an object that has reserved the process, normally to play a series of matches. Its value
        is the `owner` that was passed to `Pool.acquire`, by which reservations that must share a process are
        grouped.
        """
        self.failed_starts = 0
        """The number of this bot's processes in a row that failed to start or ended without playing.

        The count is reset when a match that uses the process finishes, or a bot makes an error in such a
        match.
        """
        self.failure: str | None = None
        """The reason why the bot's process is no longer being restarted, or None if it still is."""
        self.error: Exception | None = None
        """The exception that stopped this bot's process from being run, if the bot was not at fault, or None.

        The code that wanted to use the process for a match raises this exception.
        """
        self.core_wait: CoreWait | None = None
        self.first_start: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        """A future for the bot's first start: None if the bot started, or else the reason why it failed."""
        self._context = context
        self._clock, self._log = context.runtime.clock, context.runtime.log
        self._use_fewer = use_fewer
        self._debug = debug
        self._process: BotProcess | None = None
        self._token_hash = b""
        self._replaced = False
        self.task = asyncio.create_task(self._run())

    def output(self) -> str:
        return self._process.tail() if self._process else ""

    def cure_for(self, error: str) -> str:
        return self._process.cure_for(error) if self._process else ""

    def pause_others(self) -> None:
        """Pause every sandboxed bot that has no turn to answer, so that none takes a core from this bot."""
        for other in [other for other in self._context.awake if not other.player.is_thinking]:
            self._context.awake.remove(other)
            if other._process and other._process.pauser:
                other._process.pauser.pause()

    def resume(self) -> None:
        """Let the process run, if it is a sandboxed one that may have been paused."""
        if self._process and self._process.pauser and self not in self._context.awake:
            self._process.pauser.resume()
            self._context.awake.add(self)

    def replace(self) -> None:
        """Kill the process. Another is started if the bot is still needed."""
        self._replaced = True
        self._context.awake.discard(self)
        self._context.keyring.pop(self._token_hash, None)
        self.player.close("UNAVAILABLE", "its process is being replaced")
        if self._process:
            self._process.kill()

    def dismiss(self) -> None:
        self.task.cancel()
        self.resume()
        self._context.awake.discard(self)
        self._context.keyring.pop(self._token_hash, None)
        self.player.close("OK", "there is nothing more to play")

    async def gone(self, *, patient: bool) -> None:
        await asyncio.wait([self.task])
        if self._process:
            await self._process.stop(_GOODBYE_SECONDS if patient else 0)

    async def _run(self) -> None:
        try:
            while not self.failure and await self._run_one_process():
                pass
        except Exception as error:
            self.error = error
            self._note_first_start(None)
            self.replace()
        self.player.changed()

    async def _run_one_process(self) -> bool:
        """Start one process of the bot and wait for it to end. Return whether another process is needed."""
        try:
            trouble = await self._serve(await self._start())
        except StartFailure as failure:
            if self._clock.just_woke:
                return True
            trouble = str(failure)
            self.failed_starts += 1
        except machine.Shortage as shortage:
            self._log.info("shortage", bot=self.entrant.name, reason=str(shortage))
            self.player.process_ended(None)
            if self.users and not await self._use_fewer():
                raise
            return bool(self.users)
        self._note_first_start(trouble)
        if self.users and self.failed_starts >= _MOST_FAILED_STARTS:
            self.failure = trouble
        return bool(self.users)

    def _note_first_start(self, failure: str | None) -> None:
        if not self.first_start.done():
            self.first_start.set_result(failure)

    async def _start(self) -> BotProcess:
        context, spec = self._context, self.entrant.spec
        if self.entrant.program and (change := await asyncio.to_thread(change_of, self.entrant)):
            raise StartFailure(change)
        context.awake.discard(self)
        token = new_token()
        self._token_hash, self._replaced = token_hash(token), False
        context.keyring[self._token_hash] = self.player
        async with contextlib.nullcontext() if self._debug else context.starting:
            machine.check_descriptors()
            self._process = process = await context.launcher.start(
                spec, address=context.address, token=token, label=self.label, terminal=self._debug
            )
            self.core_wait = process.core_wait(spec.cores)
            self._log.info("launched", bot=spec.name, pid=process.pid, log=process.log_name)
            if await self._greeted_in_time(process):
                self.resume()
                self._note_first_start(None)
                return process
        ended = process.exited.done()
        try:
            process.check_machine()
        finally:
            self.replace()
            ending = await asyncio.shield(process.exited)
        late = f"{LATE_HELLO} {duration(context.startup)}"
        raise StartFailure(process.with_output(f"{ending} before it said hello" if ended else late, 10))

    async def _greeted_in_time(self, process: BotProcess) -> bool:
        """Wait for a newly started bot to connect and send its first message, and return whether it did so in
        time.

        Time that the process spends waiting for a CPU core does not count toward the time limit.
        """
        allowed = left = self._context.startup
        core_wait, began = process.core_wait(self.entrant.spec.cores), self._clock.now()
        while not await self._until(lambda: self.player.present, process, None if self._debug else left):
            elapsed = self._clock.now() - began
            left = allowed - elapsed + min(core_wait.seconds(elapsed, finished=False), MOST_WAIT * allowed)
            if left < BEAT or process.exited.done():
                return False
        return True

    async def _until(
        self, holds: Callable[[], bool], process: BotProcess | None, seconds: float | None
    ) -> bool:
        """Wait for `holds()` to become true, and return whether it did.

        The wait also ends when `process` exits or `seconds` have passed. The condition is tested again
        whenever the player's state changes.
        """
        held: asyncio.Future[None] = asyncio.get_running_loop().create_future()

        def check(_: object = None) -> None:
            if holds() and not held.done():
                held.set_result(None)

        check()
        self.player.watchers.append(check)
        try:
            await self._clock.within(seconds, held, *([process.exited] if process else []))
        finally:
            self.player.watchers.remove(check)
        return held.done()

    async def _comes_back(self, process: BotProcess) -> bool:
        """Wait for a bot process whose gRPC stream was lost, and return whether it reconnected in time.

        The bot's clock does not start for new turns while it is disconnected, so the wait is free thinking
        time. Each bot gets only a limited total of such time, and this wait counts toward it. Once the total
        is used up, the process may not reconnect.
        """
        player, lost_at, excused = self.player, self._clock.now(), self._clock.just_woke
        may_return = excused or player.pace.forgiven < ALLOWANCE
        if not may_return:
            self._context.keyring.pop(self._token_hash, None)
            player.close("UNAVAILABLE", "it has lost its stream too often", stop_clocks=False)
        self.resume()  # A paused process could not connect again.
        # A turn whose clock is running must time out first, so that the outage is charged.
        running = max((each.time_left for each in player.connections if each.time_left < inf), default=0)
        patience = max(running, 0) + (_RETURN_SECONDS if may_return else _EXIT_SECONDS)
        is_back = await self._until(lambda: not player.is_away, process, patience)
        if is_back and not excused:
            player.pace.forgive_absence(self._clock.now() - lost_at)
        return is_back

    async def _serve(self, process: BotProcess) -> str:
        """Wait for the process to end, and return how it ended.

        The process is killed if it stays disconnected for too long.
        """
        player = self.player
        while not self._debug and await self._until(lambda: player.is_away, process, None):
            if not await self._comes_back(process):
                if not process.exited.done():
                    self.replace()
                break
        ending = await asyncio.shield(process.exited)
        self._context.keyring.pop(self._token_hash, None)
        self._log.info("exited", bot=self.entrant.name, pid=process.pid, ending=ending)
        if self._clock.just_woke:
            player.process_ended(None)
            return "gave up waiting while the referee was suspended"
        process.check_machine()
        if self._replaced:
            self.failed_starts += 1
            return process.with_output("kept losing its connection", 10)
        # Replies that the process sent before it died may not have been read yet.
        await self._until(lambda: not player.connected, None, _LAST_WORDS_SECONDS)
        detail = process.crash_report(ending)
        if not player.process_ended(detail):
            self.failed_starts += 1
        return detail
