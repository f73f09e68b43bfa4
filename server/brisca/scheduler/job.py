"""Defines a job, which is all that a worker needs to play some matches, and the worker's reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.records.packing import PackedMatch
from brisca.tournament.schedule import Pairing


@dataclass(frozen=True)
class Job:
    """A worker's unit of work: a pairing of launched bots, part of a long pairing, or several short ones."""

    settings: Settings
    pairings: tuple[Pairing, ...] = ()
    seconds: float | None = None
    """The time limit. After playing for this long, the worker hands back the deals that it has not begun."""
    forgiven: Mapping[str, float] = field(default_factory=dict)
    """The seconds of late batches that each bot has been forgiven in this tournament, by its identity."""
    trials: tuple[Entrant, ...] = ()
    """The bots that the worker only starts, without playing them, to find out whether they can start."""

    @property
    def bots(self) -> set[Entrant]:
        return {*self.trials, *(entrant for pairing in self.pairings for entrant in pairing.sides)}


class BenchCall(NamedTuple):
    """A call that a job made to its own `Bench`, which the queue repeats on the tournament's `Bench`.

    A `Bench` counts each bot's timeouts, crashes and outages, and takes a bot out of play after several in a
    row.
    """

    kind: Literal["setback", "played_out", "benched"]
    entrant: int
    text: str = ""


class TimeTaken(NamedTuple):
    """How long a bot took over some moves."""

    seconds: float
    moves: int
    parallel_turns: int


@dataclass
class Report:
    """What has happened in a job since its last report. Bots are known by their entrant numbers."""

    matches: list[PackedMatch] = field(default_factory=list)
    """The matches of the deals that have been finished. Both legs of a duplicate deal come together."""
    unbegun: dict[int, list[int]] = field(default_factory=dict)
    """The deals that the worker hands back unplayed, keyed by the index of their pairing in the job."""
    marks: list[BenchCall] = field(default_factory=list)
    versions: dict[int, str] = field(default_factory=dict)
    thinking: dict[int, TimeTaken] = field(default_factory=dict)
    forgiven: dict[int, float] = field(default_factory=dict)
    """The further seconds of late batches that each bot has been forgiven since the last report."""
    trials: dict[int, str | None] = field(default_factory=dict)
    """The reason why each bot in the job's `trials` failed to start, or None for a bot that started."""
