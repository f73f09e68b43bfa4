"""The worker that plays its matches in this process."""

from collections.abc import Callable, Coroutine
from typing import Any

from brisca.scheduler.job import Job, Report
from brisca.scheduler.play.job_run import JobRun
from brisca.scheduler.play.local_referee import LocalReferee
from brisca.scheduler.workers.base import Worker


class LocalWorker(Worker):
    """A worker that plays matches in this process. Such workers share a referee and its bot processes."""

    name = "process 1"

    def __init__(self, referee: LocalReferee) -> None:
        self._referee = referee
        self._run: JobRun | None = None

    @property
    def warm(self) -> set[str]:
        return self._referee.seating.pool.warm

    @property
    def most_processes(self) -> int:
        return self._referee.seating.pool.most // self._referee.concurrency

    def play(self, job: Job, take: Callable[[Report], None]) -> Coroutine[Any, Any, None]:
        self._run = JobRun(self._referee.seating, job, take)
        return self._run.play()

    def finish_begun(self) -> None:
        if self._run:
            self._run.finish_begun()
