"""The interface of an executor, which plays a tournament's deals somewhere and reports them to its runner."""

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from brisca.config.spec import Entrant
from brisca.records.folder import Folder
from brisca.tournament.preflight import Tried
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Phase


class Executor(Protocol):
    @property
    def warm(self) -> bool:
        """Whether its bots' processes last from one pairing to the next. It is asked after `preflight`."""

    async def preflight(self, entrants: Sequence[Entrant]) -> Tried:
        """Build and start each of these launched bots once."""

    async def play_phase(self, phase: Phase) -> None:
        """Return once every match has been reported. Cancelling it calls off the running matches."""

    def finish_begun(self) -> None:
        """Begin no more deals, so that `play_phase` returns once those that have begun are over."""


OpenExecutor = Callable[[Folder, Runner], AbstractAsyncContextManager[Executor]]
