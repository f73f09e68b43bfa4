"""What runs on a node: a whole referee, with its bots beside it."""

import asyncio
import math
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from brisca.bots.failure import StartFailure
from brisca.bots.output import end_of_log
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.errors import BriscaError
from brisca.event_loop import run_loop
from brisca.executors.ray.depot import Delivery, Depot, depot_folder
from brisca.executors.ray.needs import node_name
from brisca.executors.report import Report, Reporter
from brisca.executors.slicer import Slice
from brisca.tournament.local_referee import LocalReferee, start_referee
from brisca.version import __version__

_LINGER_SECONDS = 3.0
_LOG_BYTES = 256 * 2**10


class Unfit(BriscaError):
    """The node is to blame, and no bot."""


@dataclass(frozen=True)
class Job:
    """What all the tasks of a run share."""

    version: str
    settings: Settings
    tournament_key: str
    run: str
    hidden: tuple[Path, ...]
    """From sandboxed bots, on a node that has the coordinator's files."""


@dataclass(frozen=True)
class Order:
    """One task's bots. Their archives are arguments of their own, so that Ray fetches them beforehand."""

    job: Job
    entrants: tuple[Entrant, ...]
    roots: tuple[tuple[str, ...], ...]


def build(order: Order, *archives: Any) -> Report:
    return _perform(order, archives, Task.build)


def preflight(order: Order, *archives: Any) -> Report:
    return _perform(order, archives, Task.preflight)


def play(part: Slice, pinned: set[str], order: Order, *archives: Any) -> Report:
    return _perform(order, archives, lambda task: task.play(part, pinned))


def clear(tournament_key: str, node_id: str) -> None:
    shutil.rmtree(depot_folder(tournament_key, node_id), ignore_errors=True)


def _perform(
    order: Order, archives: Sequence[Any], work: Callable[["Task"], Coroutine[Any, Any, None]]
) -> Report:
    import ray

    node_id = ray.get_runtime_context().get_node_id()
    report = Report(node_name(socket.gethostname(), node_id))
    # Ray sets this for its own worker. Bots would inherit it, in place of the limits that go by their `cpus`.
    os.environ.pop("OMP_NUM_THREADS", None)
    try:
        if order.job.version != __version__:
            raise BriscaError(f"it has brisca-referee {__version__}, not {order.job.version}")
        depot = Depot(depot_folder(order.job.tournament_key, node_id), order.job.run)
        deliveries = list(map(Delivery, order.entrants, order.roots, (each.data for each in archives)))
        task = Task(order.job, depot, deliveries, list(map(str, ray.get_gpu_ids())), report)
        run_loop(task.do(work), ["SIGINT"])  # That is how Ray cancels a task.
    except (BriscaError, OSError) as error:
        raise Unfit(f"node {report.node} cannot play: {error}") from None
    return report


class Task:
    def __init__(
        self, job: Job, depot: Depot, deliveries: Sequence[Delivery], gpus: Sequence[str], report: Report
    ) -> None:
        self._job = job
        self._depot = depot
        self._deliveries = deliveries
        self._gpus = gpus
        self._report = report
        self._reporter = Reporter(report, job.settings)
        self._referee: LocalReferee

    async def do(self, work: Callable[["Task"], Coroutine[Any, Any, None]]) -> None:
        settings = self._job.settings.model_copy(update={"concurrency": 1})
        bots = [self._depot.local(delivery).spec for delivery in self._deliveries]
        hidden = [*self._job.hidden, self._depot.folder]
        with tempfile.TemporaryDirectory(dir=self._depot.folder) as scratch:
            logs = Path(scratch, "logs")
            async with start_referee(
                settings, self._reporter, logs, bots=bots, hidden=hidden, built=self._depot.folder / "built"
            ) as self._referee:
                try:
                    await work(self)
                except StartFailure as failure:
                    self._report.failure = str(failure)
            self._report.logs = {file.name: end_of_log(file, _LOG_BYTES) for file in logs.glob("*.log")}
        # A node that is going down may lose its bots first. Wait, so as to die with it unheard.
        trouble = time.monotonic() if self._report.failure else self._reporter.last_trouble
        await asyncio.sleep(max(trouble + _LINGER_SECONDS - time.monotonic(), 0))

    async def _install(self, side: int) -> Entrant:
        entrant = await self._depot.install(
            self._deliveries[side], self._referee.launcher, sandboxed=self._job.settings.sandbox
        )
        if not self._gpus:
            return entrant
        devices = {"CUDA_VISIBLE_DEVICES": ",".join(share_of(self._gpus, side, entrant.spec.gpus))}
        return replace(entrant, spec=replace(entrant.spec, env=entrant.spec.env | devices))

    async def _start(self, entrant: Entrant) -> None:
        if failure := await self._referee.pool.preflight(entrant):
            raise StartFailure(failure)
        self._depot.proof(entrant).touch()

    async def build(self) -> None:
        await self._install(0)

    async def preflight(self) -> None:
        entrant = await self._install(0)
        began = time.monotonic()
        await self._start(entrant)
        self._report.seconds = time.monotonic() - began

    async def play(self, part: Slice, pinned: set[str]) -> None:
        pairing = replace(part.pairing, sides=(await self._ready(0), await self._ready(1)))
        await self._reporter.play_slice(self._referee, part._replace(pairing=pairing), pinned)

    async def _ready(self, side: int) -> Entrant:
        """On a node that joined late, the bot is tried before it has anything to lose."""
        try:
            entrant = await self._install(side)
            if not self._depot.proof(entrant).exists():
                await self._start(entrant)
        except StartFailure as failure:
            raise StartFailure(f"{self._deliveries[side].entrant.name}: {failure}") from None
        return entrant


def share_of(gpus: Sequence[str], side: int, wanted: float) -> Sequence[str]:
    """
    >>> share_of("012", 0, 1), share_of("012", 1, 2), share_of("0", 1, 0.5), share_of("0", 1, 0)
    ('0', '12', '0', '')
    """
    number = math.ceil(wanted)
    return gpus[len(gpus) - number :] if side else gpus[:number]
