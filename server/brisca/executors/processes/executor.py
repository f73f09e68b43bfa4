"""The executor that hands slices to further referee processes on this machine, one for each core."""

import asyncio
import contextlib
import subprocess
import sys
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator, Mapping
from typing import Any

from brisca.bots import machine
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.errors import BriscaError
from brisca.executors.processes.worker import Assignment, Setup, read_pickles, write_pickle
from brisca.executors.report import Report
from brisca.executors.sliced import SlicedExecutor
from brisca.executors.slicer import Slice, Slicer
from brisca.records.folder import Folder
from brisca.referee.batching import Pace
from brisca.tournament import payoff
from brisca.tournament.local_referee import secret_paths
from brisca.tournament.runner import Runner
from brisca.tournament.schedule import Leg, Pairing, Phase

_COMMAND = (sys.executable, "-P", "-m", "brisca.executors.processes")
_LEAST_SLICE_SECONDS = 2
_SHARE_OF_COLD_STARTS = 0.1
_LOOKAHEAD = 2048
_MOST_DEATHS_IN_A_ROW = 3
_GOODBYE_SECONDS = 10


class Worker:
    """The first process's end of one of the others. That is started when needed, and again if it dies."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.warm: dict[Entrant, None] = {}
        """The bots that it has most likely kept running, the latest last."""
        self.lane = 0
        """Of its last slice."""
        self._process: subprocess.Popen[bytes] | None = None
        self._inbox: asyncio.Queue[Any] = asyncio.Queue()
        self._deaths = 0

    def start(self) -> subprocess.Popen[bytes]:
        if not self._process:
            try:
                # In a session of its own, so that Ctrl-C reaches it only through the first process.
                self._process = subprocess.Popen(
                    _COMMAND,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    start_new_session=True,
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
                assert self._process.stdout
                self._inbox = asyncio.Queue()
                read_pickles(self._process.stdout, self._inbox.put_nowait)
            except (OSError, RuntimeError) as error:
                raise machine.shortage_behind(error) or error from None
        return self._process

    async def play(self, assignment: Assignment, take_interim: Callable[[Report], Awaitable[None]]) -> Report:
        """If the process dies, the last report has no match in it and charges no bot."""
        fresh, process = not self.warm, self.start()
        self._note_warm(assignment.part.pairing)
        assert process.stdin
        for message in [self.setup] * fresh + [assignment]:
            await asyncio.to_thread(write_pickle, process.stdin, message)
        while isinstance(answer := await self._inbox.get(), Report) and answer.interim:
            await take_interim(answer)
        if isinstance(answer, Report):
            self._deaths = 0
            return answer
        await self.dismiss()
        if isinstance(answer, BriscaError):
            raise answer
        self._deaths += 1
        if self._deaths >= _MOST_DEATHS_IN_A_ROW:
            machine.check()
            raise BriscaError(
                f"Referee {self.setup.name} died {self._deaths} times in a row, with status "
                f"{process.returncode}. No bot was charged for it, and `brisca resume` goes on from here."
            )
        return Report(self.setup.name, events=[("referee_lost", {"status": process.returncode})])

    def _note_warm(self, part: Pairing) -> None:
        kept = [entrant for entrant in self.warm if entrant not in part.sides] + list(part.sides)
        self.warm = dict.fromkeys(kept[-(self.setup.warm_seats // self.setup.settings.rules.players) :])
        self.lane = part.lanes[0]

    async def dismiss(self) -> None:
        """Its bots get a moment to end by themselves."""
        process, self._process, self.warm = self._process, None, {}
        if process:
            await asyncio.to_thread(_dismiss, process)


def _dismiss(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with contextlib.suppress(OSError), process.stdin:
        write_pickle(process.stdin, None)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(_GOODBYE_SECONDS)
    process.kill()
    process.wait()


class ProcessExecutor(SlicedExecutor):
    def __init__(self, folder: Folder, runner: Runner, processes: int, first_copy: int) -> None:
        """Their bots' logs are numbered from `first_copy`."""
        super().__init__(folder, runner)
        hidden = secret_paths(runner.bots, folder.path, runner.tournament.options)
        shared = (runner.settings, folder.logs, runner.bots, hidden, payoff.warm_seats(processes))
        self.workers = [
            Worker(Setup(f"process {number + 2}", *shared, first_copy + number))
            for number in range(processes)
        ]
        self._idle = deque(self.workers)
        self._most_slices = processes

    def learn(self, paces: Mapping[Entrant, Pace]) -> None:
        """Take over what the first process has found out about the bots."""
        for entrant, pace in paces.items():
            self._timings.starts[entrant.number] = _SHARE_OF_COLD_STARTS * pace.start_seconds
            if pace.pinned:
                self._pinned.add(entrant.spec.identity)

    async def close(self) -> None:
        await asyncio.gather(*(worker.dismiss() for worker in self.workers))

    async def _cpus(self) -> float:
        return len(self.workers)

    def _cpus_for(self, pairing: Pairing) -> float:
        return 1

    def _slicer(self, phase: Phase) -> Slicer:
        pairings = self._warmest_first(phase.pairings)
        return Slicer(pairings, phase.matches, self._runner.bench, self._timings, least=_LEAST_SLICE_SECONDS)

    def _warmest_first(self, pairings: Iterator[Pairing]) -> Iterator[Pairing]:
        """Within each pass, the next is the one for which the next idle process has most bots running."""
        window: dict[tuple[Entrant, Entrant], Pairing] = {}
        coming = next(pairings, None)
        while coming or window:
            while coming and coming.sides not in window and len(window) < _LOOKAHEAD:
                window[coming.sides], coming = coming, next(pairings, None)
            for _ in range(len(window) if not coming or coming.sides in window else 1):
                warm = self._idle[0].warm
                yield window.pop(max(window, key=lambda sides: (sides[0] in warm) + (sides[1] in warm)))

    def _take(self, slicer: Slicer, cpus: float, *, to_wait: bool) -> Slice | None:
        return slicer.take(cpus, lane=self._idle[0].lane)

    def _play_slice(self, part: Slice, pinned: set[str], settings: Settings) -> Coroutine[Any, Any, Report]:
        earlier: list[Leg] = []

        async def take_interim(report: Report) -> None:
            report.tell(self._runner, part.pairing.sides)
            earlier.extend(report.legs)
            await self._keep_logs(report)

        async def play(worker: Worker) -> Report:
            report = await worker.play(Assignment(part, pinned, settings), take_interim)
            report.earlier_legs = earlier
            self._idle.append(worker)
            return report

        return play(self._idle.popleft())
