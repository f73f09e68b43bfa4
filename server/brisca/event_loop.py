"""Runs the asyncio event loop that referees use.

The loop has a thread of its own, so that it also works in a notebook, which already runs a loop.
"""

import asyncio
import atexit
import contextlib
import functools
import gc
import importlib.util
import os
import signal
import threading
from collections.abc import Callable, Coroutine, Iterator, Sequence
from typing import Any, TypeVar

from brisca.errors import UsageError

Answer = TypeVar("Answer")

_POLL_SECONDS = 0.1
_STOP_SECONDS = 30
_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


class _Latch:
    """A flag that one thread sets once, and another waits for.

    Unlike threading.Event, it still works after a KeyboardInterrupt is raised in the middle of a wait.
    """

    def __init__(self) -> None:
        self._is_set = False
        self._lock = threading.Lock()
        self._lock.acquire()

    def set(self) -> None:
        self._is_set = True
        self._lock.release()

    def wait(self, seconds: float) -> bool:
        return self._is_set or self._lock.acquire(timeout=seconds)


def run_loop(
    work: Coroutine[Any, Any, Answer],
    signals: Sequence[str] = _SIGNALS,
    before_cancelling: Callable[[], None] = lambda: None,
) -> Answer:
    """Run the coroutine `work` on the referee's event loop, block until it ends, and return its result.

    Any of `signals` cancels the work, and KeyboardInterrupt is raised once the work has cleaned up.
    `before_cancelling` is called on the caller's thread after the signal, while the work is still running.
    """
    loop, process_id = _loop()
    if process_id != os.getpid():
        work.close()
        raise UsageError(
            "gRPC does not work in a fork of a process that has run a tournament. "
            'Use multiprocessing.get_context("spawn").'
        )
    over = _Latch()

    async def start() -> asyncio.Task[Answer]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: over.set())
        return task

    # Moves make garbage that reference counting frees, so frequent scans for cycles would be wasted.
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000)
    with interrupted_by(signals) as raise_if_interrupted:
        starting = asyncio.run_coroutine_threadsafe(start(), loop)
        try:
            # The wait is short because a signal delivered to another thread is handled only between waits.
            while not over.wait(_POLL_SECONDS):
                raise_if_interrupted()
        except BaseException:
            task = starting.result()
            try:
                before_cancelling()
            finally:
                loop.call_soon_threadsafe(task.cancel)
            if over.wait(_STOP_SECONDS) and not task.cancelled():
                # An error during clean-up, such as a full disk, matters more than the interruption.
                task.result()
            raise
        finally:
            gc.set_threshold(*thresholds)
            # A collection is due now, and its finalisers must run while signals are still being recorded.
            gc.collect(0)
    raise_if_interrupted()
    return starting.result().result()


@functools.cache
def _loop() -> tuple[asyncio.AbstractEventLoop, int]:
    """Return the process's one referee event loop, starting it if needed, and the id of its process.

    There is only one loop, because gRPC keeps a reference to every loop that it has been used on.
    """
    maker = importlib.import_module("uvloop") if importlib.util.find_spec("uvloop") else asyncio
    loop: asyncio.AbstractEventLoop = maker.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="referee", daemon=True)
    thread.start()
    atexit.register(thread.join, _STOP_SECONDS)
    atexit.register(loop.call_soon_threadsafe, loop.stop)
    return loop, os.getpid()


@contextlib.contextmanager
def interrupted_by(names: Sequence[str] = _SIGNALS) -> Iterator[Callable[[], None]]:
    """Within the block, raise KeyboardInterrupt at the first of the named signals, and ignore later ones.

    Later signals are ignored so that they cannot interrupt the clean-up. Python discards the exception if the
    signal arrives while a finaliser is running, so this yields a function that raises KeyboardInterrupt again
    if a signal has arrived.
    """
    first = threading.Lock()

    def interrupt(*_: object) -> None:
        if first.acquire(blocking=False):
            raise KeyboardInterrupt

    def raise_if_interrupted() -> None:
        if first.locked():
            raise KeyboardInterrupt

    with contextlib.ExitStack() as afterwards:
        for number in (each for each in signal.Signals if each.name in names):
            under_nohup = number.name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN
            if threading.current_thread() is threading.main_thread() and not under_nohup:
                afterwards.callback(signal.signal, number, signal.signal(number, interrupt) or signal.SIG_DFL)
        yield raise_if_interrupted
