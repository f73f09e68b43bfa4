"""Keeps the bot processes that the referee has started running, so that later matches can reuse them.

A "user" in this module is an object that has reserved processes, normally to play a series of matches with
one process in each seat.
"""

import asyncio
import itertools
from collections import defaultdict
from collections.abc import Container, Sequence
from math import inf

from brisca.config.spec import Entrant
from brisca.launching import machine
from brisca.launching.supervisor import LaunchContext, Supervisor
from brisca.referee.batching import Pace

WARM_SEATS = 128
"""The base limit on the number of bot processes that one machine keeps running for reuse.

The pool adds four to this limit for each unit of its `concurrency`, because a match has up to four players.
"""
_LARGEST_LINE_UP = 4
_USERS_OF_A_SHARED_PROCESS = 64
_LEAST_FREE_MEMORY = 0.2
_SHORTAGE_SECONDS = 60


class Pool:
    """Starts bot processes when they are needed, and keeps them running for reuse.

    Each process belongs to one bot and one seat number, and never plays another seat, unless the bot is being
    debugged.
    """

    def __init__(
        self,
        context: LaunchContext,
        *,
        concurrency: int,
        debug: str | None = None,
        warm_seats: int = WARM_SEATS,
        first_copy: int = 1,
    ) -> None:
        """Make an empty pool. `debug` names the bot that is being debugged, if there is one.

        The processes for one bot and seat are numbered from `first_copy`, so that several pools do not write
        to the same log files.
        """
        self._first_copy = first_copy
        self.paces: defaultdict[str, Pace] = defaultdict(Pace)
        """How quickly each bot answers its turns, keyed by `BotSpec.identity` (normally the bot's name)."""
        self._context = context
        self._concurrency = concurrency
        self._debug = debug
        self._usual = min(warm_seats + _LARGEST_LINE_UP * concurrency, machine.most_processes())
        self._fewer, self._fewer_until = 0, -inf
        self._supervisors: defaultdict[tuple[str, int], list[Supervisor]] = defaultdict(list)
        self._all: dict[Supervisor, tuple[str, int]] = {}
        """Maps the object that manages each bot process to (the bot's identity, the seat that it plays).

        The identity is normally the bot's name. The entries are ordered from the least recently used to the
        most recently used.
        """
        self._leaving: set[asyncio.Task[None]] = set()

    @property
    def warm(self) -> set[str]:
        """The identities (normally the names) of the bots that have a running, unreserved process."""
        return {identity for supervisor, (identity, _) in self._all.items() if not supervisor.users}

    @property
    def in_use(self) -> bool:
        return any(supervisor.users for supervisor in self._all)

    @property
    def most(self) -> int:
        """The most bot processes that the pool may keep now.

        The limit is lower for a minute after the machine has run short of a resource such as memory.
        """
        short = self._context.runtime.clock.now() < self._fewer_until
        return max(self._fewer if short else self._usual, _LARGEST_LINE_UP)

    def acquire(
        self, seats: Sequence[tuple[Entrant, int]], user: object, owner: object, *, may_share: bool = False
    ) -> list[Supervisor] | None:
        """Reserve a bot process for each (bot, seat number) in `seats`, and return the objects that manage
        them.

        Return None if the limit on processes is reached and all are busy. The returned processes may still be
        starting. `user` is the object that holds the reservation. Calls that pass the same `owner` get the
        same processes. With `may_share`, the process of a bot that answers quickly may be reserved even while
        another owner is using it.
        """
        found = [self._existing(entrant, seat, owner, may_share) for entrant, seat in seats]
        if not self._has_room_for(found):
            return None
        for supervisor in filter(None, found):
            supervisor.users[user] = owner
        taken: list[Supervisor] = []
        for (entrant, seat), known in zip(seats, found, strict=True):
            # A bot that is being debugged has one process for all its seats, which this loop may have just
            # started.
            process = known or self._existing(entrant, seat, owner, may_share) or self._start(entrant, seat)
            if process is None:
                for held in filter(None, [*found, *taken]):
                    held.users.pop(user, None)
                return None
            process.users[user] = owner
            self._all[process] = self._all.pop(process)
            taken.append(process)
        return taken

    def _key(self, entrant: Entrant, seat: int) -> tuple[str, int]:
        return entrant.spec.identity, 0 if entrant.name == self._debug else seat

    def _existing(self, entrant: Entrant, seat: int, owner: object, may_share: bool) -> Supervisor | None:
        """Return the running process that should take this seat, or None if a new process is needed."""
        copies = self._supervisors[self._key(entrant, seat)]
        for dead in [supervisor for supervisor in copies if supervisor.task.done()]:
            self._retire(dead)
        if owned := next((supervisor for supervisor in copies if owner in supervisor.users.values()), None):
            return owned
        if not (least_used := min(copies, key=lambda supervisor: len(supervisor.users), default=None)):
            return None
        quick = may_share and self.paces[entrant.spec.identity].quick
        has_room = len(least_used.users) < (_USERS_OF_A_SHARED_PROCESS if quick else 1)
        enough_copies = len(copies) >= (1 if entrant.name == self._debug else self._concurrency)
        return least_used if has_room or enough_copies else None

    def _has_room_for(self, found: Sequence[Supervisor | None]) -> bool:
        """Whether the pool has room to start all the processes that a match still lacks.

        `found` has an item for each seat: the existing process that will take the seat, or None if a new one
        must be started.
        """
        if not (missing := found.count(None)) or len(self._all) + missing <= self.most:
            return True
        # A process that is being ended to make room keeps its file descriptors until it has exited.
        few_leaving = len(self._leaving) <= self.most // 8
        busy = sum(bool(supervisor.users) or supervisor in found for supervisor in self._all)
        return few_leaving and busy + missing <= self.most

    def _start(self, entrant: Entrant, seat: int) -> Supervisor | None:
        if not self._make_room():
            return None
        key, pace = self._key(entrant, seat), self.paces[entrant.spec.identity]
        first = "-".join([*entrant.spec.qualifiers, f"seat{seat}"])
        labels = (f"{first}-{copy}" if copy > 1 else first for copy in itertools.count(self._first_copy))
        label = next(label for label in labels if all(one.label != label for one in self._supervisors[key]))
        debug = entrant.name == self._debug
        supervisor = Supervisor(self._context, entrant, pace, label, self._use_fewer, debug=debug)
        self._supervisors[key].append(supervisor)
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
                copies = (one for one in idle if len(self._supervisors[self._all[one]]) > 1)
                self._retire(next(copies, idle[0]))
            elif full or len(self._all) >= 4 * self._concurrency:
                return False
        return True

    async def _use_fewer(self) -> bool:
        """Free resources by ending the idle bot processes, and return whether there were any.

        For the next minute, the limit on the number of processes is lowered to the number that remain.
        """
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
        trial = object()
        while not (acquired := self.acquire([(entrant, 0)], trial, trial)):
            await asyncio.sleep(0.05)
        [supervisor] = acquired
        try:
            failure = await asyncio.shield(supervisor.first_start)
            if supervisor.error:
                raise supervisor.error
            return failure
        finally:
            del supervisor.users[trial]
            if not supervisor.users and not supervisor.player.connected and supervisor in self._all:
                self._retire(supervisor, patient=False)

    async def close(self, *, patient: bool) -> None:
        """End every process. With `patient`, bots get a moment to end by themselves and save their work."""
        for supervisor in list(self._all):
            self._retire(supervisor, patient=patient)
        await asyncio.gather(*self._leaving)


def _short_of_memory() -> bool:
    memory = machine.memory()
    return memory.available < _LEAST_FREE_MEMORY * memory.total
