"""The launched processes. Each keeps one seat number for life, and is kept warm between line-ups."""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Container
from math import inf

from brisca.bots import machine
from brisca.bots.supervisor import LaunchContext, ProcessUser, Supervisor
from brisca.config.spec import Entrant
from brisca.referee.batching import Pace

WARM_SEATS = 128
"""So many launched processes are kept warm, besides further copies. A bot needs one for each seat."""
_LARGEST_LINE_UP = 4
_LEAST_FREE_MEMORY = 0.2
_SHORTAGE_SECONDS = 60


class Pool:
    def __init__(
        self,
        context: LaunchContext,
        *,
        concurrency: int,
        debug: str | None = None,
        warm_seats: int = WARM_SEATS,
        first_copy: int = 1,
    ) -> None:
        """The copies of a bot's seat are numbered from `first_copy`, to keep several pools' logs apart."""
        self._first_copy = first_copy
        self.paces: defaultdict[str, Pace] = defaultdict(Pace)
        """By each bot's `identity`."""
        self._context = context
        self._concurrency = concurrency
        self._debug = debug
        self._usual = min(warm_seats + _LARGEST_LINE_UP * concurrency, machine.most_processes())
        self._fewer, self._fewer_until = 0, -inf
        self._supervisors: defaultdict[tuple[str, int], list[Supervisor]] = defaultdict(list)
        self._all: dict[Supervisor, tuple[str, int]] = {}
        """The one that was used longest ago first."""
        self._leaving: set[asyncio.Task[None]] = set()

    @property
    def most(self) -> int:
        """How many processes it may keep now."""
        short = self._context.runtime.clock.now() < self._fewer_until
        return max(self._fewer if short else self._usual, _LARGEST_LINE_UP)

    def has_room_for(self, processes: int) -> bool:
        """Asked for a whole line-up, since half of one would be started for nothing."""
        if len(self._all) + processes <= self.most:
            return True
        # A process that makes way keeps its descriptors until it has gone.
        few_leaving = len(self._leaving) <= self.most // 8
        return (
            few_leaving and sum(bool(supervisor.users) for supervisor in self._all) + processes <= self.most
        )

    def acquire(self, entrant: Entrant, seat: int, user: ProcessUser) -> Supervisor | None:
        """A process for this seat, perhaps still starting. None while the pool is full of busy ones."""
        debug, identity = entrant.name == self._debug, entrant.spec.identity
        key = (identity, 0 if debug else seat)
        for dead in [supervisor for supervisor in self._supervisors[key] if supervisor.task.done()]:
            self._retire(dead)
        copies = self._supervisors[key]
        loads = {supervisor: sum(other.process_share for other in supervisor.users) for supervisor in copies}
        fitting = [supervisor for supervisor in copies if loads[supervisor] + user.process_share <= 1]
        if fitting:
            supervisor = fitting[0]
        elif len(copies) >= (1 if debug else self._concurrency):
            supervisor = min(copies, key=loads.__getitem__)
        elif self._make_room():
            first = "-".join([*entrant.spec.qualifiers, f"seat{seat}"])
            labels = (f"{first}-{copy}" if copy > 1 else first for copy in itertools.count(self._first_copy))
            label = next(label for label in labels if all(other.label != label for other in copies))
            supervisor = Supervisor(
                self._context, entrant, self.paces[identity], label, self._use_fewer, debug=debug
            )
            copies.append(supervisor)
        else:
            return None
        supervisor.users.add(user)
        self._all.pop(supervisor, None)
        self._all[supervisor] = key
        return supervisor

    def release(self, identities: Container[str]) -> None:
        """End the processes of bots that have nothing more to play, and forget them."""
        for supervisor, (identity, _) in list(self._all.items()):
            if identity in identities and not supervisor.users:
                self._retire(supervisor)
        for key in [key for key, copies in self._supervisors.items() if key[0] in identities and not copies]:
            del self._supervisors[key]
        for identity in [identity for identity in self.paces if identity in identities]:
            del self.paces[identity]

    def _make_room(self) -> bool:
        full = len(self._all) >= self.most
        if full or _short_of_memory():
            if idle := [supervisor for supervisor in self._all if not supervisor.users]:
                # Passes come round to every bot, so the one that has waited longest is needed soonest.
                copies = (one for one in idle if len(self._supervisors[self._all[one]]) > 1)
                self._retire(next(copies, idle[0]))
            elif full or len(self._all) >= 4 * self._concurrency:
                return False
        return True

    async def _use_fewer(self) -> bool:
        """End the idle processes, and keep no more than are left for a while. Say whether any ended."""
        for supervisor in [supervisor for supervisor in self._all if not supervisor.users]:
            self._retire(supervisor)
        self._fewer = len(self._all)
        self._fewer_until = self._context.runtime.clock.now() + _SHORTAGE_SECONDS
        if not self._leaving:
            return False
        await asyncio.wait(self._leaving)
        return True

    def _retire(self, supervisor: Supervisor, *, patient: bool = True) -> None:
        self._supervisors[self._all.pop(supervisor)].remove(supervisor)
        supervisor.dismiss()
        leaving = asyncio.create_task(supervisor.gone(patient=patient))
        self._leaving.add(leaving)
        leaving.add_done_callback(self._leaving.discard)

    async def preflight(self, entrant: Entrant) -> str | None:
        """Start the bot once, and return why it failed, if it did."""
        trial = _Trial()
        while not (supervisor := self.acquire(entrant, 0, trial)):
            await asyncio.sleep(0.05)
        try:
            failure = await asyncio.shield(supervisor.first_start)
            if supervisor.error:
                raise supervisor.error
            return failure
        finally:
            supervisor.users.discard(trial)
            if not supervisor.users and not supervisor.player.connected and supervisor in self._all:
                self._retire(supervisor, patient=False)

    async def close(self, *, patient: bool) -> None:
        """With `patient`, bots get a moment to end by themselves, and so to save what they have learnt."""
        for supervisor in list(self._all):
            self._retire(supervisor, patient=patient)
        await asyncio.gather(*self._leaving)


class _Trial:
    process_share = 1.0


def _short_of_memory() -> bool:
    memory = machine.memory()
    return memory.available < _LEAST_FREE_MEMORY * memory.total
