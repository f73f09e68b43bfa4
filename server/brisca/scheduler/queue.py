"""The queue that gives each free worker a set of matches (a job), and passes the results to their
tournaments.
"""

import asyncio
import contextlib
from functools import partial

from brisca.referee.runtime import Log
from brisca.scheduler.backlog import Backlog
from brisca.scheduler.choice import Running, Situation, next_job
from brisca.scheduler.job import Job, Report
from brisca.scheduler.speeds import Speeds
from brisca.scheduler.usage import Usage
from brisca.scheduler.workers.base import Worker, Workforce

_REVIEW_SECONDS = 0.2
"""The longest wait, in seconds, before the queue looks again for free workers to give matches to."""


class _Assignment:
    """A set of matches (a job) that a worker has been given, and which of its deals are still unfinished."""

    task: asyncio.Task[None]

    def __init__(self, backlog: Backlog, job: Job, now: float) -> None:
        self.backlog = backlog
        self.job = job
        self.began = self.charged_until = now
        self.matches = 0
        self.bots = {entrant.number: entrant for entrant in job.bots}
        self.out = [{deal for deals in part.deals for deal in deals} for part in job.pairings]
        """The deal numbers that the worker has not finished or returned, as one set for each pairing."""
        numbers = (sorted(entrant.number for entrant in part.sides) for part in job.pairings)
        self.places = {(first, second): place for place, (first, second) in enumerate(numbers)}


class JobQueue:
    """Hands out sets of matches (jobs) to workers, for all the tournaments that share those workers."""

    def __init__(self, workforce: Workforce, log: Log) -> None:
        self.speeds = Speeds()
        self._workforce = workforce
        self._log = log
        self._usage = Usage()
        self._backlogs: list[Backlog] = []
        self._assignments: dict[Worker, _Assignment] = {}
        self._now = asyncio.get_running_loop().time

    async def play(self, backlog: Backlog) -> None:
        """Have the workers play all the waiting matches in `backlog`, and return when they are done.

        The matches of bots that have been taken out of play are not played, and are left in
        `backlog.walkovers`. Cancelling this coroutine abandons the running matches.
        """
        self._backlogs.append(backlog)
        try:
            while True:
                backlog.changed.clear()
                self._hand_out_jobs()
                if backlog.error:
                    raise backlog.error
                if not backlog.waiting and not self._workers_of(backlog):
                    return
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_REVIEW_SECONDS):
                        await backlog.changed.wait()
        finally:
            self._backlogs.remove(backlog)
            tasks = [self._assignments[worker].task for worker in self._workers_of(backlog)]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def finish_begun(self, backlog: Backlog) -> None:
        """Start no more of the deals in `backlog`. `play` returns once the started ones are over."""
        backlog.close()
        for worker in self._workers_of(backlog):
            worker.finish_begun()

    def _workers_of(self, backlog: Backlog) -> list[Worker]:
        return [worker for worker, given in self._assignments.items() if given.backlog is backlog]

    def _hand_out_jobs(self) -> None:
        now, places = self._now(), self._workforce.places
        for assignment in self._assignments.values():
            self._charge(assignment, now)
        for worker in self._workforce.workers:
            if worker in self._assignments:
                continue
            backlogs = [backlog for backlog in self._backlogs if not backlog.error]
            for backlog in backlogs:
                backlog.refill()
            running = [Running(given.backlog, given.job, given.began) for given in self._assignments.values()]
            situation = Situation(worker, places, backlogs, running, self.speeds, self._usage, now)
            if len(running) >= places or not (chosen := next_job(situation)):
                break
            self._assign(worker, _Assignment(*chosen, now))
        for backlog in self._backlogs:
            if not backlog.waiting:
                backlog.refill()

    def _assign(self, worker: Worker, assignment: _Assignment) -> None:
        try:
            playing = worker.play(assignment.job, partial(self._take, assignment))
        except (
            Exception
            # The error is not raised here, because the job may belong to a different tournament from the one
            # whose task is handing out jobs.
        ) as error:
            assignment.backlog.error = error
            assignment.backlog.changed.set()
        else:
            self._assignments[worker] = assignment
            assignment.task = asyncio.create_task(playing)
            assignment.task.add_done_callback(partial(self._job_ended, worker))

    def _charge(self, assignment: _Assignment, now: float) -> None:
        customer, seconds = assignment.backlog.customer, now - assignment.charged_until
        assignment.charged_until = now
        for account in (customer.account, ("challenges", customer.kind == "challenge")):
            self._usage.charge(account, seconds, now)

    def _take(self, assignment: _Assignment, report: Report) -> None:
        backlog, bots, now = assignment.backlog, assignment.bots, self._now()
        customer, bench = backlog.customer, backlog.customer.sink.bench
        for kind, number, text in report.marks:
            if kind == "played_out":
                bench.played_out(bots[number])
            else:
                (bench.setback if kind == "setback" else bench.add)(bots[number], text)
        for number, version in report.versions.items():
            customer.sink.note_version(bots[number], version)
        for number, seconds in report.forgiven.items():
            identity = bots[number].spec.identity
            customer.forgiven[identity] = customer.forgiven.get(identity, 0.0) + seconds
        for number, thinking in report.thinking.items():
            self.speeds.learn(bots[number], thinking)
            if customer.kind == "league":
                self._usage.charge(("team", bots[number].name), thinking.seconds, now)
        for result, *_ in report.matches:
            assignment.out[assignment.places[result.first, result.second]].discard(result.deal)
        assignment.matches += len(report.matches)
        customer.sink.take(report.matches)
        for place, deals in report.unbegun.items():
            part = assignment.job.pairings[place]
            self.speeds.note_overrun(part, backlog.settings, assignment.job.seconds or 0.0)
            assignment.out[place].difference_update(deals)
            backlog.give_back(part, deals)
            backlog.changed.set()

    def _job_ended(self, worker: Worker, task: asyncio.Task[None]) -> None:
        """Clean up after a worker has stopped playing its set of matches, and queue any unfinished deals
        again.
        """
        assignment, now = self._assignments.pop(worker), self._now()
        backlog = assignment.backlog
        self._charge(assignment, now)
        if assignment.matches == sum(part.matches for part in assignment.job.pairings):
            expected = self.speeds.play_seconds(assignment.job.pairings, backlog.settings)
            backlog.slowness = min(max((now - assignment.began) / expected, 0.5), 2)
        for part, deals in zip(assignment.job.pairings, assignment.out, strict=True):
            backlog.give_back(part, deals)
        error = None if task.cancelled() else task.exception()
        backlog.error = backlog.error or error
        bots, seconds = sorted(bot.name for bot in assignment.bots.values()), round(now - assignment.began, 3)
        self._log.info("job", node=worker.name, bots=bots, matches=assignment.matches, seconds=seconds)
        for waiting in self._backlogs:
            waiting.changed.set()
