"""The executor that plays on Ray. The process that it runs in is the cluster's *coordinator*."""

import asyncio
import contextlib
import functools
import hashlib
import secrets
import socket
import statistics
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from brisca.bots import program
from brisca.bots.command import has_own_python
from brisca.bots.failure import StartFailure
from brisca.bots.mounts import real
from brisca.bots.visibility import belongings
from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.errors import BriscaError
from brisca.executors.base import OpenExecutor
from brisca.executors.ray import parcel, tasks
from brisca.executors.ray.connection import Cluster, connect
from brisca.executors.ray.needs import Need, Node, need_of, refuse_unmet, refuse_unsuited, unmet
from brisca.executors.report import Report
from brisca.executors.sliced import SlicedExecutor
from brisca.executors.slicer import Slice
from brisca.records.folder import Folder
from brisca.tasks import gather
from brisca.text import count
from brisca.tournament.local_referee import secret_paths
from brisca.tournament.preflight import Tried
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Pairing
from brisca.version import __version__

_MOST_TRIALS = 2048
_CENSUS_SECONDS = 5.0
_LOOSE_HINT = (
    "\nOnly its code was sent to the nodes. If it reads other files, give it a folder and a bot.toml."
)


@contextlib.contextmanager
def join(
    address: str, bots: Sequence[BotSpec], settings: Settings, options: Options
) -> Iterator[OpenExecutor]:
    """The cluster at `address`, once it is known that it can play these bots."""

    @contextlib.asynccontextmanager
    async def open_executor(folder: Folder, runner: Runner) -> AsyncIterator[RayExecutor]:
        whose = f"{socket.gethostname()} {real(folder.path)}".encode(errors="surrogatepass")
        key = hashlib.sha256(runner.schedule.secret + whose).hexdigest()
        runner.log.info("started", epoch=runner.schedule.epoch, stored=runner.progress.stored)
        try:
            yield RayExecutor(cluster, folder, runner, key)
        finally:
            await asyncio.to_thread(cluster.take_leave, tasks.clear, key)

    refuse_unsuited(bots, settings, options)
    with connect(address) as cluster:
        refuse_unmet(bots, settings, cluster.nodes(), keep_going=options.keep_going)
        cluster.refuse_other_versions()
        yield open_executor


class RayExecutor(SlicedExecutor):
    def __init__(self, cluster: Cluster, folder: Folder, runner: Runner, key: str) -> None:
        super().__init__(folder, runner)
        self._cluster = cluster
        self._say = runner.listener.say
        self._hidden = set(map(real, secret_paths(runner.bots, folder.path, runner.tournament.options)))
        if runner.settings.sandbox:
            self._hidden.update(*map(belongings, runner.bots))
        self._job = tasks.Job(__version__, runner.settings, key, secrets.token_hex(4), tuple(self._hidden))
        self._nodes = cluster.nodes()
        self._parcels: dict[int, tuple[tuple[str, ...], Any]] = {}
        """By entrant: the roots of its files, and Ray's reference to their archive."""
        self._next_census = 0.0
        self._stranded = False
        self._trials = asyncio.Semaphore(_MOST_TRIALS)

    async def preflight(self, entrants: Sequence[Entrant]) -> Tried:
        """On every node, so that one which lacks a toolchain is found before it can cost a bot a match."""
        cpus = sum(node.cpus for node in self._nodes)
        self._say(f"Trying the bots on {count(len(self._nodes), 'node')}, with {count(int(cpus), 'CPU')}...")
        tried = dict([await asyncio.to_thread(self._send, entrant) for entrant in entrants])
        # All the builds come first: a compiler would take the cores that a bot needs to say hello in time.
        building = [entrant for entrant in tried if entrant.spec.build or has_own_python(entrant.spec)]
        for task, chosen in ((tasks.build, building), (tasks.preflight, list(tried))):
            sound = [entrant for entrant in chosen if not tried[entrant]]
            tried.update(zip(sound, await gather(self._try(task, one) for one in sound), strict=True))
        return tried

    def _send(self, entrant: Entrant) -> tuple[Entrant, str | None]:
        spec, sandboxed = entrant.spec, self._job.settings.sandbox
        try:
            if problem := spec.problem or unmet([spec], self._job.settings, self._nodes):
                raise StartFailure(problem)
            hosted = bool(spec.hosted_version)
            files = {} if hosted else program.snapshot(spec, [self._folder.path], read_only=sandboxed)
            packed = parcel.pack(spec, self._hidden - belongings(spec), sandboxed=sandboxed)
        except StartFailure as failure:
            return entrant, str(failure)
        self._parcels[entrant.number] = packed.roots, self._cluster.put(packed.archive)
        return replace(entrant, program=files), None

    async def _try(self, task: Callable[..., Report], entrant: Entrant) -> str | None:
        async def on(node: Node | None) -> Report:
            async with self._trials:
                report = await self._call(task, [entrant], near=node)
                await self._keep_logs(report)
                return report

        nodes = [node for node in self._nodes if node.meets(_need(entrant))]
        reports = await gather(map(on, nodes)) or [await on(None)]
        failed = [report for report in reports if report.failure]
        if not failed:
            seconds = statistics.median(report.seconds for report in reports)
            self._timings.starts[entrant.number] = seconds * self._job.settings.rules.players / 2
            return None
        why, spec = str(failed[0].failure), entrant.spec
        if len(failed) < len(reports):
            return f"on {len(failed)} of {len(reports)} nodes, such as {failed[0].node}, {why}"
        return why + (_LOOSE_HINT if spec.dir and not (spec.folder or spec.build) else "")

    async def _call(
        self,
        task: Callable[..., Report],
        entrants: Sequence[Entrant],
        *first: object,
        near: Node | None = None,
    ) -> Report:
        roots, archives = zip(*(self._parcels[entrant.number] for entrant in entrants), strict=True)
        order = tasks.Order(self._job, tuple(map(_bare, entrants)), roots)
        return await self._cluster.call(task, *first, order, *archives, need=_need(*entrants), near=near)

    async def _play_slice(self, part: Slice, pinned: set[str], settings: Settings) -> Report:
        first, second = part.pairing.sides
        if late := [side.name for side in (first, second) if side.number not in self._parcels]:
            raise BriscaError(
                f"{late[0]} was reinstated during this run, and has not been sent to the nodes."
            )
        self._job = replace(self._job, settings=settings)
        sent = part._replace(pairing=replace(part.pairing, sides=(_bare(first), _bare(second))))
        return await self._call(tasks.play, (first, second), sent, pinned)

    def _cpus_for(self, pairing: Pairing) -> float:
        return _need(*pairing.sides).cpus

    async def _cpus(self) -> float:
        if time.monotonic() > self._next_census:
            await self._take_census()
            self._next_census = time.monotonic() + _CENSUS_SECONDS
        return sum(node.cpus for node in self._nodes)

    async def _take_census(self) -> None:
        before, self._nodes = self._nodes, await asyncio.to_thread(self._cluster.nodes)
        for node in set(self._nodes) - set(before):
            self._runner.log.info("node_joined", node=node.name)
        for node in set(before) - set(self._nodes):
            self._runner.log.info("node_lost", node=node.name)
            self._say(f"Node {node.name} is gone. What it was playing will be played again.")
        needs = {_need(*part.sides) for part in self._in_flight.values()}
        lacking = [need for need in needs if not any(node.meets(need) for node in self._nodes)]
        if lacking and not self._stranded:
            self._say(f"Waiting for a node with {lacking[0]}. Start one, or stop with Ctrl-C and resume.")
        self._stranded = bool(lacking)


def _bare(entrant: Entrant) -> Entrant:
    """Without the record of its files, which may be long: a node makes its own."""
    return replace(entrant, program=None)


@functools.lru_cache(maxsize=8192)
def _need(*entrants: Entrant) -> Need:
    return need_of(*(entrant.spec for entrant in entrants))
