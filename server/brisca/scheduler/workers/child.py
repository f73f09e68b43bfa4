"""The worker that plays its matches in a child process, so that refereeing them can use another CPU core."""

import asyncio
import contextlib
import itertools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from brisca.children import Child
from brisca.launching import machine
from brisca.launching.failure import MachineTrouble
from brisca.referee.runtime import Runtime
from brisca.scheduler.job import Job, Report
from brisca.scheduler.workers.base import SILENCE_SECONDS, Worker
from brisca.scheduler.workers.child_process import Answer, Request, Setup

_START_SECONDS = 120.0
"""The seconds that a new child may take to send its first answer before it is treated as lost."""
_MOST_LOSSES_IN_A_ROW = 3
_GOODBYE_SECONDS = 10


class ChildWorker(Worker):
    """The main process's handle on a child process that plays matches.

    The child is started when it is needed, and is started again if it dies or stops answering.
    """

    def __init__(self, name: str, setup: Setup, runtime: Runtime, say: Callable[[str], None]) -> None:
        self.name = name
        self._setup = setup
        self._runtime = runtime
        self._say = say
        self._warm: frozenset[str] = frozenset()
        self._child: Child | None = None
        self._writer = ThreadPoolExecutor(1, "requests")
        """The thread that writes requests, so that a child that stops reading cannot block this process."""
        self._inbox: asyncio.Queue[Answer | EOFError] = asyncio.Queue()
        self._serials = itertools.count(1)
        self._give_up_at = 0.0
        self._losses = 0

    @property
    def warm(self) -> frozenset[str]:
        return self._warm

    @property
    def most_processes(self) -> int:
        return self._setup.warm_seats

    def start(self) -> None:
        """Start the child, unless it is running."""
        if self._child:
            return
        try:
            self._child = Child("brisca.scheduler.workers", own_session=True)
            self._inbox, self._give_up_at = asyncio.Queue(), self._runtime.clock.now() + _START_SECONDS
            loop, receive = asyncio.get_running_loop(), partial(self._receive, self._inbox)
            self._child.pipes.receive_in_thread(lambda answer: loop.call_soon_threadsafe(receive, answer))
            self._send(self._setup)
        except (OSError, RuntimeError) as error:
            raise machine.shortage_behind(error) or error from None

    def _receive(self, inbox: asyncio.Queue[Answer | EOFError], answer: Answer | EOFError) -> None:
        if isinstance(answer, Answer):
            self._give_up_at = self._runtime.clock.now() + SILENCE_SECONDS
            for event, fields in answer.events:
                self._runtime.log.info(event, **fields, node=self.name)
        if not isinstance(answer, Answer) or answer.serial or answer.error:
            inbox.put_nowait(answer)

    def _send(self, message: Setup | Request | None) -> None:
        if self._child:
            self._writer.submit(self._child.pipes.send, message)

    def play(self, job: Job, take: Callable[[Report], None]) -> Coroutine[Any, Any, None]:
        self.start()
        self._send(Request("play", serial := next(self._serials), job))
        return self._follow(serial, take)

    async def _follow(self, serial: int, take: Callable[[Report], None]) -> None:
        try:
            with self._runtime.cores.lent(1):
                while isinstance(answer := await self._next_answer(), Answer):
                    if answer.serial in (serial, 0):  # Other answers are about a job that was called off.
                        if answer.report:
                            take(answer.report)
                        if answer.error:
                            raise answer.error
                        if answer.is_last:
                            self._warm, self._losses = answer.warm, 0
                            return None
        except BaseException:
            self._send(Request("call_off"))
            raise
        return await self._replace(silent=answer is None)

    async def _next_answer(self) -> Answer | EOFError | None:
        """Wait for the child's next answer and return it, or return None after too long a silence."""
        # The referee's clock stands still while this process is stopped, so its own delays do not count.
        while (left := self._give_up_at - self._runtime.clock.now()) > 0 or not self._inbox.empty():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(min(max(left, 1), SILENCE_SECONDS)):
                    return await self._inbox.get()
        return None

    async def _replace(self, *, silent: bool) -> None:
        """Clean up after a child process that has died or gone silent, so that a new one is started when
        needed.

        MachineTrouble is raised if this worker has lost its child several times in a row.
        """
        child, self._child, self._warm = self._child, None, frozenset()
        assert child
        if silent:
            child.process.kill()
        await asyncio.wrap_future(self._writer.submit(child.end, _GOODBYE_SECONDS))
        what = "stopped answering" if silent else f"died with status {child.process.returncode}"
        self._runtime.log.info("worker_lost", node=self.name, reason=what)
        self._losses += 1
        if self._losses >= _MOST_LOSSES_IN_A_ROW:
            machine.check()
            raise MachineTrouble(
                f"Worker {self.name} was lost {self._losses} times in a row. Last, it {what}."
            )
        self._say(
            f"Worker {self.name} {what}. Its unfinished deals will be played again, and no bot is penalised."
        )

    def finish_begun(self) -> None:
        self._send(Request("finish_begun"))

    def release(self, identities: frozenset[str]) -> None:
        """End the processes of bots that have nothing more to play."""
        self._warm -= identities
        self._send(Request("release", identities=identities))

    async def dismiss(self) -> None:
        """End the child. Its bots get a moment to end by themselves."""
        self._send(None)
        child, self._child = self._child, None
        if child:
            await asyncio.to_thread(child.wait_or_kill, _GOODBYE_SECONDS)
            await asyncio.wrap_future(self._writer.submit(child.end))
        self._writer.shutdown(wait=False)
