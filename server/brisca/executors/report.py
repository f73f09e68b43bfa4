"""What a task tells the coordinator. It is one value, so a task that is lost has told it nothing."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Literal

from brisca.tournament.schedule import Entry, Leg
from brisca.tournament.sink import Bench, ResultSink
from brisca.v1 import match_pb2

_DEALT = (match_pb2.MATCH_ENDING_PLAYED, match_pb2.MATCH_ENDING_FORFEIT)

Mark = tuple[Literal["setback", "played_out", "benched"], int, str]


@dataclass
class Report:
    node: str
    seconds: float = 0.0
    failure: str | None = None
    """Why a bot cannot be built or started on this node."""
    legs: list[Leg] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    """What bears on the bench, in order, each with an entrant's number."""
    versions: dict[int, str] = field(default_factory=dict)
    pinned: set[str] = field(default_factory=set)
    events: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    logs: dict[str, bytes] = field(default_factory=dict)

    def tell(self, sink: ResultSink, entries: Sequence[Entry]) -> None:
        """What it showed of the bots. At `sink` a streak of setbacks runs on from task to task."""
        by_number = {entry.number: entry for entry in entries}
        for kind, number, text in self.marks:
            if kind == "setback":
                sink.bench.setback(by_number[number], text)
            elif kind == "benched":
                sink.bench.add(by_number[number], text)
            else:
                sink.bench.played_out(by_number[number])
        for number, version in self.versions.items():
            sink.note_version(by_number[number], version)


class Reporter:
    """A task's desk and its log."""

    behind = False

    def __init__(self, report: Report, bench_after: int) -> None:
        self.bench = _MarkedBench(bench_after, report.marks)
        self.last_trouble = -inf
        """When a bot last failed in a way that its node's death could explain."""
        self._report = report

    def report(self, deal: Sequence[Leg]) -> None:
        # The coordinator gives the walkovers, once the bench is final.
        if any(leg.match.ending in _DEALT for leg in deal):
            self._report.legs += deal

    def note_version(self, entry: Entry, version: str) -> None:
        self._report.versions[entry.number] = version

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        """Only a remote bot is ever waited for."""

    def info(self, event: str, **fields: Any) -> None:
        self._report.events.append((event, fields))
        if event in ("exited", "pinned", "fault") and fields.get("kind") != "FAULT_KIND_ILLEGAL_ACTION":
            self.last_trouble = time.monotonic()

    error = info


class _MarkedBench(Bench):
    """It starts with no setbacks, so whoever it benches, the coordinator's bench will too."""

    def __init__(self, after: int, marks: list[Mark]) -> None:
        super().__init__(after, {}, lambda entry, why: marks.append(("benched", entry.number, why or "")))
        self._marks = marks

    def setback(self, entry: Entry, what: str) -> None:
        self._marks.append(("setback", entry.number, what))
        super().setback(entry, what)

    def played_out(self, entry: Entry) -> None:
        self._marks.append(("played_out", entry.number, ""))
        super().played_out(entry)
