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
    """Plays one set of matches at a time, in this process, in a child process or on a cluster's node."""

    name: str
    """What the log calls this worker."""
    job_seconds = 4.0
    """The seconds of play that the scheduler aims for in each set of matches that it gives this worker."""
    reports_as_it_goes = True
    """Whether the worker reports results while it plays a set of matches, and not only after the last one.

    Such a worker can also hand back unstarted deals early, so that another worker can play them.
    """

    @property
    @abstractmethod
    def warm(self) -> Container[str]:
        """The identities of the bots whose processes this worker already has running."""

    @property
    @abstractmethod
    def most_processes(self) -> int:
        """The most bot processes that this worker may be asked to run when it is given several pairs of bots
        at once.
        """

    @abstractmethod
    def play(self, job: Job, take: Callable[[Report], None]) -> Coroutine[Any, Any, None]:
        """Accept the set of matches `job` at once, and return a coroutine that plays them.

        The coroutine passes each report of results to `take`. Cancelling it abandons the running matches. If
        the worker's process dies, the coroutine returns without an error, and the unreported deals are played
        again.
        """

    @abstractmethod
    def finish_begun(self) -> None:
        """Tell the worker to finish its running matches and start no more deals, if it can be told while it
        plays.
        """


class Workforce(ABC):
    """The workers of one machine, or of one cluster."""

    workers: Sequence[Worker]
    seating: Seating | None = None
    """The object that starts the matches of bots which connect over the network, or None if none can connect.
    """

    @property
    @abstractmethod
    def places(self) -> int:
        """How many of the workers may be playing matches at the same time now."""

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
