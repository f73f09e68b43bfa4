"""The workers of a Ray cluster. The process that this runs in is the cluster's *coordinator*."""

import asyncio
import contextlib
import functools
import hashlib
import secrets
import socket
import statistics
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.errors import BriscaError
from brisca.launching.command import has_own_python
from brisca.launching.failure import StartFailure
from brisca.launching.mounts import real
from brisca.launching.output import LogFile
from brisca.launching.snapshot import snapshot
from brisca.launching.visibility import belongings
from brisca.records.folder import Folder
from brisca.scheduler.job import Job, Report
from brisca.scheduler.play.local_referee import secret_paths
from brisca.scheduler.workers.base import ClusterTrouble, OpenWorkforce, Worker, Workforce
from brisca.scheduler.workers.ray import parcel, tasks
from brisca.scheduler.workers.ray.connection import Cluster, connect
from brisca.scheduler.workers.ray.needs import Need, Node, need_of, refuse_unmet, refuse_unsuited, unmet
from brisca.scheduler.workers.ray.tasks import TaskOutcome
from brisca.tasks import alongside, gather
from brisca.text import count
from brisca.tournament.preflight import Tried
from brisca.tournament.runner import Runner
from brisca.version import __version__

_MOST_TRIALS = 2048
_CENSUS_SECONDS = 5.0
_START_UPS_IN_A_JOB, _SHORTEST_JOB, _LONGEST_JOB = 50, 10.0, 120.0
"""Three numbers that set how many seconds of matches one Ray task is given.

The length is `_START_UPS_IN_A_JOB` times the median time to start a bot, but at least `_SHORTEST_JOB` and at
most `_LONGEST_JOB` seconds. Every task starts its bots anew, so it must be long enough to make that
worthwhile.
"""
_LOOSE_HINT = (
    "\nOnly its code was sent to the nodes. If it reads other files, give it a folder and a bot.toml."
)


@contextlib.contextmanager
def join(
    address: str, bots: Sequence[BotSpec], settings: Settings, options: Options
) -> Iterator[OpenWorkforce]:
    """Join the cluster at `address`, and make sure that it can play these bots."""

    @contextlib.asynccontextmanager
    async def open_workforce(folder: Folder, runner: Runner) -> AsyncIterator[RayWorkforce]:
        whose = f"{socket.gethostname()} {real(folder.path)}".encode(errors="surrogatepass")
        key = hashlib.sha256(runner.schedule.secret + whose).hexdigest()
        runner.log.info("started", epoch=runner.schedule.epoch, stored=runner.progress.stored)
        try:
            workforce = RayWorkforce(cluster, folder, runner, key)
            async with alongside(workforce.follow_the_nodes()):
                yield workforce
        finally:
            await cluster.in_thread(cluster.take_leave, tasks.clear, key)

    refuse_unsuited(bots, settings, options)
    with connect(address) as cluster:
        refuse_unmet(bots, settings, cluster.nodes(), keep_going=options.keep_going)
        cluster.refuse_other_versions()
        yield open_workforce


class RayWorker(Worker):
    """A worker that plays each set of matches as a Ray task, on a node that Ray chooses.

    A task reserves the CPUs and GPUs of two bots, so all its matches are between those two. Their processes
    end with the task.
    """

    reports_as_it_goes = False
    warm = frozenset[str]()
    most_processes = 0

    def __init__(self, workforce: "RayWorkforce") -> None:
        self.name = "the cluster"
        self._workforce = workforce

    async def play(self, job: Job, take: Callable[[Report], None]) -> None:
        outcome = await self._workforce.play(job)
        self.name = outcome.node
        for report in outcome.reports:
            take(report)

    def finish_begun(self) -> None:
        """Ignore the request to start no more deals, because a running Ray task cannot be sent a message."""


class RayWorkforce(Workforce):
    """The workers of a Ray cluster: as many as the nodes have CPUs for, up to the `concurrency` setting."""

    workers: list[RayWorker]

    def __init__(self, cluster: Cluster, folder: Folder, runner: Runner, key: str) -> None:
        self.workers = []
        self._cluster = cluster
        self._folder = folder
        self._runner = runner
        self._say = runner.listener.say
        self._hidden = set(map(real, secret_paths(runner.bots, folder.path, runner.tournament.options)))
        if runner.settings.sandbox:
            self._hidden.update(*map(belongings, runner.bots))
        self._run = tasks.Run(__version__, runner.settings, key, secrets.token_hex(4), tuple(self._hidden))
        self._parcels: dict[int, tuple[tuple[str, ...], Any]] = {}
        """Maps each entrant's number to a pair that describes the bot's files as they are sent to the nodes.

        The pair has the files' original paths, and the reference to their archive in Ray's object store.
        """
        self._start_seconds: list[float] = []
        self._needs_out: list[Need] = []
        """The CPUs and GPUs that each set of matches needs, for those sent to Ray and not yet finished."""
        self._stranded = False
        self._trials = asyncio.Semaphore(_MOST_TRIALS)
        self._writing = asyncio.Lock()
        self._nodes = cluster.nodes()
        self._places = 0
        self._count_places()

    @property
    def places(self) -> int:
        return self._places

    def _count_places(self) -> None:
        usual = statistics.median_low([need_of(bot).cpus for bot in self._runner.bots])
        room = max(int(sum(node.cpus for node in self._nodes) / usual), 1)
        self._places = min(room, self._runner.settings.concurrency or room)
        self.workers += [RayWorker(self) for _ in range(self._places - len(self.workers))]
        start_up = statistics.median(self._start_seconds or [0])
        for worker in self.workers:
            worker.job_seconds = min(max(_START_UPS_IN_A_JOB * start_up, _SHORTEST_JOB), _LONGEST_JOB)

    async def follow_the_nodes(self) -> None:
        """Notice the nodes that come and go, until this is cancelled."""
        while True:
            await asyncio.sleep(_CENSUS_SECONDS)
            before, self._nodes = self._nodes, await self._cluster.in_thread(self._cluster.nodes)
            for node in set(self._nodes) - set(before):
                self._runner.log.info("node_joined", node=node.name)
            for node in set(before) - set(self._nodes):
                self._runner.log.info("node_lost", node=node.name)
                self._say(f"Node {node.name} is gone. Its unfinished matches will be played again.")
            lacking = [
                need for need in set(self._needs_out) if not any(one.meets(need) for one in self._nodes)
            ]
            if lacking and not self._stranded:
                self._say(f"Waiting for a node with {lacking[0]}. Start one, or stop with Ctrl-C and resume.")
            self._stranded = bool(lacking)
            self._count_places()

    async def try_out(self, entrants: Sequence[Entrant]) -> Tried:
        """Try the bots on every node, so that a missing toolchain is found before it costs a match."""
        cpus = sum(node.cpus for node in self._nodes)
        self._say(f"Trying the bots on {count(len(self._nodes), 'node')}, with {count(int(cpus), 'CPU')}...")
        tried = dict([await self._cluster.in_thread(self._send, entrant) for entrant in entrants])
        # All the builds come first, because a compiler would take the cores that a bot needs to connect in
        # time.
        building = [entrant for entrant in tried if entrant.spec.build or has_own_python(entrant.spec)]
        for task, chosen in ((tasks.build, building), (tasks.preflight, list(tried))):
            sound = [entrant for entrant in chosen if not tried[entrant]]
            tried.update(zip(sound, await gather(self._try(task, one) for one in sound), strict=True))
        self._count_places()
        return tried

    def _send(self, entrant: Entrant) -> tuple[Entrant, str | None]:
        spec, sandboxed = entrant.spec, self._run.settings.sandbox
        try:
            if problem := spec.problem or unmet([spec], self._run.settings, self._nodes):
                raise StartFailure(problem)
            hosted = bool(spec.hosted_version)
            files = {} if hosted else snapshot(spec, [self._folder.path], read_only=sandboxed)
            packed = parcel.pack(spec, self._hidden - belongings(spec), sandboxed=sandboxed)
        except StartFailure as failure:
            return entrant, str(failure)
        self._parcels[entrant.number] = packed.roots, self._cluster.put(packed.archive)
        return replace(entrant, program=files), None

    async def _try(self, task: Callable[..., TaskOutcome], entrant: Entrant) -> str | None:
        async def on(node: Node | None) -> TaskOutcome:
            async with self._trials:
                return await self._call(task, self._run, [entrant], near=node)

        nodes = [node for node in self._nodes if node.meets(_need(entrant))]
        outcomes = await gather(map(on, nodes)) or [await on(None)]
        self._start_seconds += filter(None, (outcome.start_seconds for outcome in outcomes))
        if not (failed := [outcome for outcome in outcomes if outcome.failure]):
            return None
        why, spec = str(failed[0].failure), entrant.spec
        if len(failed) < len(outcomes):
            return f"on {len(failed)} of {len(outcomes)} nodes, such as {failed[0].node}, {why}"
        return why + (_LOOSE_HINT if spec.dir and not (spec.folder or spec.build) else "")

    async def play(self, job: Job) -> TaskOutcome:
        """Have a node of the cluster play the matches in `job`, which are all between the same two bots."""
        [pairing] = job.pairings
        first, second = pairing.sides
        if late := [side.name for side in pairing.sides if side.number not in self._parcels]:
            raise ClusterTrouble(
                f"{late[0]} was reinstated during this run, and has not been sent to the nodes."
            )
        sent = replace(job, pairings=(replace(pairing, sides=(_bare(first), _bare(second))),))
        self._needs_out.append(need := _need(first, second))
        try:
            outcome = await self._call(
                tasks.play, replace(self._run, settings=job.settings), pairing.sides, sent
            )
        finally:
            self._needs_out.remove(need)
        if outcome.failure:
            raise ClusterTrouble(f"Node {outcome.node} cannot run a bot that others can. {outcome.failure}")
        return outcome

    async def _call(
        self,
        task: Callable[..., TaskOutcome],
        run: tasks.Run,
        entrants: Sequence[Entrant],
        *first: object,
        near: Node | None = None,
    ) -> TaskOutcome:
        """Run a task, and keep the events and the bots' output that come back from it."""
        roots, archives = zip(*(self._parcels[entrant.number] for entrant in entrants), strict=True)
        order = tasks.TaskOrder(run, tuple(map(_bare, entrants)), roots)
        try:
            outcome = await self._cluster.call(
                task,
                *first,
                order,
                *archives,
                need=_need(*entrants),
                near=near,
                on_loss=lambda why: self._runner.log.info("worker_lost", reason=why),
            )
        except BriscaError as error:
            raise ClusterTrouble(str(error)) from None
        for event, fields in outcome.events:
            self._runner.log.info(event, **fields, node=outcome.node)
        async with self._writing:
            await asyncio.to_thread(self._keep_logs, outcome)
        return outcome

    def _keep_logs(self, outcome: TaskOutcome) -> None:
        for name, data in outcome.logs.items():
            LogFile(self._folder.logs / name).append(data)


def _bare(entrant: Entrant) -> Entrant:
    """Return a copy of the entrant without its `program` field, for sending to a node.

    That field records the state of the bot's files and may be large. The node computes it again.
    """
    return replace(entrant, program=None)


@functools.lru_cache(maxsize=8192)
def _need(*entrants: Entrant) -> Need:
    return need_of(*(entrant.spec for entrant in entrants))
