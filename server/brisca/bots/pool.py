"""The launched processes. Each keeps one seat number for life, and is kept warm between line-ups."""

import asyncio
import itertools
from collections import defaultdict

from brisca.bots import machine
from brisca.bots.supervisor import User, Worker, Workshop
from brisca.referee.batching import Pace
from brisca.tournament.schedule import Entry

WARM_PROCESSES = 128
_LARGEST_LINE_UP = 4
_LEAST_FREE_MEMORY = 0.2


class Pool:
    def __init__(self, shop: Workshop, *, concurrency: int, debug: str | None = None) -> None:
        self.paces: defaultdict[str, Pace] = defaultdict(Pace)
        self._shop = shop
        self._concurrency = concurrency
        self._debug = debug
        self._most = max(
            min(max(WARM_PROCESSES, 4 * concurrency), machine.most_processes()), _LARGEST_LINE_UP
        )
        self._workers: defaultdict[tuple[str, int], list[Worker]] = defaultdict(list)
        self._all: dict[Worker, tuple[str, int]] = {}
        """The one that was used longest ago first."""
        self._leaving: set[asyncio.Task[None]] = set()

    def has_room_for(self, processes: int) -> bool:
        """Asked for a whole line-up, since half of one would be started for nothing."""
        return (
            len(self._all) + processes <= self._most
            or sum(bool(worker.users) for worker in self._all) + processes <= self._most
        )

    def acquire(self, entry: Entry, seat: int, user: User) -> Worker | None:
        """A process for this seat, perhaps still starting. None while the pool is full of busy ones."""
        debug = entry.name == self._debug
        key = (entry.name, 0 if debug else seat)
        for dead in [worker for worker in self._workers[key] if worker.task.done()]:
            self._retire(dead)
        copies = self._workers[key]
        loads = {worker: sum(other.burden for other in worker.users) for worker in copies}
        fitting = [worker for worker in copies if loads[worker] + user.burden <= 1]
        if fitting:
            worker = fitting[0]
        elif len(copies) >= (1 if debug else self._concurrency):
            worker = min(copies, key=loads.__getitem__)
        elif self._make_room():
            labels = itertools.chain([f"seat{seat}"], (f"seat{seat}-{copy}" for copy in itertools.count(2)))
            label = next(label for label in labels if all(other.label != label for other in copies))
            worker = Worker(self._shop, entry, self.paces[entry.name], label, self._use_fewer, debug=debug)
            copies.append(worker)
        else:
            return None
        worker.users.add(user)
        self._all.pop(worker, None)
        self._all[worker] = key
        return worker

    def _make_room(self) -> bool:
        full = len(self._all) >= self._most
        if full or _short_of_memory():
            idle = next((worker for worker in self._all if not worker.users), None)
            if idle:
                self._retire(idle)
            elif full or len(self._all) >= 4 * self._concurrency:
                return False
        return True

    async def _use_fewer(self) -> bool:
        """End the idle processes, and keep no more than are left from now on. Say whether any ended."""
        for worker in [worker for worker in self._all if not worker.users]:
            self._retire(worker)
        self._most = max(len(self._all), _LARGEST_LINE_UP)
        if not self._leaving:
            return False
        await asyncio.wait(self._leaving)
        return True

    def _retire(self, worker: Worker, *, patient: bool = True) -> None:
        self._workers[self._all.pop(worker)].remove(worker)
        worker.dismiss()
        leaving = asyncio.create_task(worker.gone(patient=patient))
        self._leaving.add(leaving)
        leaving.add_done_callback(self._leaving.discard)

    async def try_out(self, entry: Entry) -> str | None:
        """Start the bot once, and return why it failed, if it did."""
        trial = _Trial()
        while not (worker := self.acquire(entry, 0, trial)):
            await asyncio.sleep(0.05)
        try:
            failure = await asyncio.shield(worker.first_start)
            if worker.error:
                raise worker.error
            return failure
        finally:
            worker.users.discard(trial)
            if not worker.users and not worker.bot.connected and worker in self._all:
                self._retire(worker, patient=False)

    async def close(self, *, patient: bool) -> None:
        """With `patient`, bots get a moment to end by themselves, and so to save what they have learnt."""
        for worker in list(self._all):
            self._retire(worker, patient=patient)
        await asyncio.gather(*self._leaving)


class _Trial:
    burden = 1.0


def _short_of_memory() -> bool:
    memory = machine.memory()
    return memory.available < _LEAST_FREE_MEMORY * memory.total
