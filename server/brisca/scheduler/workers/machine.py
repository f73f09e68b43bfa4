"""Sets up the workers of this machine, which are either all in this process or each in a child process."""

import asyncio
import contextlib
import itertools
import os
import random
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.launching import machine
from brisca.launching.pool import WARM_SEATS
from brisca.records.folder import Folder
from brisca.referee.runtime import Log
from brisca.scheduler.job import Job
from brisca.scheduler.play.local_referee import LocalReferee, concurrency_of, start_referee
from brisca.scheduler.speeds import quick_match_seconds
from brisca.scheduler.workers.base import Worker, Workforce
from brisca.scheduler.workers.child import ChildWorker
from brisca.scheduler.workers.child_process import Setup
from brisca.scheduler.workers.local import LocalWorker
from brisca.tasks import gather
from brisca.tournament.preflight import Tried, build_all

_WORTH_CHILDREN = 3.0
"""The estimated seconds of play above which a tournament is played in child processes.

For a shorter tournament, starting the children would take more time than they save.
"""
_LEAST_WARM_SEATS = 16
_SEATS_OF_A_CHILD = 4
"""The memory that one child worker process uses, expressed as a number of bot processes."""


def children_pay(settings: Settings, matches: float) -> bool:
    """Return whether this many matches between launched bots would finish sooner in child processes."""
    has_cores = 1 < concurrency_of(settings) <= 2 * machine.cores()
    return has_cores and matches * quick_match_seconds(settings) > _WORTH_CHILDREN


class Machine(Workforce):
    """The workers of this machine, together with the referee to which remote bots connect."""

    def __init__(
        self, referee: LocalReferee, settings: Settings, folder: Path, children: Sequence[ChildWorker] = ()
    ) -> None:
        self.referee = referee
        self.seating = referee.seating
        self.workers = children or [LocalWorker(referee) for _ in range(referee.concurrency)]
        self._children = children
        self._settings = settings
        self._folder = folder
        self._builds = 0
        self.start_seconds = 0.0
        """The seconds that `try_out` took to start all the bots once, not counting the time to build them."""

    @property
    def places(self) -> int:
        """The number of workers that may be playing matches now, which is always at least one.

        It is the referee's `concurrency`, less one for each bot that is being built. If the workers are child
        processes, one more is subtracted while the main process is running local bots to play against remote
        ones.
        """
        has_opponents = bool(self._children) and self.referee.seating.pool.in_use
        return max(self.referee.concurrency - self._builds - has_opponents, 1)

    @contextlib.contextmanager
    def building(self) -> Iterator[None]:
        """Let one worker fewer play during the block, to leave a core for a build.

        At least one worker may always play.
        """
        self._builds += 1
        try:
            with self.referee.runtime.cores.lent(1):
                yield
        finally:
            self._builds -= 1

    def release(self, identities: frozenset[str]) -> None:
        """End the processes of bots that have nothing more to play."""
        self.referee.seating.pool.release(identities)
        for child in self._children:
            child.release(identities)

    async def try_out(self, entrants: Sequence[Entrant]) -> Tried:
        """Build each bot and start it once, and return the reason for its failure, or None, for each bot.

        The bots are divided among the workers, and each worker keeps its bots running for later matches.
        """
        for child in self._children:
            child.start()
        referee, sandboxed = self.referee, self._settings.sandbox
        tried = await build_all(
            referee.launcher, entrants, self._folder, at_once=referee.concurrency, sandboxed=sandboxed
        )
        built = [entrant for entrant, failure in tried.items() if not failure]
        failures: dict[int, str | None] = {}

        async def start(worker: Worker, share: Sequence[Entrant]) -> None:
            job = Job(self._settings, trials=tuple(share))
            while not all(
                entrant.number in failures
                for entrant in share
                # The job is repeated if the worker is lost before it has reported on every bot.
            ):
                await worker.play(job, lambda report: failures.update(report.trials))

        workers, began = self.workers[: len(built)], time.monotonic()
        await gather(start(worker, built[place :: len(workers)]) for place, worker in enumerate(workers))
        self.start_seconds = time.monotonic() - began
        return {entrant: failure or failures.get(entrant.number) for entrant, failure in tried.items()}


@contextlib.asynccontextmanager
async def open_machine(
    settings: Settings,
    log: Log,
    folder: Folder,
    *,
    bots: Sequence[BotSpec],
    hidden: Sequence[Path],
    in_children: bool,
    say: Callable[[str], None],
    **of_the_referee: Any,
) -> AsyncIterator[Machine]:
    """Start a referee in this process and the workers that play for it, and yield them as a `Machine`.

    With `in_children`, each worker is a child process. Extra keyword arguments are passed to `start_referee`.
    """
    count = concurrency_of(settings)
    # Each child numbers the logs of its bots with a number of its own, so this process's numbers start after
    # those.
    first_copy = count + 1 if in_children else 1
    async with start_referee(
        settings, log, folder.logs, bots=bots, hidden=hidden, first_copy=first_copy, **of_the_referee
    ) as referee:
        warm_seats = min(
            max(WARM_SEATS // count - _SEATS_OF_A_CHILD, _LEAST_WARM_SEATS), machine.most_processes()
        )
        setup = Setup(settings, folder.logs, list(bots), list(hidden), warm_seats)
        children = [
            ChildWorker(
                f"process {place + 2}",
                setup._replace(first_copy=place + 1, cores=cores),
                referee.runtime,
                say,
            )
            for place, cores in enumerate(_cores_of_workers(settings, bots, count if in_children else 0))
        ]
        try:
            yield Machine(referee, settings, folder.path, children)
        finally:
            await asyncio.gather(*(child.dismiss() for child in children))


def _cores_of_workers(settings: Settings, bots: Sequence[BotSpec], workers: int) -> list[tuple[int, ...]]:
    """Return, for each child worker, the ids of the CPU cores to which its bots are confined.

    Each tuple is empty, which means no confinement, unless the bots run in the sandbox on Linux.
    """
    if sys.platform != "linux" or not settings.sandbox:
        return [()] * workers
    usable = sorted(os.sched_getaffinity(0))
    size = max([BotSpec("", cpus=settings.cpus).cores, *(bot.cores for bot in bots)])
    # Referees that each use a part of a large machine should not all choose its first cores.
    cores = itertools.islice(itertools.cycle(usable), random.SystemRandom().randrange(len(usable)), None)
    return [tuple(itertools.islice(cores, size)) for _ in range(workers)]
