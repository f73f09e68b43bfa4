"""Plays a job, which is the set of matches given to one worker, on the referee in this process.

Every kind of worker uses this code.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable

from brisca.config.spec import Entrant
from brisca.match.settings import MatchSettings
from brisca.scheduler.job import BenchCall, Job, Report, TimeTaken
from brisca.scheduler.play.line_up import MatchGroup
from brisca.scheduler.play.pairing_progress import PairingProgress
from brisca.scheduler.play.seating import Seating
from brisca.tasks import gather
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Leg, whole_deal
from brisca.tournament.sink import ResultSink

_REVIEW_SECONDS = 0.1
_REPORT_SECONDS = 0.1
_TRIED_AT_ONCE = 16
_REST, _LONGEST_REST = 20, 0.1
"""Two numbers that set the pause between passes of the loop that starts a worker's matches.

The pause is `_REST` times the CPU time of the last pass, but at most `_LONGEST_REST` seconds. It keeps the
loop from taking CPU time that the moves need.
"""


class JobRun(ResultSink):
    """Plays the set of matches (the job) given to one worker, and gathers the results for the scheduler."""

    bench: "_MarkingBench"

    def __init__(self, seating: Seating, job: Job, send: Callable[[Report], None]) -> None:
        self.bench = _MarkingBench(
            job.settings.faults.bench_after, lambda mark: self._report.marks.append(mark)
        )
        self._seating = seating
        self._job = job
        self._send = send
        self._report = Report()
        self._clock = seating.runtime.clock
        settings = job.settings
        self._group = MatchGroup(seating.runtime, MatchSettings.of(settings), self, settings.matches_at_once)
        self._pairings = {
            PairingProgress(part, self, settings.matches_at_once): place
            for place, part in enumerate(job.pairings)
        }
        """Maps the progress of each pair of bots that still has matches to play to its index in
        `Job.pairings`.
        """
        self._paces = {entrant.number: seating.pool.paces[entrant.spec.identity] for entrant in job.bots}
        for bot in (side for part in job.pairings for side in part.sides):
            self._paces[bot.number].take_total(job.forgiven.get(bot.spec.identity, 0.0))
        self._first_legs: dict[str, Leg] = {}
        self._first_match_at: float | None = None
        self._finishing = False

    async def play(self) -> None:
        """Play the matches given to this worker, and return once each has been reported or cannot be played.

        Cancelling this coroutine abandons the running matches.
        """
        starters = asyncio.Semaphore(min(_TRIED_AT_ONCE, self._seating.pool.most))
        await gather(self._try_out(entrant, starters) for entrant in self._job.trials)
        reported_at = self._clock.now()
        try:
            while True:
                self._group.changed.clear()
                began = time.thread_time()
                self._review()
                rest = min((time.thread_time() - began) * _REST, _LONGEST_REST)
                if not self._pairings:
                    break
                if self._clock.now() >= reported_at + _REPORT_SECONDS:
                    reported_at = self._clock.now()
                    self._send_report()
                await asyncio.sleep(rest)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_REVIEW_SECONDS):
                        await self._group.changed.wait()
        finally:
            self._seating.close_all(self._group)
            self._send_report()

    def finish_begun(self) -> None:
        """Start no more deals, report the unstarted ones to the queue, and let the started ones finish."""
        if not self._finishing:
            self._finishing = True
            for progress, place in self._pairings.items():
                if deals := progress.unbegun_deals():
                    self._report.unbegun[place] = deals
                progress.keep_only_begun()
            self._group.changed.set()

    async def _try_out(self, entrant: Entrant, starters: asyncio.Semaphore) -> None:
        async with starters:
            self._report.trials[entrant.number] = await self._seating.pool.preflight(entrant)

    def _review(self) -> None:
        group, limit = self._group, self._job.seconds
        # Matches that overrun are finished and not abandoned. Otherwise a bot could get a lost match played
        # again by being slow in it.
        if limit and self._first_match_at is not None and self._clock.now() > self._first_match_at + limit:
            self.finish_begun()
        self._seating.review(group)
        for progress in list(self._pairings):
            if benched := [side for side in progress.pairing.sides if side in self.bench]:
                # Deals that have not begun go back to the queue. Their walkovers are given at the end of the
                # phase, when it is known which bots are benched.
                progress.keep_only_begun()
                while progress.left and progress.idle:
                    progress.give_walkover(group.settings, benched)
            else:
                self._seating.open(group, progress)
            if progress.idle and not progress.left:
                del self._pairings[progress]
        if group.error:
            raise group.error

    def _send_report(self) -> None:
        for number, pace in self._paces.items():
            if (seconds := pace.take_unreported()) > 0:
                self._report.forgiven[number] = seconds
        report, self._report = self._report, Report()
        self.bench.unblemished.clear()
        if report != Report():
            self._send(report)

    def started(self) -> None:
        if self._first_match_at is None:
            self._first_match_at = self._clock.now()

    def report(self, leg: Leg) -> None:
        for number, times in zip(leg.bots, leg.match.thinking_us, strict=True):
            if times:
                seconds, moves, _ = self._report.thinking.get(number, (0.0, 0, 1))
                self._report.thinking[number] = TimeTaken(
                    seconds + sum(times) / 1e6, moves + len(times), self._paces[number].parallel_turns
                )
        self._report.matches += (each.pack() for each in whole_deal(leg, self._first_legs))

    def note_version(self, entrant: Entrant, version: str) -> None:
        self._report.versions[entrant.number] = version


class _MarkingBench(Bench):
    """Counts the bots' failures while a worker plays one set of matches, and records them for the scheduler.

    Like any `Bench`, it takes a bot out of play after several timeouts or crashes in a row. The scheduler
    applies the recorded events to the `Bench` of the whole tournament. The counts here start at zero, so a
    bot that is taken out of play here is also taken out there.
    """

    def __init__(self, after: int, keep: Callable[[BenchCall], None]) -> None:
        super().__init__(
            after, {}, lambda entrant, why: keep(BenchCall("benched", entrant.number, why or ""))
        )
        self._keep = keep
        self.unblemished: set[int] = set()
        """The numbers of the bots for which the next report to the scheduler already ends with "finished a
        match".

        That event resets a bot's count of failures in a row. Repeating it would change nothing, so it is not
        recorded again for these bots.
        """

    def setback(self, entrant: Entrant, what: str) -> None:
        self.unblemished.discard(entrant.number)
        self._keep(BenchCall("setback", entrant.number, what))
        super().setback(entrant, what)

    def played_out(self, entrant: Entrant) -> None:
        if entrant.number not in self.unblemished:
            self.unblemished.add(entrant.number)
            self._keep(BenchCall("played_out", entrant.number))
        super().played_out(entrant)
