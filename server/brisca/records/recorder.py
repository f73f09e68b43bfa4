"""The store, on a thread of its own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from brisca.records.store import Store

Answer = TypeVar("Answer")


class Recorder:
    """Runs jobs one at a time, in order. A job is done even if its caller is cancelled."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(1, "store")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    async def call(self, job: Callable[[Store], Answer]) -> Answer:
        return await asyncio.shield(asyncio.wrap_future(self._thread.submit(job, self._store)))
