"""Starts and watches the bot that `brisca check` is testing. Every wait in this module has a timeout."""

import asyncio
import time
from collections.abc import Callable

from brisca.check.findings import Crashed, Failed
from brisca.check.tap import Tap
from brisca.config.settings import ClockSettings
from brisca.config.spec import BotSpec
from brisca.launching.build import STOPPING_SIGNALS
from brisca.launching.cures import LEFT_BEFORE_HELLO
from brisca.launching.failure import MachineTrouble, StartFailure
from brisca.launching.launcher import Launcher
from brisca.launching.process import BotProcess
from brisca.referee import limits
from brisca.referee.connection import Connection
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.referee.service import Context
from brisca.referee.tokens import bearer_token, new_token, token_hash
from brisca.text import duration

EXIT_SECONDS = 5.0
_SILENCE_SECONDS = 2.0
"""The seconds for which the check watches a remote bot after ending its gRPC stream normally.

The bot fails the check if it connects again in this time.
"""
_LAST_WORDS_SECONDS = 1.0
_POLL_SECONDS = 0.005


class KilledInCheck(MachineTrouble):
    """The bot's process was killed by a signal that an administrator or a memory daemon sends."""


class Candidate:
    """The bot that `brisca check` is testing."""

    def __init__(
        self,
        spec: BotSpec,
        runtime: Runtime,
        launcher: Launcher,
        clock: ClockSettings,
        say: Callable[[str], None],
        *,
        forgive_kills: bool,
    ) -> None:
        self.spec = spec
        self.clock = clock
        self.player = Player(runtime, spec.name)
        self.address, self.token = "", new_token()
        self.call = self._latest_call = Tap(None)
        self.turned_away = ""
        """Why the referee refused the latest connection, such as "a wrong token", or else an empty string."""
        self._launcher = launcher
        self._say = say
        self._forgive_kills = forgive_kills
        self._process: BotProcess | None = None

    def find_player(self, token: str) -> Player | None:
        return self.player if token_hash(token) == token_hash(self.token) else None

    def intercept(self, context: Context) -> Context:
        token = bearer_token(context.invocation_metadata())
        if token and self.find_player(token):
            context = self._latest_call = Tap(context)
        else:
            self.turned_away = "a wrong token" if token else "no bearer token"
        return context

    @property
    def connection(self) -> Connection:
        if streaming := [each for each in self.player.connections if each.stream]:
            return streaming[-1]
        raise Failed("ended its stream")

    def output(self) -> str:
        return self._process.tail(12) if self._process else ""

    def cure_for(self, last_words: str) -> str:
        return self._process.cure_for(last_words) if self._process else ""

    async def start(self) -> float:
        """Build and start the bot unless it is remote, and return the seconds that it took to connect."""
        try:
            if self.spec.build and not self._process:
                self._say(f"Building {self.spec.name}.")
            await self._launcher.build(self.spec)
            began = time.monotonic()
            if not self.spec.remote:
                self._process = await self._launcher.start(
                    self.spec, address=self.address, token=self.token, label="check"
                )
                self.player.core_wait = self._process.core_wait(self.spec.cores)
        except StartFailure as failure:
            raise Failed(str(failure), cure="") from None
        await self.await_call(self.clock.join if self.spec.remote else self.clock.startup)
        return time.monotonic() - began

    async def revive(self) -> None:
        """Restart the bot after a failed check, so that the same failure does not fail the next check too."""
        if not (self._process or self.call.ended or self.call.unanswered or self.call.problem):
            return
        if self._process:
            await self._process.stop(0)
            self.token, self._latest_call = new_token(), self.call
        self.player.close("UNAVAILABLE", "brisca check starts afresh after a failure")
        self.player = Player(self.player.runtime, self.spec.name)
        if self._process:
            await self.start()
        else:
            self._say(
                f"Waiting {duration(self.clock.startup)} for {self.spec.name}: start it again if it is gone."
            )
            await self.await_call(self.clock.startup)
        await self.await_hello()

    async def await_call(self, seconds: float) -> None:
        told, self.turned_away = {""}, ""

        def called() -> bool:
            if self.turned_away not in told:
                if not self.spec.remote:
                    raise Failed(f"called with {self.turned_away}")
                told.add(self.turned_away)
                self._say(f"A bot called with {self.turned_away}. Still waiting.")
            return self._latest_call is not self.call

        if not await self.until(called, seconds, on_stream=False):
            raise Failed(f"did not call with its token within {duration(seconds)}")
        self.call = self._latest_call

    async def await_hello(self) -> None:
        seconds = min(limits.HELLO_SECONDS, self.clock.startup)
        if not await self.until(lambda: self.player.connected, seconds):
            sent = "only empty requests" if self.call.sent_empty else "no Hello"
            raise Failed(f"sent {sent} within {duration(seconds)} of calling")

    async def await_exit(self) -> str:
        process, seconds = self._process, _SILENCE_SECONDS if self.spec.remote else EXIT_SECONDS

        def ended_well() -> bool:
            if self._latest_call is not self.call:
                raise Failed("called again after the stream had ended with OK")
            return bool(process and process.succeeded)

        if await self.until(ended_well, seconds, on_stream=False):
            return "exited with status 0"
        if process:
            raise Failed(f"was still running {duration(seconds)} after the end")
        return f"did not call again within {duration(seconds)}"

    async def until(self, holds: Callable[[], object], seconds: float, *, on_stream: bool = True) -> bool:
        """Wait up to `seconds` for `holds()` to become true, and return whether it did.

        Raises Failed if the bot's process ends first. With `on_stream`, it also raises Failed if the bot's
        gRPC call ends or breaks the protocol.
        """
        deadline, exits = time.monotonic() + seconds, [self._process.exited] if self._process else []
        while not (on_stream and self.call.problem) and not holds():
            broken = on_stream and self.call.ended
            if exits and (await asyncio.wait(exits, timeout=_LAST_WORDS_SECONDS if broken else 0))[0]:
                if (on_stream and self.call.problem) or (not broken and holds()):
                    break
                self._blame_the_machine()
                ending = exits[0].result()
                if not self.player.connections and self._process and self._process.succeeded:
                    ending = LEFT_BEFORE_HELLO
                if self._process and self._process.succeeded and not self.output():
                    raise Failed(ending, self.cure_for(ending) or None)
                raise Crashed(ending)
            if broken:
                raise Failed(
                    "ended its stream (it closed its side, lost the link, or sent a message over 1 MiB)"
                )
            if time.monotonic() > deadline:
                return False
            await asyncio.sleep(_POLL_SECONDS)
        if on_stream and self.call.problem:
            raise self.call.problem
        return True

    def _blame_the_machine(self) -> None:
        """Raise MachineTrouble if the machine, and not the bot, may have caused the bot's process to end."""
        if (process := self._process) and not process.succeeded and not process.exceeded_limit:
            process.check_machine()
            if self._forgive_kills and process.signal in STOPPING_SIGNALS:
                raise KilledInCheck(f"during the checks, the bot's process {process.exited.result()}")
