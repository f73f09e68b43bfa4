"""The bot under test: its process, if it is launched, and its stream. Every wait here has an end."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from brisca import __version__
from brisca.bots.launcher import Launcher, StartFailure
from brisca.bots.process import BotProcess
from brisca.check.findings import Failed
from brisca.check.server import Call, Server
from brisca.config.settings import ClockSettings
from brisca.config.spec import BotSpec
from brisca.referee import limits
from brisca.referee.requests import Refusal, parse_hello, parse_replies
from brisca.referee.tokens import new_token
from brisca.text import duration
from brisca.v1.referee_pb2 import PlayResponse, Reply, Welcome

T = TypeVar("T")

EXIT_SECONDS = 5.0
_SILENCE_SECONDS = 2.0
"""For how long a remote bot must stay away after the end."""
_LAST_WORDS_SECONDS = 1.0


class Candidate:
    def __init__(
        self,
        spec: BotSpec,
        server: Server,
        launcher: Launcher,
        clock: ClockSettings,
        say: Callable[[str], None],
    ) -> None:
        self.name = spec.name
        self.remote = spec.remote
        self.server = server
        self.call = Call()
        self._spec = spec
        self._launcher = launcher
        self._clock = clock
        self._say = say
        self._process: BotProcess | None = None

    def output(self) -> str:
        return self._process.tail(12) if self._process else ""

    async def build(self) -> None:
        if self._spec.build:
            self._say(f"Building {self.name}.")
        with _start_failures():
            await self._launcher.build(self._spec)

    async def start(self) -> None:
        if not self.remote:
            with _start_failures():
                self._process = await self._launcher.start(
                    self._spec, address=self.server.address, token=self.server.token, label="check"
                )
        await self.await_call(self._clock.join if self.remote else self._clock.startup)

    async def revive(self) -> bool:
        """After a failure, so that it costs no other check. Returns whether the bot has a new stream."""
        if self._process:
            await self._process.stop(0)
            self.server.token = new_token()
            self.server.cut()
            await self.start()
        elif self.call.ended.is_set():
            self._say(
                f"Waiting {duration(self._clock.startup)} for {self.name}: start it again if it is gone."
            )
            await self.await_call(self._clock.startup)
        else:
            return False
        await self.greet()
        return True

    async def await_call(self, seconds: float) -> None:
        told = set()
        try:
            async with asyncio.timeout(seconds):
                while not isinstance(arrival := await self._next(self.server.arrivals), Call):
                    if not self.remote:
                        raise Failed(f"called with {arrival}")
                    if arrival not in told:
                        told.add(arrival)
                        self._say(f"A bot called with {arrival}. Still waiting.")
        except TimeoutError:
            raise Failed(f"did not call with its token within {duration(seconds)}") from None
        self.call = arrival

    async def greet(self) -> None:
        call = self.call
        seconds = min(limits.HELLO_SECONDS, self._clock.startup)
        try:
            async with asyncio.timeout(seconds):
                with self._refusals():
                    while (hello := parse_hello((await self._request())[1])) is None:
                        call.sent_empty = True
        except TimeoutError:
            sent = "only empty requests" if call.sent_empty else "no Hello"
            raise Failed(f"sent {sent} within {duration(seconds)} of calling") from None
        call.hello = hello
        call.send(PlayResponse(welcome=Welcome(bot=self.name, referee_version=__version__)))

    async def replies(self) -> tuple[float, Sequence[Reply]]:
        """The next request's, and when it came. The caller sets the deadline."""
        arrived, data = await self._request()
        with self._refusals():
            replies = parse_replies(data)
        self.call.sent_empty |= not replies
        return arrived, replies

    async def await_exit(self) -> str:
        seconds = _SILENCE_SECONDS if self.remote else EXIT_SECONDS
        try:
            async with asyncio.timeout(seconds):
                while not isinstance(await self._next(self.server.arrivals), Call):
                    pass
        except TimeoutError:
            if self.remote:
                return f"did not call again within {duration(seconds)}"
            raise Failed(f"was still running {duration(seconds)} after the end") from None
        except Failed:
            if self._process and self._process.succeeded:
                return "exited with status 0"
            raise
        raise Failed("called again after the stream had ended with OK")

    async def _request(self) -> tuple[float, bytes]:
        if not self.call.requests.empty():
            return self.call.requests.get_nowait()
        ended = asyncio.ensure_future(self.call.ended.wait())
        try:
            return await self._next(self.call.requests, ended)
        finally:
            ended.cancel()

    async def _next(self, queue: asyncio.Queue[T], ended: asyncio.Future[Any] | None = None) -> T:
        """Raises Failed if the process, or the stream, ends first."""
        item = asyncio.ensure_future(queue.get())
        exits = [self._process.exited] if self._process else []
        try:
            events: list[asyncio.Future[Any]] = [item, *exits, *([ended] if ended else [])]
            await asyncio.wait(events, return_when=asyncio.FIRST_COMPLETED)
            if item.done():
                return item.result()
        finally:
            item.cancel()
        if exits and (await asyncio.wait(exits, timeout=_LAST_WORDS_SECONDS))[0]:
            raise Failed(exits[0].result())
        raise Failed("ended its stream (it closed its side, lost the link, or sent a message over 1 MiB)")

    @contextlib.contextmanager
    def _refusals(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.call.end(refusal.status, str(refusal))
            raise Failed(f"broke the protocol: {refusal}") from None


@contextlib.contextmanager
def _start_failures() -> Iterator[None]:
    try:
        yield
    except StartFailure as failure:
        raise Failed(str(failure), "Mend that, or the command that builds and runs the bot.") from None
