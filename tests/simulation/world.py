"""The real scheduler and store, with scripted bots in place of processes and sockets."""

import asyncio
import contextlib
import random
from functools import partial
from types import SimpleNamespace

from brisca.arena.metrics import Metrics
from brisca.arena.practice import Practice
from brisca.arena.tournaments import Tournaments
from brisca.config.arena_settings import ArenaSettings
from brisca.config.options import Options
from brisca.config.spec import BotSpec
from brisca.launching.machine import Shortage
from brisca.launching.pool import Pool
from brisca.launching.supervisor import LaunchContext
from brisca.records import database
from brisca.records.store import Store
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.referee.service import SERVICE, play_handler
from brisca.referee.tokens import Keyring, token_hash
from brisca.scheduler.backlog import Customer
from brisca.scheduler.booking import Booking
from brisca.scheduler.play.local_referee import LocalReferee
from brisca.scheduler.play.seating import Seating
from brisca.scheduler.queue import JobQueue
from brisca.scheduler.workers.machine import Machine
from brisca.tasks import alongside
from brisca.tournament.listener import ProgressListener
from brisca.tournament.plan import plan_tournament
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import new_secret
from tests.simulation.bots import Copy, Crash, Link, Script, live_remotely
from tests.simulation.wound_time import WoundClock

STARTUP = 4.0
_LONGEST = 20_000


def now():
    return asyncio.get_running_loop().time()


class Starvation:
    """Stands in for what /proc says of a process."""

    def __init__(self, copy):
        self._copy = copy
        self.begin()

    def begin(self):
        self._since = now()

    def seconds(self, elapsed, *, finished):
        return sum(max(min(end, now()) - max(start, self._since), 0) for start, end in self._copy.starved)


class Process:
    pid, log_name, pauser = 1, "", None

    def __init__(self, script, copy):
        self.exited = asyncio.get_running_loop().create_future()
        self._copy = copy
        self._task = asyncio.create_task(self._run(script))
        self._task.add_done_callback(lambda _: self.exited.set_result("exited"))

    async def _run(self, script):
        await asyncio.sleep(script.arrives)
        with contextlib.suppress(Crash):
            await self._copy.run()

    def core_wait(self, cores):
        return Starvation(self._copy)

    def check_machine(self):
        pass

    def tail(self, lines=20):
        return ""

    def crash_report(self, ending):
        return ending

    def with_output(self, what, lines=20):
        return what

    def cure_for(self, last_words):
        return ""

    def kill(self):
        self._task.cancel()

    async def stop(self, grace):
        self.kill()
        await asyncio.wait([self._task])


class World(contextlib.AsyncExitStack):
    """It is the referee's launcher, its log and its recorder."""

    def __init__(self, folder, scripts, seed, *, concurrency=4, shortages=0.0):
        """`shortages` is the chance that a start finds the machine out of file descriptors."""
        super().__init__()
        self.scripts = {script.name: script for script in scripts}
        self.random = random.Random(seed)
        self.events = []
        self.stored_at = {}
        self.shortages = shortages
        self._concurrency = concurrency
        self._play = None
        self._links = []
        database.create(folder / "brisca.db")
        self.store = self.enter_context(Store(folder / "brisca.db", write=True))

    async def __aenter__(self):
        await self.enter_async_context(asyncio.timeout(_LONGEST))
        for script in self.scripts.values():
            if script.remote:
                life = live_remotely(script, partial(self._dial, script.name), self.random)
                self.callback(asyncio.create_task(life).cancel)
        return self

    def _dial(self, token):
        async def refuse(*_):
            pass

        self._links = [link for link in self._links if not link.call.done()]
        self._links.append(Link(self._play or refuse, token))
        return self._links[-1]

    async def start(self, spec, *, token, **_):
        if self.random.random() < self.shortages:
            raise Shortage("file descriptors")
        script = self.scripts.get(spec.name) or Script(spec.name, remote=False)
        return Process(script, Copy(script, partial(self._dial, token), self.random.random()))

    def info(self, event, **fields):
        self.events.append((event, fields))
        if event == "match":
            assert fields["match"] not in self.stored_at, f"{fields['match']} was reported twice"
            self.stored_at[fields["match"]] = now()

    error = info

    async def call(self, job):
        answer = job(self.store)
        await asyncio.sleep(0.002)
        return answer

    def specs(self, names):
        return [BotSpec(name, "remote" if self.scripts[name].remote else "command") for name in names]

    def enter(self, settings, names, **options):
        event = plan_tournament(settings, self.specs(names))
        return self.store.add_tournament(
            event.settings, Options(**options), new_secret(settings.seed), event.bots
        )

    @contextlib.asynccontextmanager
    async def referee(self):
        """From one start of the referee to its stop."""
        runtime, keyring = Runtime(self, self._concurrency, WoundClock()), Keyring()
        self.keyring = keyring
        remotes = {name: Player(runtime, name) for name, script in self.scripts.items() if script.remote}
        for name, bot in remotes.items():
            keyring[token_hash(name)] = bot
        method = SimpleNamespace(method=f"/{SERVICE}/Play")
        self._play = play_handler(keyring.holder).service(method).stream_stream
        context = LaunchContext(runtime, self, keyring, "", STARTUP, asyncio.Semaphore(self._concurrency))
        pool = Pool(context, concurrency=self._concurrency)
        try:
            referee = LocalReferee(
                runtime, keyring, self, Seating(runtime, pool, remotes), self._concurrency, "", ""
            )
            async with alongside(runtime.broken):
                yield Machine(referee, ArenaSettings(), None)
        finally:
            self._play = None
            for link in self._links:
                link.call.cancel()
            await pool.close(patient=False)
            for script in self.scripts.values():
                script.seen = {
                    match: cards for match, cards in script.seen.items() if match in self.stored_at
                }

    async def play(self, tournament, after=0.0):
        """As `brisca run` and `brisca resume` do."""
        async with self.referee() as machine:
            await asyncio.sleep(after)
            runner = await Runner.load(tournament, self, self, ProgressListener())
            customer = Customer(runner, may_stop_early=runner.progress.may_stop_early)
            await runner.run(Booking(JobQueue(machine, self), machine.seating, customer).play_phase)

    @contextlib.asynccontextmanager
    async def arena(self, open_cluster=None):
        """As `brisca serve` does. Yields the tournaments, and a function that waits for their end."""
        async with self.referee() as machine:
            metrics = Metrics()
            practice = Practice(
                machine.referee, ArenaSettings(rules={"rounds_to_win": 1}, practice={"matches": 3}), metrics
            )
            for bot in machine.seating.remotes.values():
                practice.listen_to(bot)
            tournaments = Tournaments(machine, self, metrics, lambda line: None, open_cluster)

            async def played_out():
                endings = [running.ending for running in tournaments.running.values()]
                await asyncio.gather(*endings)

            try:
                yield tournaments, played_out
            finally:
                await tournaments.close()
                await practice.close()
