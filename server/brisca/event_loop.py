"""The event loop of a command that keeps clocks."""

import asyncio
import contextlib
import gc
import signal
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

Answer = TypeVar("Answer")

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")


def run_loop(main: Coroutine[Any, Any, Answer]) -> Answer:
    """Run `main`. A signal to stop cancels it, once, and then raises KeyboardInterrupt."""
    # What is loaded by now lives for good, and moves make garbage that counting frees: spare both the scans.
    gc.freeze()
    gc.set_threshold(50_000)
    with asyncio.Runner(loop_factory=loop_factory()) as runner:
        try:
            return runner.run(_until_signal(main))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def loop_factory() -> Callable[[], asyncio.AbstractEventLoop] | None:
    try:
        import uvloop
    except ImportError:
        return None
    return uvloop.new_event_loop


async def _until_signal(main: Coroutine[Any, Any, Answer]) -> Answer:
    task = asyncio.ensure_future(main)

    def stop() -> None:
        if not task.cancelling():
            task.cancel()

    for number in (getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)):
        # `nohup` asks for SIGHUP to be ignored. Windows has no handlers, and the runner takes Ctrl-C there.
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
            with contextlib.suppress(NotImplementedError):
                asyncio.get_running_loop().add_signal_handler(number, stop)
    return await task
