"""The Ray tasks that run on a cluster's nodes. Each task starts its own referee and its own bots."""

import asyncio
import math
import os
import shutil
import socket
import tempfile
import time
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.errors import BriscaError
from brisca.event_loop import run_loop
from brisca.launching.failure import StartFailure
from brisca.launching.output import end_of_log
from brisca.scheduler.job import Job, Report
from brisca.scheduler.play.local_referee import LocalReferee, start_referee
from brisca.scheduler.workers.base import Events
from brisca.scheduler.workers.local import LocalWorker
from brisca.scheduler.workers.ray.depot import Delivery, Depot, depot_folder
from brisca.scheduler.workers.ray.needs import node_name
from brisca.scheduler.workers.ray.watchdog import watchdog
from brisca.version import __version__

_LINGER_SECONDS = 3.0
_LOG_BYTES = 256 * 2**10


class Unfit(BriscaError):
    """An error that is the fault of the node, and not of any bot."""


@dataclass(frozen=True)
class Run:
    """The values that all the tasks of one run of a tournament share."""

    version: str
    settings: Settings
    tournament_key: str
    name: str
    hidden: tuple[Path, ...]
    """The paths on the tournament's main machine that sandboxed bots must not see.

    They matter on a node that is that machine, or that shares its files.
    """


@dataclass(frozen=True)
class TaskOrder:
    """The bots that one task works on, and the run that the task belongs to.

    The bots' archives are passed as separate arguments, so that Ray fetches them before the task starts.
    """

    run: Run
    entrants: tuple[Entrant, ...]
    roots: tuple[tuple[str, ...], ...]


@dataclass
class TaskOutcome:
    """Everything that a task returns. It is one value, so it arrives whole or not at all."""

    node: str
    failure: str | None = None
    """Why a bot cannot be built or started on this node."""
    start_seconds: float = 0.0
    reports: list[Report] = field(default_factory=list)
    events: Events = field(default_factory=Events)
    logs: dict[str, bytes] = field(default_factory=dict)


def build(order: TaskOrder, *archives: Any) -> TaskOutcome:
    return _perform(order, archives, Task.build)


def preflight(order: TaskOrder, *archives: Any) -> TaskOutcome:
    return _perform(order, archives, Task.preflight)


def play(job: Job, order: TaskOrder, *archives: Any) -> TaskOutcome:
    return _perform(order, archives, lambda task: task.play(job))


def clear(tournament_key: str, node_id: str) -> None:
    shutil.rmtree(depot_folder(tournament_key, node_id), ignore_errors=True)


def _perform(
    order: TaskOrder, archives: Sequence[Any], work: Callable[["Task"], Coroutine[Any, Any, None]]
) -> TaskOutcome:
    import ray

    node_id = ray.get_runtime_context().get_node_id()
    outcome = TaskOutcome(node_name(socket.gethostname(), node_id))
    # Ray sets this variable for its own worker. Bots would inherit it in place of the thread limit that
    # follows from their `cpus`.
    os.environ.pop("OMP_NUM_THREADS", None)
    try:
        if order.run.version != __version__:
            raise BriscaError(f"it has brisca-referee {__version__}, not {order.run.version}")
        depot = Depot(depot_folder(order.run.tournament_key, node_id), order.run.name)
        deliveries = list(map(Delivery, order.entrants, order.roots, (each.data for each in archives)))
        task = Task(order.run, depot, deliveries, list(map(str, ray.get_gpu_ids())), outcome)
        with watchdog():
            # Ray cancels a task by sending it SIGINT.
            run_loop(task.do(work), ["SIGINT"])
    except (BriscaError, OSError) as error:
        raise Unfit(f"node {outcome.node} cannot play: {error}") from None
    return outcome


class Task:
    """One Ray task on its node, with a referee of its own."""

    def __init__(
        self,
        run: Run,
        depot: Depot,
        deliveries: Sequence[Delivery],
        gpus: Sequence[str],
        outcome: TaskOutcome,
    ) -> None:
        self._run = run
        self._depot = depot
        self._deliveries = deliveries
        self._gpus = gpus
        self._outcome = outcome
        self._referee: LocalReferee

    async def do(self, work: Callable[["Task"], Coroutine[Any, Any, None]]) -> None:
        settings = self._run.settings.model_copy(update={"concurrency": 1})
        bots = [self._depot.local(delivery).spec for delivery in self._deliveries]
        hidden = [*self._run.hidden, self._depot.folder]
        with tempfile.TemporaryDirectory(dir=self._depot.folder) as scratch:
            logs = Path(scratch, "logs")
            async with start_referee(
                settings,
                self._outcome.events,
                logs,
                bots=bots,
                hidden=hidden,
                built=self._depot.folder / "built",
            ) as self._referee:
                try:
                    await work(self)
                except StartFailure as failure:
                    self._outcome.failure = str(failure)
            self._outcome.logs = {file.name: end_of_log(file, _LOG_BYTES) for file in logs.glob("*.log")}
        # Delay the answer, so that a node that is shutting down, and loses its bots first, cannot blame them.
        if self._outcome.failure or any(map(_looks_like_a_dying_node, self._outcome.events)):
            await asyncio.sleep(_LINGER_SECONDS)

    async def _install(self, side: int) -> Entrant:
        entrant = await self._depot.install(
            self._deliveries[side], self._referee.launcher, sandboxed=self._run.settings.sandbox
        )
        if not self._gpus:
            return entrant
        devices = {"CUDA_VISIBLE_DEVICES": ",".join(share_of(self._gpus, side, entrant.spec.gpus))}
        return replace(entrant, spec=replace(entrant.spec, env=entrant.spec.env | devices))

    async def _start(self, entrant: Entrant) -> None:
        if failure := await self._referee.seating.pool.preflight(entrant):
            raise StartFailure(failure)
        self._depot.proof(entrant).touch()

    async def build(self) -> None:
        await self._install(0)

    async def preflight(self) -> None:
        entrant = await self._install(0)
        began = time.monotonic()
        await self._start(entrant)
        self._outcome.start_seconds = time.monotonic() - began

    async def play(self, job: Job) -> None:
        [pairing] = job.pairings
        ready = replace(pairing, sides=(await self._ready(0), await self._ready(1)))
        await LocalWorker(self._referee).play(replace(job, pairings=(ready,)), self._outcome.reports.append)

    async def _ready(self, side: int) -> Entrant:
        """Install a bot and return it. If the bot has never started on this node, start it once as a test.

        On a node that joined late, this finds a failure before it can cost the bot a match.
        """
        try:
            entrant = await self._install(side)
            if not self._depot.proof(entrant).exists():
                await self._start(entrant)
        except StartFailure as failure:
            raise StartFailure(f"{self._deliveries[side].entrant.name}: {failure}") from None
        return entrant


def _looks_like_a_dying_node(logged: tuple[str, dict[str, Any]]) -> bool:
    event, fields = logged
    return event in ("exited", "pinned", "fault") and fields.get("kind") != "FAULT_KIND_ILLEGAL_ACTION"


def share_of(gpus: Sequence[str], side: int, wanted: float) -> Sequence[str]:
    """Return the GPUs for the bot on `side`. Side 0 takes the first GPUs, and side 1 takes the last.

    >>> share_of("012", 0, 1), share_of("012", 1, 2), share_of("0", 1, 0.5), share_of("0", 1, 0)
    ('0', '12', '0', '')
    """
    number = math.ceil(wanted)
    return gpus[len(gpus) - number :] if side else gpus[:number]
