"""Helpers for running asyncio tasks together. The first error is raised directly, not in a group."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import TypeVar

Answer = TypeVar("Answer")


@contextlib.asynccontextmanager
async def alongside(*works: Awaitable[Answer]) -> AsyncIterator[list[asyncio.Task[Answer]]]:
    """Run `works` as background tasks during the block, and cancel any that remain when the block ends.

    An error in one of the tasks cancels the block, and is raised from the `async with` statement.
    """

    async def run(work: Awaitable[Answer]) -> Answer:
        return await work

    started = [asyncio.ensure_future(work) for work in works]
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(run(work)) for work in started]
            yield tasks
            for work in started:
                work.cancel()
    except BaseExceptionGroup as errors:
        raise errors.exceptions[0] from None
    finally:
        for work in started:
            work.cancel()


async def gather(works: Iterable[Awaitable[Answer]]) -> list[Answer]:
    """Like `asyncio.gather`, but the first failure cancels the others."""
    async with alongside(*works) as tasks:
        return [await task for task in tasks]


async def to_the_end(lock: asyncio.Lock, work: Callable[[], Awaitable[Answer]]) -> Answer:
    """Run `work` while holding `lock`, and return its result.

    Once the work has begun, it runs to its end even if the caller is cancelled.
    """

    async def run() -> Answer:
        # Calling `work` inside the task ensures that the lock is released even if the call itself raises.
        return await work()

    await lock.acquire()
    task = asyncio.ensure_future(run())
    task.add_done_callback(lambda _: lock.release())
    return await asyncio.shield(task)


async def finish_in_thread(work: Callable[[], Answer]) -> Answer:
    """Run `work` in a thread and return its result. If cancelled, wait for the thread to finish first.

    A cancelled caller therefore cannot close files that the thread is still using.
    """
    task = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.gather(task, return_exceptions=True)
