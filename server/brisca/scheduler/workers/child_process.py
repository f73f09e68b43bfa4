"""The program of a child worker: a separate referee that plays the jobs which the main process sends.

The child receives a `Setup`, then any number of `Request`s, and finally None, which
tells it to exit. If the input ends without None, the main process has died, so the child kills its bots and
exits at once. The child sends an `Answer` for each report, and at least once a
second.
"""

import asyncio
import gc
import sys
import traceback
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

from brisca.children import Pipes, pipes_to_parent
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError
from brisca.event_loop import run_loop
from brisca.scheduler.job import Job, Report
from brisca.scheduler.play.local_referee import start_referee
from brisca.scheduler.workers.base import HEARTBEAT_SECONDS, Events
from brisca.scheduler.workers.local import LocalWorker
from brisca.tasks import alongside


class Setup(NamedTuple):
    """The settings with which a child starts its referee. `start_referee` describes most of the fields."""

    settings: Settings
    logs: Path
    bots: list[BotSpec]
    hidden: list[Path]
    warm_seats: int
    first_copy: int = 1
    cores: tuple[int, ...] = ()
    """The CPU cores to which the child's sandboxed bots are confined.

    The child itself is not confined to them, or a bot could starve the process that keeps its clock.
    """


class Request(NamedTuple):
    """A message from the main process to a child process that plays matches for it.

    A request to play a set of matches has a serial number, which the child repeats in its answers.
    """

    kind: Literal["play", "finish_begun", "call_off", "release"]
    serial: int = 0
    job: Job | None = None
    identities: frozenset[str] = frozenset()
    """The `BotSpec.identity` of each bot whose processes the child should stop, in a "release" request."""


class Answer(NamedTuple):
    """A message from a child process that plays matches to the main process.

    Its serial number is that of the request to play that it answers, or 0 if it answers no such request.
    """

    serial: int
    events: list[tuple[str, dict[str, Any]]]
    report: Report | None = None
    is_last: bool = False
    warm: frozenset[str] = frozenset()
    """The `BotSpec.identity` of each bot whose process the child has running.

    It is filled in only in the last answer about each set of matches that the child was asked to play.
    """
    error: Exception | None = None


async def _serve(setup: Setup, parent: Pipes) -> None:
    inbox: asyncio.Queue[Any] = asyncio.Queue()
    loop = asyncio.get_running_loop()
    parent.receive_in_thread(lambda request: loop.call_soon_threadsafe(inbox.put_nowait, request))
    events = Events()

    def answer(serial: int, report: Report | None = None, **fields: Any) -> None:
        parent.send(Answer(serial, events[:], report, **fields))
        events.clear()

    async def beat() -> None:
        while True:
            answer(0)
            await asyncio.sleep(HEARTBEAT_SECONDS)

    def job_ended(serial: int, task: asyncio.Task[None]) -> None:
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, BriscaError):
            error = RuntimeError("".join(traceback.format_exception(error)))
        answer(serial, is_last=True, warm=frozenset(referee.seating.pool.warm), error=error)

    starting = start_referee(
        setup.settings.model_copy(update={"concurrency": 1}),
        events,
        setup.logs,
        bots=setup.bots,
        hidden=setup.hidden,
        cores=setup.cores,
        warm_seats=setup.warm_seats,
        first_copy=setup.first_copy,
    )
    async with alongside(beat()), starting as referee:
        worker, playing = LocalWorker(referee), None
        try:
            while isinstance(request := await inbox.get(), Request):
                if request.kind == "finish_begun":
                    worker.finish_begun()
                elif request.kind == "release":
                    referee.seating.pool.release(request.identities)
                else:
                    await _call_off(playing)
                    if request.job:
                        playing = asyncio.create_task(
                            worker.play(request.job, partial(answer, request.serial))
                        )
                        playing.add_done_callback(partial(job_ended, request.serial))
        finally:
            await _call_off(playing)
        if request is not None:
            raise asyncio.CancelledError
    answer(0)


async def _call_off(playing: asyncio.Task[None] | None) -> None:
    if playing and not playing.done():
        playing.cancel()
        await asyncio.wait([playing])


def main() -> None:
    parent = pipes_to_parent()
    # Imported objects are never freed, so the garbage collector need not scan them.
    gc.freeze()
    try:
        if not isinstance(setup := parent.receive(), Setup):
            return
        run_loop(_serve(setup, parent), ["SIGTERM"])
    except BriscaError as error:
        parent.send(Answer(0, [], error=error))
    except (asyncio.CancelledError, KeyboardInterrupt):
        sys.exit(1)
