"""Runs database work on a separate thread, so that the event loop never waits for the disk."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from brisca.records.store import Store

Answer = TypeVar("Answer")


class Recorder:
    """Runs functions on the store one at a time, in order, on a thread of its own.

    A function that has been submitted runs even if its caller is cancelled.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(1, "store")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    async def call(self, job: Callable[[Store], Answer]) -> Answer:
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(job, self._store)))
