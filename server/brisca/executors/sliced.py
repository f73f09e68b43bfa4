"""An executor that cuts the schedule into slices, and has other processes play them, wherever those are."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from math import inf
from typing import Any

from brisca.bots.output import LogFile
from brisca.config.settings import Settings
from brisca.errors import BriscaError
from brisca.executors.report import Report
from brisca.executors.slicer import Slice, Slicer
from brisca.executors.timings import Timings
from brisca.match.settings import MatchSettings
from brisca.records.folder import Folder
from brisca.tournament.pairing_progress import PairingProgress
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Pairing, Phase

_AHEAD = 1.25
"""Slices in flight ask for this many times the CPUs, so that one waits wherever another ends."""
_REVIEW_SECONDS = 1.0


class SlicedExecutor(ABC):
    warm = False

    def __init__(self, folder: Folder, runner: Runner) -> None:
        self._folder = folder
        self._runner = runner
        self._timings = Timings()
        self._in_flight: dict[asyncio.Task[Report], Pairing] = {}
        self._pinned: set[str] = set()
        self._writing = asyncio.Lock()
        self._finishing = False
        self._most_slices = runner.settings.concurrency or inf

    @abstractmethod
    async def _cpus(self) -> float:
        """How many there are to play on now."""

    @abstractmethod
    def _cpus_for(self, pairing: Pairing) -> float: ...

    @abstractmethod
    def _play_slice(self, part: Slice, pinned: set[str], settings: Settings) -> Coroutine[Any, Any, Report]:
        """Have another process call `play_slice`. It is called as soon as the slice is taken."""

    def _slicer(self, phase: Phase) -> Slicer:
        return Slicer(phase.pairings, phase.matches, self._runner.bench, self._timings)

    def _take(self, slicer: Slicer, cpus: float, *, to_wait: bool) -> Slice | None:
        return slicer.take(cpus, to_wait=to_wait)

    def finish_begun(self) -> None:
        """Make `play_phase` return once the slices that are out, and their other legs, are over."""
        self._finishing = True

    async def play_phase(self, phase: Phase) -> None:
        await self.give_walkovers(await self.play_slices(phase), phase.settings)

    async def play_slices(self, phase: Phase) -> list[Pairing]:
        """Returns what could not be played, since a bot is benched."""
        in_flight, slicer = self._in_flight, self._slicer(phase)
        try:
            while self._send_slices(slicer, await self._cpus(), phase.settings):
                if in_flight:
                    await asyncio.wait(
                        in_flight, timeout=_REVIEW_SECONDS, return_when=asyncio.FIRST_COMPLETED
                    )
                else:
                    await asyncio.sleep(_REVIEW_SECONDS / 10)
                for task in [task for task in in_flight if task.done()]:
                    await self._take_report(slicer, in_flight.pop(task), task.result())
        finally:
            for task in in_flight:
                task.cancel()
            await asyncio.gather(*in_flight, return_exceptions=True)
        return slicer.walkovers

    async def give_walkovers(self, pairings: list[Pairing], settings: Settings) -> None:
        runner, each_match = self._runner, MatchSettings.of(settings)
        for progress in (PairingProgress(pairing, runner) for pairing in pairings):
            benched = [entrant for entrant in progress.pairing.sides if entrant in runner.bench]
            while progress.left:
                progress.give_walkover(each_match, benched)
                while runner.behind:
                    await asyncio.sleep(_REVIEW_SECONDS / 10)

    def _send_slices(self, slicer: Slicer, cpus: float, settings: Settings) -> bool:
        """Start as many as may be in flight, and say whether any is still to come back."""
        if self._finishing:
            slicer.keep_only_begun()
        most = self._most_slices
        asked = sum(map(self._cpus_for, self._in_flight.values()))
        while asked <= _AHEAD * cpus and len(self._in_flight) < most:
            if self._runner.behind:
                return True
            if not (part := self._take(slicer, min(cpus, most), to_wait=0 < cpus <= asked)):
                break
            pinned = self._pinned & {entrant.spec.identity for entrant in part.pairing.sides}
            self._in_flight[asyncio.create_task(self._play_slice(part, pinned, settings))] = part.pairing
            asked += self._cpus_for(part.pairing)
        return bool(self._in_flight)

    async def _take_report(self, slicer: Slicer, part: Pairing, report: Report) -> None:
        if report.failure:
            await self._keep_logs(report)
            raise BriscaError(f"Node {report.node} cannot run a bot that others can. {report.failure}")
        report.tell(self._runner, part.sides)
        legs = report.earlier_legs + report.legs
        self._pinned |= report.pinned
        if report.seconds:
            self._timings.learn(part, legs, report.seconds)
        slicer.give_back(part, {leg.match_id.deal for leg in legs})
        sides, seconds = [entrant.name for entrant in part.sides], round(report.seconds, 3)
        self._runner.log.info("slice", node=report.node, sides=sides, matches=len(legs), seconds=seconds)
        await self._keep_logs(report)

    async def _keep_logs(self, report: Report) -> None:
        def append() -> None:
            for name, data in report.logs.items():
                LogFile(self._folder.logs / name).append(data)

        for event, fields in report.events:
            self._runner.log.info(event, **fields, node=report.node)
        if report.logs:
            async with self._writing:
                await asyncio.to_thread(append)
