"""Creates, runs and cancels the tournaments of an arena."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager

from brisca.arena.estimate import DurationEstimate, estimate_tournament
from brisca.arena.metrics import Metrics
from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.records.packing import Result
from brisca.records.recorder import Recorder
from brisca.scheduler.backlog import Customer
from brisca.scheduler.booking import Booking
from brisca.scheduler.queue import JobQueue
from brisca.scheduler.workers.base import ClusterTrouble, Workforce
from brisca.scheduler.workers.machine import Machine
from brisca.text import count
from brisca.tournament.defaults import with_safe_deals
from brisca.tournament.listener import ProgressListener
from brisca.tournament.plan import TournamentPlan, plan_tournament
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import new_secret

OpenCluster = Callable[[Runner], AbstractAsyncContextManager[Workforce]]


def plan_for_arena(settings: Settings, bots: list[BotSpec]) -> TournamentPlan:
    """Check that the settings suit the bots, and return a `TournamentPlan` from which to create the
    tournament.

    The sandbox is always turned on if any of the bots runs from code that a team uploaded.
    """
    if any(bot.hosted for bot in bots):
        settings = with_safe_deals(settings.model_copy(update={"sandbox": True}))
    return plan_tournament(settings, bots)


class RunningTournament(ProgressListener):
    """A tournament that the arena is playing, with its tasks and an event that announces new results."""

    runner: Runner
    booking: Booking
    playing: asyncio.Task[None]
    ending: asyncio.Task[None]

    def __init__(self, metrics: Metrics) -> None:
        self.news = asyncio.Event()
        """An event that is set when new results are written to the database, or when the tournament ends.

        After each write it is replaced by a new event that is not set.
        """
        self.cut = False
        self.is_starting = False
        """Whether the bots are still being built and test-started on a cluster's nodes, before any match."""
        self._metrics = metrics

    def finish_begun(self) -> None:
        """Start no matches on newly shuffled cards, and end the tournament once the deals already begun are
        over.
        """
        self.cut = True
        self.booking.finish_begun()

    @property
    def title(self) -> str:
        return f"Tournament {self.runner.tournament.id} ({self.runner.tournament.name})"

    def committed(self, results: Sequence[Result]) -> None:
        self._metrics.stored(results)
        self.news.set()
        self.news = asyncio.Event()


class Tournaments:
    """The arena's running tournaments. This class creates, starts and cancels them."""

    def __init__(
        self,
        machine: Machine,
        recorder: Recorder,
        metrics: Metrics,
        say: Callable[[str], None],
        cluster: OpenCluster | None = None,
    ) -> None:
        self.after_each: Callable[[], None] = lambda: None
        """A callback that is called whenever a tournament has ended."""
        self.running: dict[int, RunningTournament] = {}
        """The running tournaments, by id. A tournament is removed only when its last match is on disk."""
        self.changing = asyncio.Lock()
        """The lock that is held while a tournament is created or cancelled.

        It keeps readers from taking a tournament that is stored, but not yet running, for a finished one.
        """
        self._machine = machine
        self._referee = machine.referee
        self._log = machine.referee.runtime.log
        self._queue = JobQueue(machine, self._log)
        self._recorder = recorder
        self._metrics = metrics
        self._say = say
        self._cluster = cluster

    async def create(
        self, settings: Settings, bots: list[BotSpec], *, league: bool = False, challenge: bool = False
    ) -> int:
        plan, hosted = plan_for_arena(settings, bots), any(bot.hosted for bot in bots)
        options = Options(arena=True, league=league, challenge=challenge, keep_going=hosted)
        async with self.changing:
            number = await self._recorder.call(
                lambda store: store.add_tournament(
                    plan.settings, options, new_secret(settings.seed), plan.bots
                )
            )
            await self.start(number)
        return number

    async def estimate(self, plan: TournamentPlan) -> DurationEstimate:
        """Work out how long the tournament would take on this machine."""
        try:
            return await estimate_tournament(plan, self._queue, self._referee.concurrency)
        finally:
            self._release(plan.bots)

    async def start(self, number: int) -> None:
        running = RunningTournament(self._metrics)
        try:
            runner = running.runner = await Runner.load(number, self._recorder, self._log, running)
        except Exception as error:
            return await self._give_up(number, error)
        self._pardon()
        self.running[number] = running
        options, customer = runner.tournament.options, Customer(runner, account=f"tournament {number}")
        if options.league:
            customer.kind = "league"
        elif options.challenge:
            customer.kind, customer.account = "challenge", f"challenges of {runner.bots[0].name}"
        running.booking = Booking(self._queue, self._referee.seating, customer)
        running.playing = asyncio.create_task(self._play(running))
        running.ending = asyncio.create_task(self._await_end(running))
        self._referee.runtime.watch(running.ending)
        schedule, stored = runner.schedule, runner.progress.stored
        self._log.info("tournament_started", tournament=number, epoch=schedule.epoch, stored=stored)
        size = f"{count(len(schedule.entrants), 'bot')}, {count(runner.progress.scheduled, 'match')}"
        how = f"goes on: {size}, {stored:,} of them stored" if schedule.epoch > 1 else f"starts: {size}"
        return self._say(f"{running.title} {how}.")

    async def _play(self, running: RunningTournament) -> None:
        """Play the tournament to its end.

        If the arena has a cluster, and the tournament uses the sandbox and is not a team's unrated challenge,
        the matches between bots that the arena launches are played on the cluster. All other matches are
        played on this machine.
        """
        runner, booking = running.runner, running.booking
        if not self._cluster or not runner.settings.sandbox or runner.tournament.options.challenge:
            return await runner.run(booking.play_phase)
        running.is_starting = True
        async with self._cluster(runner) as workforce:
            launched = [
                one for one in runner.schedule.entrants if not (one.spec.remote or one in runner.bench)
            ]
            runner.admit(await workforce.try_out(launched))
            running.is_starting = False
            booking.queue = JobQueue(workforce, self._log)
            return await runner.run(booking.play_phase)

    async def cancel(self, number: int) -> bool:
        """Cancel a tournament and wait for it to stop. Return whether the tournament was running."""
        async with self.changing:
            if not (running := self.running.get(number)):
                return False
            await self._recorder.call(lambda store: store.stop(number, "cancelled"))
            running.playing.cancel()
            await asyncio.wait([running.ending])
        self._log.info("tournament_cancelled", tournament=number)
        self._say(f"{running.title} is cancelled.")
        return True

    async def close(self) -> None:
        """Abandon the running matches. Their tournaments are resumed when the arena next starts."""
        await self.changing.acquire()
        for running in self.running.values():
            running.playing.cancel()
        await asyncio.gather(*(running.ending for running in self.running.values()), return_exceptions=True)

    async def _await_end(self, running: RunningTournament) -> None:
        await asyncio.wait([running.playing])
        number = running.runner.tournament.id
        if running.playing.cancelled():
            # This empty job waits for any commit that the runner had already begun.
            await self._recorder.call(lambda _: None)
        elif error := running.playing.exception():
            await self._give_up(number, error)
        else:
            await self._finish(running)
        del self.running[number]
        self._pardon()
        self._release(running.runner.bots)
        running.news.set()
        self.after_each()

    def _release(self, bots: Sequence[BotSpec]) -> None:
        """Stop the processes of the given bots, unless a running tournament still needs them.

        This applies only to processes that run a team's submitted code, or that were started for unrated
        matches which a team requested.
        """
        needed = {bot.identity for other in self.running.values() for bot in other.runner.bots}
        self._machine.release(frozenset(bot.identity for bot in bots if bot.qualifiers) - needed)

    async def _finish(self, running: RunningTournament) -> None:
        tournament, progress = running.runner.tournament, running.runner.progress
        if cut := running.cut and progress.stored < progress.scheduled:
            await self._recorder.call(lambda store: store.stop(tournament.id, "cut"))
        self._log.info("tournament_finished", tournament=tournament.id, matches=progress.stored, cut=cut)
        short = ""
        if cut:
            short = f": there was time for {progress.stored:,} of {count(progress.scheduled, 'match')}"
        self._say(f"{running.title} is finished{short}.")

    async def _give_up(self, number: int, error: BaseException) -> None:
        """Cancel the tournament that raised `error`, or stop the whole arena if the machine is in trouble.

        A `BriscaError` other than `ClusterTrouble`, such as a full disk, stops the arena.
        """
        if isinstance(error, BriscaError) and not isinstance(error, ClusterTrouble):
            self._referee.runtime.fail(error)
            raise error
        self._log.error("tournament_failed", tournament=number, exc_info=error)
        await self._recorder.call(lambda store: store.stop(number, "cancelled"))
        why = (
            f"on the cluster: {error}"
            if isinstance(error, ClusterTrouble)
            else "of the referee's. See referee.log."
        )
        self._say(f"Tournament {number} is cancelled after an error {why}")

    def _pardon(self) -> None:
        """Reset the allowance for late moves of every bot that is not in a running tournament.

        A bot that is asked for moves in many matches at once may exceed the time limit for a move without
        penalty, up to a limited total of extra time. The reset gives it that whole total again for its next
        tournament.
        """
        busy = {bot.identity for running in self.running.values() for bot in running.runner.bots}
        seating = self._referee.seating
        remotes = ((name, player.pace) for name, player in seating.remotes.items())
        for name, pace in (*seating.pool.paces.items(), *remotes):
            if name not in busy:
                pace.pardon()
