"""What runs on a node: a whole referee, with its bots beside it."""

import asyncio
import contextlib
import functools
import math
import os
import shutil
import signal
import socket
import tempfile
import threading
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from brisca import __version__
from brisca.bots.command import StartFailure
from brisca.config.settings import Settings
from brisca.errors import BriscaError
from brisca.event_loop import loop_factory
from brisca.executors.ray.depot import Delivery, Depot, depot_folder
from brisca.executors.ray.needs import node_name
from brisca.executors.report import Report, Reporter
from brisca.executors.slicer import Slice
from brisca.referee.server import Listening
from brisca.tournament.local_referee import LocalReferee, confined, start_referee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.schedule import Entry

_LINGER_SECONDS = 3.0
_LOG_BYTES = 256 * 2**10
_POLL_SECONDS = 0.1
_STOP_SECONDS = 10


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
    entries: tuple[Entry, ...]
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
        deliveries = list(map(Delivery, order.entries, order.roots, (each.data for each in archives)))
        task = Task(order.job, depot, deliveries, list(map(str, ray.get_gpu_ids())), report)
        run_interruptibly(task.do(work))
    except (BriscaError, OSError) as error:
        raise Unfit(f"node {report.node} cannot play: {error}") from None
    return report


@functools.cache
def _loop() -> asyncio.AbstractEventLoop:
    """On a thread of its own, because Ray stops a task by raising in the main thread, at any instant."""
    loop = (loop_factory() or asyncio.new_event_loop)()
    threading.Thread(target=loop.run_forever, name="referee", daemon=True).start()
    return loop


def run_interruptibly(work: Coroutine[Any, Any, None]) -> None:
    # Ray cancels through this handler, which is missing on a node that a script started with `&`.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    over = threading.Event()

    async def start() -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: over.set())
        return task

    loop = _loop()
    starting = asyncio.run_coroutine_threadsafe(start(), loop)
    try:
        # Ray's interruption is only noticed between waits.
        while not over.wait(_POLL_SECONDS):
            pass
    except BaseException:
        loop.call_soon_threadsafe(starting.result().cancel)
        over.wait(_STOP_SECONDS)
        raise
    starting.result().result()


class Task:
    def __init__(
        self, job: Job, depot: Depot, deliveries: Sequence[Delivery], gpus: Sequence[str], report: Report
    ) -> None:
        self._job = job
        self._depot = depot
        self._deliveries = deliveries
        self._gpus = gpus
        self._report = report
        self._reporter = Reporter(report, job.settings.faults.bench_after)
        self._referee: LocalReferee

    async def do(self, work: Callable[["Task"], Coroutine[Any, Any, None]]) -> None:
        with tempfile.TemporaryDirectory(dir=self._depot.folder) as scratch:
            logs = Path(scratch, "logs")
            async with self._start_referee(logs) as self._referee:
                try:
                    await self._referee.guard(work(self))
                except StartFailure as failure:
                    self._report.failure = str(failure)
            self._report.logs = {file.name: _end_of(file) for file in logs.glob("*.log")}
        # A node that is going down may lose its bots first. Wait, so as to die with it unheard.
        trouble = time.monotonic() if self._report.failure else self._reporter.last_trouble
        await asyncio.sleep(max(trouble + _LINGER_SECONDS - time.monotonic(), 0))

    @contextlib.asynccontextmanager
    async def _start_referee(self, logs: Path) -> AsyncIterator[LocalReferee]:
        settings = self._job.settings
        bots = [self._depot.local(delivery).spec for delivery in self._deliveries]
        hidden = [*self._job.hidden, self._depot.folder]
        with confined(bots, hidden) if settings.sandbox else contextlib.nullcontext() as confinement:
            async with start_referee(
                log=self._reporter,
                logs=logs,
                listening=Listening(),
                tokens={},
                concurrency=1,
                startup=settings.clock.startup,
                confinement=confinement,
            ) as referee:
                yield referee

    async def _install(self, side: int) -> Entry:
        entry = await self._depot.install(
            self._deliveries[side], self._referee.launcher, sandboxed=self._job.settings.sandbox
        )
        if not self._gpus:
            return entry
        devices = {"CUDA_VISIBLE_DEVICES": ",".join(share_of(self._gpus, side, entry.spec.gpus))}
        return replace(entry, spec=replace(entry.spec, env=entry.spec.env | devices))

    async def _start(self, entry: Entry) -> None:
        if failure := await self._referee.pool.preflight(entry):
            raise StartFailure(failure)
        self._depot.proof(entry).touch()

    async def build(self) -> None:
        await self._install(0)

    async def preflight(self) -> None:
        entry = await self._install(0)
        began = time.monotonic()
        await self._start(entry)
        self._report.seconds = time.monotonic() - began

    async def play(self, part: Slice, pinned: set[str]) -> None:
        paces = self._referee.pool.paces
        for name in pinned:
            paces[name].pinned = True
        pairing = replace(part.pairing, sides=(await self._ready(0), await self._ready(1)))
        queue = PairingQueue(
            self._referee, self._job.settings.model_copy(update={"concurrency": 1}), self._reporter
        )
        began = time.monotonic()
        playing = asyncio.create_task(queue.play(iter([pairing])))
        try:
            # Calling off what overruns would let a bot have a lost match played again, by being slow in it.
            await asyncio.wait([playing], timeout=part.seconds)
            queue.wind_down()
            await playing
        finally:
            playing.cancel()
            await asyncio.wait([playing])
        self._report.seconds = time.monotonic() - began
        self._report.pinned = {name for name, pace in paces.items() if pace.pinned}

    async def _ready(self, side: int) -> Entry:
        """On a node that joined late, the bot is tried before it has anything to lose."""
        try:
            entry = await self._install(side)
            if not self._depot.proof(entry).exists():
                await self._start(entry)
        except StartFailure as failure:
            raise StartFailure(f"{self._deliveries[side].entry.name}: {failure}") from None
        return entry


def share_of(gpus: Sequence[str], side: int, wanted: float) -> Sequence[str]:
    """
    >>> share_of("012", 0, 1), share_of("012", 1, 2), share_of("0", 1, 0.5), share_of("0", 1, 0)
    ('0', '12', '0', '')
    """
    number = math.ceil(wanted)
    return gpus[len(gpus) - number :] if side else gpus[:number]


def _end_of(log: Path) -> bytes:
    data = log.read_bytes()
    if len(data) <= _LOG_BYTES:
        return data
    return b"[brisca] earlier output was dropped\n" + data[-_LOG_BYTES:].partition(b"\n")[2]
