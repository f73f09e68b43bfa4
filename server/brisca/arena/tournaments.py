"""The tournaments that an arena is playing."""

import asyncio
from collections.abc import Callable, Sequence

from brisca.arena.metrics import Metrics
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.records.packing import Result
from brisca.records.recorder import Recorder
from brisca.text import count
from brisca.tournament.create import enter
from brisca.tournament.event import plan_event
from brisca.tournament.local_referee import LocalReferee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.runner import Runner


class Running:
    """One tournament, and its director's audience."""

    def __init__(self, metrics: Metrics) -> None:
        self.runner: Runner
        self.playing: asyncio.Task[None]
        self.ending: asyncio.Task[None]
        self.news = asyncio.Event()
        """Set by the next commit or by the end, and then replaced."""
        self._metrics = metrics

    @property
    def title(self) -> str:
        return f"Tournament {self.runner.tournament.id} ({self.runner.tournament.name})"

    def announce(self) -> None:
        self.news.set()
        self.news = asyncio.Event()

    def committed(self, results: Sequence[Result]) -> None:
        self._metrics.stored(results)
        self.announce()

    def benched(self, name: str, reason: str | None) -> None:
        pass

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        pass


class Tournaments:
    def __init__(
        self, referee: LocalReferee, recorder: Recorder, metrics: Metrics, say: Callable[[str], None]
    ) -> None:
        self.running: dict[int, Running] = {}
        """One leaves only when its last match is on disk."""
        self.changing = asyncio.Lock()
        """Held from a tournament's first row until it is running, so that nobody takes it to be over."""
        self._referee = referee
        self._recorder = recorder
        self._metrics = metrics
        self._say = say

    async def create(self, settings: Settings, bots: list[BotSpec], *, league: bool = False) -> int:
        options = {"arena": True, "league": league}
        event = plan_event(settings, bots)
        async with self.changing:
            number = await self._recorder.call(
                lambda store: enter(store, event.settings, event.bots, options)
            )
            try:
                await self.start(number)
            except Exception as error:
                # It is stored, and only a restart would play it.
                self._referee.runtime.fail(error)
                raise
        return number

    async def start(self, number: int) -> None:
        running, log = Running(self._metrics), self._referee.runtime.log
        try:
            runner = running.runner = await Runner.load(number, self._recorder, log, running)
        except Exception as error:
            await self._give_up(number, error)
            return
        self._unpin()
        self.running[number] = running
        running.playing = asyncio.create_task(
            runner.run(PairingQueue(self._referee, runner.settings, runner).play)
        )
        running.ending = asyncio.create_task(self._see_out(running))
        self._referee.runtime.watch(running.ending)
        schedule = runner.schedule
        log.info("tournament_started", tournament=number, epoch=schedule.epoch, stored=runner.stored)
        size = f"{count(len(schedule.entries), 'bot')}, {count(schedule.matches, 'match')}"
        how = (
            f"goes on: {size}, {runner.stored:,} of them stored" if schedule.epoch > 1 else f"starts: {size}"
        )
        self._say(f"{running.title} {how}.")

    async def cancel(self, number: int) -> bool:
        """Says whether it was running."""
        async with self.changing:
            if not (running := self.running.get(number)):
                return False
            await self._recorder.call(lambda store: store.stop(number, "cancelled"))
            running.playing.cancel()
            await asyncio.wait([running.ending])
        self._referee.runtime.log.info("tournament_cancelled", tournament=number)
        self._say(f"{running.title} is cancelled.")
        return True

    async def close(self) -> None:
        """Call off the running matches. The tournaments go on at the next start."""
        await self.changing.acquire()
        everything = list(self.running.values())
        for running in everything:
            running.playing.cancel()
        await asyncio.gather(*(running.ending for running in everything), return_exceptions=True)

    async def _see_out(self, running: Running) -> None:
        await asyncio.wait([running.playing])
        number = running.runner.tournament.id
        if running.playing.cancelled():
            # A commit that the director had begun is still under way.
            await self._recorder.call(lambda _: None)
        elif error := running.playing.exception():
            await self._give_up(number, error)
        else:
            self._referee.runtime.log.info(
                "tournament_finished", tournament=number, matches=running.runner.stored
            )
            self._say(f"{running.title} is finished.")
        del self.running[number]
        self._unpin()
        running.announce()

    async def _give_up(self, number: int, error: BaseException) -> None:
        """An unexpected error cancels its tournament alone. A full disk or a shortage stops the arena."""
        if isinstance(error, BriscaError):
            raise error
        self._referee.runtime.log.error("tournament_failed", tournament=number, exc_info=error)
        await self._recorder.call(lambda store: store.stop(number, "cancelled"))
        self._say(f"Tournament {number} is cancelled after an error of the referee's. See referee.log.")

    def _unpin(self) -> None:
        """A lost bet on a bot's speed lasts while the bot has a tournament to play, and no longer."""
        busy = {entry.name for each in self.running.values() for entry in each.runner.schedule.entries}
        remotes = {name: bot.pace for name, bot in self._referee.remotes.items()}
        for name, pace in {**self._referee.pool.paces, **remotes}.items():
            if name not in busy:
                pace.pinned = pace.slow = False
