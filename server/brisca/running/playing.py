"""Plays the tournament in a folder to its end, on this machine or on a Ray cluster."""

import asyncio
import contextlib
import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.event_loop import run_loop
from brisca.launching.failure import MachineTrouble
from brisca.records.database import DiskFailure
from brisca.records.folder import Folder
from brisca.records.log import referee_log
from brisca.records.recorder import Recorder
from brisca.records.store import Store
from brisca.referee.tokens import new_token
from brisca.results.summary import Summary, summarise
from brisca.scheduler.backlog import Customer
from brisca.scheduler.booking import Booking
from brisca.scheduler.queue import JobQueue
from brisca.scheduler.this_machine import open_this_machine, try_here
from brisca.scheduler.workers.base import OpenWorkforce
from brisca.text import count, listed
from brisca.tournament.corrections import refuse_changed
from brisca.tournament.listener import ProgressListener
from brisca.tournament.preflight import FailedToStart, Tried
from brisca.tournament.runner import Runner
from brisca.web.listener import offer_organisers_link
from brisca.web.process import pages_beside


@dataclass(frozen=True)
class Host:
    """Runs a tournament with the choices that apply to this run only.

    These are where progress is reported, which Ray cluster plays the matches, and where the web pages are
    served. None of them is stored, so a resumed run may choose differently.
    """

    listener: ProgressListener = field(default_factory=ProgressListener)
    cluster: str | None = None
    web: str | None = None
    show_private: bool = False
    go_on: str | None = None
    """What to tell the user to run after an interruption, if that is not `brisca resume`."""
    pages_end_with: contextlib.ExitStack | None = None
    """An exit stack that keeps the web pages running after the tournament, until the stack is closed.

    If it is None, the pages stop when the run ends.
    """

    def workforce(
        self, bots: Sequence[BotSpec], settings: Settings, options: Options
    ) -> contextlib.AbstractContextManager[OpenWorkforce]:
        if self.cluster is None:
            return contextlib.nullcontext(open_this_machine)
        from brisca.scheduler.workers.ray.workforce import join

        return join(self.cluster, bots, settings, options)

    @contextlib.contextmanager
    def pages(self, folder: Folder, *, arena: bool = False) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self.web is not None:
                key = new_token()
                url = (self.pages_end_with or stack).enter_context(
                    pages_beside(folder.path, self.web, key, show_private=self.show_private, arena=arena)
                )
                self.listener.say(f"Pages at {url}")
                offer_organisers_link(url, key, self.listener.say)
            yield

    def play(self, folder: Folder, store: Store, open_workforce: OpenWorkforce) -> Summary:
        """Play what is left of the folder's tournament, and return its summary.

        The caller must hold the folder's lock. After an interruption or a failure of the machine, the user is
        told which command resumes the tournament.
        """
        flags = ["--cluster", self.cluster] if self.cluster else []
        resume = self.go_on or shlex.join(["brisca", "resume", str(folder.path), *flags])
        try:
            run_loop(
                self._play(folder, store, open_workforce), before_cancelling=self.listener.before_interruption
            )
        except KeyboardInterrupt:
            self.listener.say(f"Interrupted. To go on: {resume}")
            raise
        except BriscaError as error:
            of_the_machine = isinstance(error, MachineTrouble | DiskFailure)
            if of_the_machine or (self.cluster and not isinstance(error, FailedToStart)):
                error.args = (f"{error}\nOnce that is mended, go on with: {resume}",)
                error.exit_status = BriscaError.exit_status
            raise
        return summarise(store, store.tournament(), running=False)

    async def try_out(
        self, folder: Folder, runner: Runner, names: Collection[str], cluster: OpenWorkforce
    ) -> Tried:
        """Build and start the named bots on the machines where they would play, and return how each did.

        Nothing is stored.
        """
        entrants = [one for one in runner.schedule.entrants if one.name in names and not one.spec.remote]
        self.listener.say(f"Trying {listed([entrant.name for entrant in entrants], 8)}...")
        if self.cluster is None:
            return await try_here(folder, runner, entrants)
        async with cluster(folder, runner) as workforce:
            return await workforce.try_out(entrants)

    async def _play(self, folder: Folder, store: Store, open_workforce: OpenWorkforce) -> None:
        listener, finished = self.listener, False
        with referee_log(folder.log) as log, Recorder(store) as recorder:
            runner = await Runner.load(store.tournament().id, recorder, log, listener)
            entrants, progress = runner.schedule.entrants, runner.progress
            matches = count(progress.scheduled, "match")
            if progress.may_stop_early:
                matches = f"at most {matches}"
            done = f", {progress.stored:,} of them stored" if progress.stored else ""
            listener.say(
                f"{runner.settings.name}: {count(len(entrants), 'bot')}, {matches}{done}, in {folder.path}"
            )
            if runner.settings.sandbox:
                listener.say("The bots that the referee launches run in the sandbox.")
            if building := sum(bool(entrant.spec.build) for entrant in entrants):
                listener.say(f"Building {count(building, 'bot')}...")
            try:
                async with open_workforce(folder, runner) as workforce:
                    wanted = [one for one in runner.schedule.with_matches_left() if one not in runner.bench]
                    tried = await workforce.try_out([one for one in wanted if not one.spec.remote])
                    await asyncio.to_thread(refuse_changed, [one for one in wanted if one.spec.build])
                    runner.admit(tried)
                    listener.begin(progress)
                    customer = Customer(runner, may_stop_early=progress.may_stop_early)
                    booking = Booking(JobQueue(workforce, log), workforce.seating, customer)
                    await runner.run(booking.play_phase)
                    log.info("finished", matches=progress.stored)
                finished = True
            finally:
                listener.end(finished=finished)
