"""Hands a tournament's slices to Ray, and what comes back to the director."""

import asyncio
import contextlib
import functools
import hashlib
import secrets
import socket
import statistics
import time
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from brisca import __version__
from brisca.bots import program
from brisca.bots.command import StartFailure, has_own_python
from brisca.bots.mounts import real
from brisca.bots.output import LogFile
from brisca.bots.sandbox import belongings
from brisca.errors import BriscaError
from brisca.executors.ray import parcel, tasks
from brisca.executors.ray.connection import Cluster
from brisca.executors.ray.needs import Need, Node, need_of
from brisca.executors.report import Report
from brisca.executors.slicer import Slice, Slicer
from brisca.executors.timings import Timings
from brisca.match.scoresheet import walkover
from brisca.records.folder import Folder
from brisca.referee.runtime import Log
from brisca.text import count
from brisca.tournament.pairing_progress import Halves
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Entry, Leg, Pairing, match_settings

Answer = TypeVar("Answer")

_AHEAD = 1.25
"""Tasks in flight ask for this many times the cluster's CPUs, so that one waits wherever another ends."""
_MOST_TRIALS = 2048
_REVIEW_SECONDS = 1.0
_CENSUS_SECONDS = 5.0
_LOOSE_HINT = (
    "\nOnly its code was sent to the nodes. If it reads other files, give it a folder and a bot.toml."
)


@contextlib.asynccontextmanager
async def coordinate(
    cluster: Cluster,
    say: Callable[[str], None],
    folder: Folder,
    runner: Runner,
    log: Log,
    secret_files: Sequence[Path],
) -> AsyncIterator["Coordinator"]:
    whose = f"{socket.gethostname()} {real(folder.path)}".encode(errors="surrogatepass")
    key = hashlib.sha256(runner.schedule.secret + whose).hexdigest()
    try:
        yield Coordinator(cluster, say, folder, runner, log, secret_files, key)
    finally:
        await asyncio.to_thread(cluster.take_leave, tasks.clear, key)


class Coordinator:
    def __init__(
        self,
        cluster: Cluster,
        say: Callable[[str], None],
        folder: Folder,
        runner: Runner,
        log: Log,
        secret_files: Sequence[Path],
        key: str,
    ) -> None:
        self._cluster = cluster
        self._say = say
        self._folder = folder
        self._runner = runner
        self._log = log
        self._settings = settings = runner.settings
        self._hidden = set(map(real, secret_files))
        if settings.sandbox:
            self._hidden.update(*(belongings(entry.spec) for entry in runner.schedule.entries))
        self._job = tasks.Job(__version__, settings, key, secrets.token_hex(4), tuple(self._hidden))
        self._nodes = cluster.nodes()
        self._roots: dict[int, tuple[str, ...]] = {}
        self._archives: dict[int, Any] = {}
        self._timings = Timings()
        self._pinned: set[str] = set()
        self._flying: dict[asyncio.Task[Report], Pairing] = {}
        self._halves = Halves(runner)
        self._stranded = False
        self._trials = asyncio.Semaphore(_MOST_TRIALS)
        self._writing = asyncio.Lock()

    async def preflight(self, entries: Sequence[Entry]) -> dict[Entry, str | None]:
        """On every node, so that one which lacks a toolchain is found before it can cost a bot a match."""
        cpus = sum(node.cpus for node in self._nodes)
        self._say(f"Trying the bots on {count(len(self._nodes), 'node')}, with {count(int(cpus), 'CPU')}...")
        tried = dict([await asyncio.to_thread(self._send, entry) for entry in entries])
        # All the builds come first: a compiler would take the cores that a bot needs to say hello in time.
        building = [entry for entry in tried if entry.spec.build or has_own_python(entry.spec)]
        for task, chosen in ((tasks.build, building), (tasks.preflight, list(tried))):
            sound = [entry for entry in chosen if not tried[entry]]
            tried.update(zip(sound, await _all(self._try(task, entry) for entry in sound), strict=True))
        return tried

    def _send(self, entry: Entry) -> tuple[Entry, str | None]:
        spec, sandboxed = entry.spec, self._settings.sandbox
        if spec.problem:
            return entry, spec.problem
        files = program.snapshot(spec, [self._folder.path], read_only=sandboxed)
        try:
            packed = parcel.pack(spec, self._hidden - belongings(spec), sandboxed=sandboxed)
        except StartFailure as failure:
            return entry, str(failure)
        self._roots[entry.number] = packed.roots
        self._archives[entry.number] = self._cluster.put(packed.archive)
        return replace(entry, program=files), None

    async def _try(self, task: Callable[..., Report], entry: Entry) -> str | None:
        async def on(node: Node | None) -> Report:
            async with self._trials:
                report = await self._call(task, [entry], near=node)
                await self._keep(report)
                return report

        nodes = [node for node in self._nodes if node.meets(_need(entry))]
        reports = await _all(map(on, nodes)) or [await on(None)]
        failed = [report for report in reports if report.failure]
        if not failed:
            seconds = statistics.median(report.seconds for report in reports)
            self._timings.starts[entry.number] = seconds * self._settings.rules.players / 2
            return None
        why = str(failed[0].failure)
        if len(failed) < len(reports):
            return f"on {len(failed)} of {len(reports)} nodes, such as {failed[0].node}, {why}"
        return why + (_LOOSE_HINT if entry.spec.dir and not (entry.spec.folder or entry.spec.build) else "")

    async def _call(
        self, task: Callable[..., Report], entries: Sequence[Entry], *first: object, near: Node | None = None
    ) -> Report:
        order = tasks.Order(
            self._job, tuple(map(_bare, entries)), tuple(self._roots[e.number] for e in entries)
        )
        archives = (self._archives[entry.number] for entry in entries)
        return await self._cluster.call(task, *first, order, *archives, need=_need(*entries), near=near)

    async def _keep(self, report: Report) -> None:
        def append() -> None:
            for name, data in report.logs.items():
                LogFile(self._folder.logs / name).append(data)

        for event, fields in report.events:
            self._log.info(event, **fields, node=report.node)
        async with self._writing:
            await asyncio.to_thread(append)

    async def play(self, pairings: Iterator[Pairing]) -> None:
        runner, flying = self._runner, self._flying
        slicer = Slicer(pairings, runner.schedule.matches - runner.stored, runner.bench, self._timings)
        next_census = 0.0
        try:
            while self._launch(slicer):
                if flying:
                    await asyncio.wait(flying, timeout=_REVIEW_SECONDS, return_when=asyncio.FIRST_COMPLETED)
                else:
                    await asyncio.sleep(_REVIEW_SECONDS / 10)
                for task in [task for task in flying if task.done()]:
                    await self._land(slicer, flying.pop(task), task.result())
                if time.monotonic() > next_census:
                    await self._take_census()
                    next_census = time.monotonic() + _CENSUS_SECONDS
        finally:
            await _cancel(flying)
        for pairing in slicer.walkovers:
            await self._give_away(pairing)

    def _launch(self, slicer: Slicer) -> bool:
        """Start as many slices as may be in flight, and say whether any is still to come back."""
        cpus = sum(node.cpus for node in self._nodes)
        most = self._settings.concurrency or float("inf")
        asked = sum(_need(*part.sides).cpus for part in self._flying.values())
        while asked <= _AHEAD * cpus and len(self._flying) < most:
            if self._runner.behind:
                return True
            part = slicer.take(min(cpus, most), to_wait=0 < cpus <= asked)
            if part is None:
                break
            pairing = part.pairing
            sent = Slice(
                replace(pairing, sides=(_bare(pairing.sides[0]), _bare(pairing.sides[1]))), part.seconds
            )
            pinned = self._pinned & {entry.name for entry in pairing.sides}
            self._flying[asyncio.create_task(self._call(tasks.play, pairing.sides, sent, pinned))] = pairing
            asked += _need(*pairing.sides).cpus
        return bool(self._flying)

    async def _land(self, slicer: Slicer, part: Pairing, report: Report) -> None:
        if report.failure:
            await self._keep(report)
            raise BriscaError(f"Node {report.node} cannot run a bot that others can. {report.failure}")
        legs = report.legs
        report.tell(self._runner, part.sides)
        for leg in legs:
            self._halves.add(leg)
        self._pinned |= report.pinned
        self._timings.learn(part, legs, report.seconds)
        slicer.give_back(part, {leg.match_id.deal for leg in legs})
        await self._keep(report)
        sides = [entry.name for entry in part.sides]
        self._log.info(
            "slice", node=report.node, sides=sides, matches=len(legs), seconds=round(report.seconds, 3)
        )

    async def _take_census(self) -> None:
        before, self._nodes = self._nodes, await asyncio.to_thread(self._cluster.nodes)
        for node in set(self._nodes) - set(before):
            self._log.info("node_joined", node=node.name)
        for node in set(before) - set(self._nodes):
            self._log.info("node_lost", node=node.name)
            self._say(f"Node {node.name} is gone. What it was playing will be played again.")
        needs = {_need(*part.sides) for part in self._flying.values()}
        unmet = [need for need in needs if not any(node.meets(need) for node in self._nodes)]
        if unmet and not self._stranded:
            self._say(f"Waiting for a node with {unmet[0]}. Start one, or stop with Ctrl-C and resume later.")
        self._stranded = bool(unmet)

    async def _give_away(self, pairing: Pairing) -> None:
        runner, settings = self._runner, match_settings(self._settings)
        for deal in (deal for deals in pairing.deals for deal in deals):
            for lane in pairing.lanes if pairing.duplicate else ((deal - 1) % 2,):
                match_id, (first, second), scheduled = pairing.place(deal, lane)
                present = (first not in runner.bench, second not in runner.bench)
                match = walkover(settings, scheduled, present)
                self._halves.add(Leg(match_id, (first.number, second.number), match))
            while runner.behind:
                await asyncio.sleep(_REVIEW_SECONDS / 10)


def _bare(entry: Entry) -> Entry:
    """Without the record of its files, which may be long: a node makes its own."""
    return replace(entry, program=None)


@functools.lru_cache(maxsize=8192)
def _need(*entries: Entry) -> Need:
    return need_of(*(entry.spec for entry in entries))


async def _all(works: Iterable[Coroutine[Any, Any, Answer]]) -> list[Answer]:
    """Like `gather`, but the first failure cancels the others."""
    running = list(map(asyncio.create_task, works))
    try:
        return list(await asyncio.gather(*running))
    finally:
        await _cancel(running)


async def _cancel(running: Iterable[asyncio.Task[Any]]) -> None:
    for task in running:
        task.cancel()
    await asyncio.gather(*running, return_exceptions=True)
