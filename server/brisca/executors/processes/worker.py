"""A further referee process. It plays one slice at a time, and keeps its bots warm between them.

It reads pickles on standard input: a `Setup`, and then each `Assignment`, which it answers on standard output
with an interim `Report` each second and then a last one, or with the error that ends it. None dismisses it.
If its input ends without that, the first process has died, and it kills its bots and goes at once.
"""

import asyncio
import contextlib
import gc
import os
import pickle
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, NamedTuple

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.event_loop import run_loop
from brisca.executors.report import Report, Reporter
from brisca.executors.slicer import Slice
from brisca.tasks import alongside
from brisca.tournament.local_referee import LocalReferee, start_referee

_INTERIM_SECONDS = 1.0


class Setup(NamedTuple):
    name: str
    settings: Settings
    logs: Path
    bots: list[BotSpec]
    hidden: list[Path]
    warm_seats: int
    first_copy: int


class Assignment(NamedTuple):
    part: Slice
    pinned: set[str]
    settings: Settings


class _Events(list[tuple[str, dict[str, Any]]]):
    """The referee's log, until it goes out with a report."""

    def info(self, event: str, **fields: Any) -> None:
        self.append((event, fields))

    error = info


def read_pickles(pipe: IO[bytes], take: Callable[[Any], object]) -> None:
    """Hand each to `take` on the running loop, and an EOFError at the end. A thread waits for them."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        with pipe, contextlib.suppress(RuntimeError):  # The loop has closed.
            with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    loop.call_soon_threadsafe(take, pickle.load(pipe))
            loop.call_soon_threadsafe(take, EOFError())

    threading.Thread(target=read, name="pickles", daemon=True).start()


def write_pickle(pipe: IO[bytes], value: object) -> None:
    """A reader that has gone is noticed where its own pipe ends."""
    with contextlib.suppress(OSError, ValueError):
        pipe.write(pickle.dumps(value))
        pipe.flush()


async def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    inbox: asyncio.Queue[Any] = asyncio.Queue()
    read_pickles(requests, inbox.put_nowait)
    if not isinstance(setup := await inbox.get(), Setup):
        return
    events = _Events()

    def send(report: Report) -> None:
        report.events, events[:] = events[:], []
        write_pickle(answers, report)

    async def send_interim(reporter: Reporter, part: Slice) -> None:
        while True:
            await asyncio.sleep(_INTERIM_SECONDS)
            send(reporter.interim(part.pairing))

    async def play(referee: LocalReferee, assignment: Assignment) -> None:
        report = Report(setup.name)
        reporter = Reporter(report, assignment.settings)
        try:
            async with alongside(send_interim(reporter, assignment.part)):
                await reporter.play_slice(referee, assignment.part, assignment.pinned)
        except Exception as error:
            referee.runtime.fail(error)
            return
        report.seconds -= reporter.start_up_seconds
        send(report)

    async with (
        start_referee(
            setup.settings.model_copy(update={"concurrency": 1}),
            events,
            setup.logs,
            bots=setup.bots,
            hidden=setup.hidden,
            warm_seats=setup.warm_seats,
            first_copy=setup.first_copy,
        ) as referee,
        asyncio.TaskGroup() as tasks,
    ):
        playing = None
        while isinstance(request := await inbox.get(), Assignment):
            playing = tasks.create_task(play(referee, request))
        if request is not None:
            raise asyncio.CancelledError
        if playing:
            playing.cancel()


def main() -> None:
    # Whatever a library prints must stay out of the answers.
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)
    gc.freeze()  # What is imported lives for good.
    try:
        run_loop(_serve(requests, answers), ["SIGTERM"])
    except BriscaError as error:
        write_pickle(answers, error)
    except (asyncio.CancelledError, KeyboardInterrupt):
        sys.exit(1)
