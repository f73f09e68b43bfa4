"""The interface of an executor, which plays a tournament's deals somewhere and reports them to its runner."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from brisca.config.spec import Entrant
from brisca.records.folder import Folder
from brisca.tournament.preflight import Tried
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Pairing


class Executor(Protocol):
    async def preflight(self, entrants: Sequence[Entrant]) -> Tried:
        """Build and start each of these launched bots once."""

    async def play(self, pairings: Iterator[Pairing]) -> None:
        """Return once every match has been reported. Cancelling it calls off the running matches."""


OpenExecutor = Callable[[Folder, Runner], AbstractAsyncContextManager[Executor]]
