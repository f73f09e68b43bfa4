"""The interface of a worker, and of the set of workers that a queue has."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Coroutine, Sequence
from contextlib import AbstractAsyncContextManager
from typing import TYPE_CHECKING, Any

from brisca.config.spec import Entrant
from brisca.errors import BriscaError
from brisca.records.folder import Folder
from brisca.scheduler.job import Job, Report
from brisca.scheduler.play.seating import Seating
from brisca.tournament.preflight import Tried

# Importing `Runner` loads NumPy, which would add a third to a child worker's start-up time.
if TYPE_CHECKING:
    from brisca.tournament.runner import Runner

HEARTBEAT_SECONDS, SILENCE_SECONDS = 1.0, 15.0
"""The seconds between a worker process's heartbeats, and the silence after which it is killed."""


class ClusterTrouble(BriscaError):
    """An error that keeps a cluster from playing on. In an arena it ends one tournament and not the arena."""


class Worker(ABC):
    """A place where jobs are played one at a time: this process, a child process or a cluster's node."""

    name: str
    """What the log calls this worker."""
    job_seconds = 4.0
    """The number of seconds that one of this worker's jobs should take."""
    reports_as_it_goes = True
    """Whether the worker sends reports during a job, and not only at its end.

    Such a worker can return unstarted deals early, so that another worker can play them.
    """

    @property
    @abstractmethod
    def warm(self) -> Container[str]:
        """The identities of the bots whose processes this worker already has running."""

    @property
    @abstractmethod
    def most_processes(self) -> int:
        """The most bot processes that this worker may be asked to run for a job of several pairings."""

    @abstractmethod
    def play(self, job: Job, take: Callable[[Report], None]) -> Coroutine[Any, Any, None]:
        """Accept the job at once, and return a coroutine that plays it and passes each report to `take`.

        Cancelling the coroutine abandons the running matches. If the worker is lost, the coroutine returns
        without an error, and the queue has the unreported deals played again.
        """

    @abstractmethod
    def finish_begun(self) -> None:
        """Have the job that is being played begin no more deals, if the worker can be told."""


class Workforce(ABC):
    """The workers of one machine, or of one cluster."""

    workers: Sequence[Worker]
    seating: Seating | None = None
    """The object that starts the matches of bots which connect over the network, or None if none can connect.
    """

    @property
    @abstractmethod
    def places(self) -> int:
        """How many of the workers may have a job now."""

    @abstractmethod
    async def try_out(self, entrants: Sequence[Entrant]) -> Tried:
        """Build each of these bots and start it once, to test it.

        The result maps each entrant to the reason why it failed, or to None if it started.
        """


OpenWorkforce = Callable[[Folder, "Runner"], AbstractAsyncContextManager[Workforce]]
"""The type of a function that makes the workers ready for the tournament in a folder."""


class Events(list[tuple[str, dict[str, Any]]]):
    """A log that collects a worker process's events in a list, until they can be sent to the main process."""

    def info(self, event: str, **fields: Any) -> None:
        self.append((event, fields))

    error = info
