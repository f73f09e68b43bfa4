"""Playing one slice, and the report of it. A report is one value, so it arrives whole or not at all."""

import asyncio
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.executors.slicer import Slice
from brisca.match.outcomes import CONTESTED
from brisca.tournament.bench import Bench
from brisca.tournament.local_referee import LocalReferee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.schedule import Leg, Pairing
from brisca.tournament.sink import ResultSink

Mark = tuple[Literal["setback", "played_out", "benched"], int, str]


@dataclass
class Report:
    node: str
    seconds: float = 0.0
    failure: str | None = None
    """Why a bot cannot be built or started on this node."""
    legs: list[Leg] = field(default_factory=list)
    earlier_legs: list[Leg] = field(default_factory=list)
    """Those of the same slice that went ahead, in interim reports."""
    interim: bool = False
    marks: list[Mark] = field(default_factory=list)
    """What bears on the bench, in order, each with an entrant's number."""
    versions: dict[int, str] = field(default_factory=dict)
    pinned: set[str] = field(default_factory=set)
    events: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    logs: dict[str, bytes] = field(default_factory=dict)

    def tell(self, sink: ResultSink, entrants: Sequence[Entrant]) -> None:
        """Pass on what it found. At `sink`, a streak of setbacks runs on from slice to slice."""
        by_number = {entrant.number: entrant for entrant in entrants}
        for kind, number, text in self.marks:
            if kind == "played_out":
                sink.bench.played_out(by_number[number])
            else:
                (sink.bench.setback if kind == "setback" else sink.bench.add)(by_number[number], text)
        for number, version in self.versions.items():
            sink.note_version(by_number[number], version)
        for leg in self.legs:
            sink.report(leg)


class Reporter(ResultSink):
    """Fills a report, as the result sink and the log of the referee that plays a slice."""

    def __init__(self, report: Report, settings: Settings) -> None:
        self.bench = _MarkedBench(settings.faults.bench_after, report.marks)
        self.last_trouble = -inf
        """When a bot last failed in a way that its machine's death could explain."""
        self.start_up_seconds = 0.0
        """Before the first match was dealt."""
        self._report = report
        self._settings = settings
        self._began = 0.0

    async def play_slice(self, referee: LocalReferee, part: Slice, pinned: set[str]) -> None:
        report, paces, self._began = self._report, referee.pool.paces, time.monotonic()
        for name in pinned:
            paces[name].pinned = True
        queue = PairingQueue(referee.dispatcher, self._settings, self)
        # Calling off what overruns would let a bot have a lost match played again, by being slow in it.
        overrun = part.seconds and asyncio.get_running_loop().call_later(part.seconds, queue.wind_down)
        await queue.play(iter([part.pairing]))
        if overrun:
            overrun.cancel()
        # Whole deals of walkovers are left to the executor, which gives them once its bench is final.
        report.legs = self._take_deals(legs_each=1)
        report.seconds = time.monotonic() - self._began
        report.pinned = {name for name, pace in paces.items() if pace.pinned}

    def interim(self, part: Pairing) -> Report:
        """Take out what can be told before the slice ends."""
        report = self._report
        marks, report.marks[:] = report.marks[:], []
        legs = self._take_deals(len(part.lanes) if part.duplicate else 1)
        return Report(report.node, legs=legs, interim=True, marks=marks, versions=report.versions)

    def _take_deals(self, legs_each: int) -> list[Leg]:
        """Those with so many legs finished, and not only as walkovers."""
        legs = self._report.legs
        finished = Counter(leg.match_id.deal for leg in legs)
        dealt = {leg.match_id.deal for leg in legs if leg.match.ending in CONTESTED}
        ready = {deal for deal in dealt if finished[deal] >= legs_each}
        self._report.legs = [leg for leg in legs if leg.match_id.deal not in ready]
        return [leg._replace(packed=leg.pack()) for leg in legs if leg.match_id.deal in ready]

    def started(self) -> None:
        self.start_up_seconds = self.start_up_seconds or time.monotonic() - self._began

    def report(self, leg: Leg) -> None:
        self._report.legs.append(leg)

    def note_version(self, entrant: Entrant, version: str) -> None:
        self._report.versions[entrant.number] = version

    def info(self, event: str, **fields: Any) -> None:
        self._report.events.append((event, fields))
        if event in ("exited", "pinned", "fault") and fields.get("kind") != "FAULT_KIND_ILLEGAL_ACTION":
            self.last_trouble = time.monotonic()

    error = info


class _MarkedBench(Bench):
    """It starts with no setbacks, so whoever it benches, the runner's bench will too."""

    def __init__(self, after: int, marks: list[Mark]) -> None:
        super().__init__(after, {}, lambda entrant, why: marks.append(("benched", entrant.number, why or "")))
        self._marks = marks

    def setback(self, entrant: Entrant, what: str) -> None:
        self._marks.append(("setback", entrant.number, what))
        super().setback(entrant, what)

    def played_out(self, entrant: Entrant) -> None:
        self._marks.append(("played_out", entrant.number, ""))
        super().played_out(entrant)
