"""Concurrent work that fails as one, with the first error raised as itself and not in a group."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import TypeVar

Answer = TypeVar("Answer")


@contextlib.asynccontextmanager
async def alongside(*works: Awaitable[Answer]) -> AsyncIterator[list[asyncio.Task[Answer]]]:
    """Run `works` until the block ends. An error in one of them cancels the block, and is raised from it."""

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
    """Do `work` under the lock. Once it has begun, it goes on even if the caller is cancelled."""

    async def run() -> Answer:
        return await work()  # An error from the call itself must release the lock too.

    await lock.acquire()
    task = asyncio.ensure_future(run())
    task.add_done_callback(lambda _: lock.release())
    return await asyncio.shield(task)


async def finish_in_thread(work: Callable[[], Answer]) -> Answer:
    """Do `work` in a thread. A cancelled caller waits for it, and so cannot close files that it uses."""
    task = asyncio.ensure_future(asyncio.to_thread(work))
    try:
        return await asyncio.shield(task)
    finally:
        await asyncio.gather(task, return_exceptions=True)
