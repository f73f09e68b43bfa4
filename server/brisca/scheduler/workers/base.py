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

if TYPE_CHECKING:  # Importing it loads NumPy, which would add a third to a child worker's start-up.
    from brisca.tournament.runner import Runner

HEARTBEAT_SECONDS, SILENCE_SECONDS = 1.0, 15.0
"""A worker in another process sends a heartbeat this often, and is killed after this long without one."""


class ClusterTrouble(BriscaError):
    """A cluster cannot go on. In an arena this ends one tournament, and not the arena."""


class Worker(ABC):
    """Plays one job at a time."""

    name: str
    """What the log calls this worker."""
    job_seconds = 4.0
    """How long one of its jobs should take."""
    reports_as_it_goes = True
    """Whether it reports during a job, and can therefore hand back deals that another worker could begin."""

    @property
    @abstractmethod
    def warm(self) -> Container[str]:
        """The identities of the bots that it has running."""

    @property
    @abstractmethod
    def most_processes(self) -> int:
        """How many processes of bots one of its jobs may need, if the job has more than one pairing."""

    @abstractmethod
    def play(self, job: Job, take: Callable[[Report], None]) -> Coroutine[Any, Any, None]:
        """Take the job at once. Awaiting the result plays it, and gives each report to `take`.

        Cancelling that calls off the running matches. If the worker is lost, it returns without an error, and
        the queue has the unreported deals played again.
        """

    @abstractmethod
    def finish_begun(self) -> None:
        """Have the job that is being played begin no more deals, if the worker can be told."""


class Workforce(ABC):
    """The workers of one machine, or of one cluster."""

    workers: Sequence[Worker]
    seating: Seating | None = None
    """The seating of the referee to which remote bots connect, if there is one."""

    @property
    @abstractmethod
    def places(self) -> int:
        """How many of the workers may have a job now."""

    @abstractmethod
    async def try_out(self, entrants: Sequence[Entrant]) -> Tried:
        """Build each of these launched bots, and start it once."""


OpenWorkforce = Callable[[Folder, "Runner"], AbstractAsyncContextManager[Workforce]]
"""Makes the workers ready for the tournament in a folder."""


class Events(list[tuple[str, dict[str, Any]]]):
    """The log of a referee in another process, which is kept until it can be sent to the first process."""

    def info(self, event: str, **fields: Any) -> None:
        self.append((event, fields))

    error = info
