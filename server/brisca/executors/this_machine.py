"""The executor of `run`, `duel` and `resume`. It plays here, and in further processes when that pays."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Sequence

from brisca.bots import machine
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.executors.local import LocalExecutor, open_local
from brisca.executors.processes.executor import ProcessExecutor
from brisca.records.folder import Folder
from brisca.referee.batching import Pace
from brisca.tasks import gather
from brisca.tournament import payoff
from brisca.tournament.preflight import Tried
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Pairing, Phase

_MATCHES_BEFORE_A_LONG_TEST = 1000
"""Most sequential tests are over by then, and would only wait for further processes to start."""


class ThisMachine:
    def __init__(self, local: LocalExecutor, folder: Folder, runner: Runner) -> None:
        self._local = local
        self._folder = folder
        self._runner = runner
        self._concurrency = local.referee.dispatcher.concurrency
        self._paces: dict[Entrant, Pace] = {}
        self._others: ProcessExecutor | None = None

    @property
    def warm(self) -> bool:
        settings, progress = self._runner.settings, self._runner.progress
        fits = len(self._paces) * settings.rules.players <= payoff.warm_seats(self._concurrency)
        return fits or not self._pays(self._concurrency, settings, progress.scheduled - progress.stored)

    async def preflight(self, entrants: Sequence[Entrant]) -> Tried:
        tried = await self._local.preflight(entrants)
        paces = self._local.referee.pool.paces
        self._paces = {entrant: paces[entrant.spec.identity] for entrant, why in tried.items() if not why}
        return tried

    def finish_begun(self) -> None:
        self._local.finish_begun()
        if self._others:
            self._others.finish_begun()

    async def play_phase(self, phase: Phase) -> None:
        remotes = sum(entrant.spec.remote for entrant in self._runner.schedule.entrants)
        if remotes > len(self._paces) or not self._pays(self._concurrency, phase.settings, phase.matches):
            await self._play_here(phase)
        elif remotes:
            await self._play_beside_remote_bots(phase)
        else:
            if self._runner.progress.may_stop_early:
                phase = await self._begin_test_here(phase)
            self._local.referee.pool.release({entrant.spec.identity for entrant in self._paces})
            await (await self._open_others(self._concurrency, first_copy=1)).play_phase(phase)

    def _pays(self, processes: int, settings: Settings, matches: int) -> bool:
        starts = [pace.start_seconds for pace in self._paces.values()]
        debugging = self._runner.tournament.options.debug
        return not debugging and payoff.speed_up(processes, machine.cores(), settings, matches, starts) > 1

    async def _play_here(self, phase: Phase) -> None:
        await self.close()
        await self._local.play_phase(phase)

    async def _begin_test_here(self, phase: Phase) -> Phase:
        """Returns the rest of the phase."""
        [pairing] = phase.pairings
        matches = max(_MATCHES_BEFORE_A_LONG_TEST - self._runner.progress.stored, 0)
        first, rest = pairing.split(matches // 2 if pairing.duplicate else matches)
        await self._local.play_phase(_with_only(phase, [first]))
        return _with_only(phase, [rest])

    async def _play_beside_remote_bots(self, phase: Phase) -> None:
        """Their pairings are played here, with a share of the cores for their launched opponents."""
        pairings = await asyncio.to_thread(list, phase.pairings)
        remote = _with_only(phase, [pairing for pairing in pairings if pairing.has_remote])
        launched = _with_only(phase, [pairing for pairing in pairings if not pairing.has_remote])
        processes = min(self._concurrency * launched.matches // phase.matches, self._concurrency - 1)
        if not self._pays(processes, phase.settings, launched.matches):
            await self._play_here(_with_only(phase, pairings))
            return
        others, unplayed = await self._open_others(processes, first_copy=self._concurrency + 1), []

        async def play_launched() -> None:
            with self._local.referee.runtime.cores.lent(processes):
                unplayed.extend(await others.play_slices(launched))
            self._local.bench_is_final = True

        self._local.bench_is_final = False
        await gather([play_launched(), self._local.play_phase(remote)])
        await others.give_walkovers(unplayed, phase.settings)

    async def _open_others(self, processes: int, first_copy: int) -> ProcessExecutor:
        if not self._others or len(self._others.workers) != processes:
            await self.close()
            self._others = ProcessExecutor(self._folder, self._runner, processes, first_copy)
            self._others.learn(self._paces)
        return self._others

    async def close(self) -> None:
        """End the further processes."""
        others, self._others = self._others, None
        if others:
            await others.close()


def _with_only(phase: Phase, pairings: list[Pairing]) -> Phase:
    left = [pairing for pairing in pairings if pairing.matches]
    return phase._replace(pairings=iter(left), matches=sum(pairing.matches for pairing in left))


@contextlib.asynccontextmanager
async def open_this_machine(folder: Folder, runner: Runner) -> AsyncIterator[ThisMachine]:
    async with open_local(folder, runner) as local:
        executor = ThisMachine(local, folder, runner)
        try:
            yield executor
        finally:
            await executor.close()
