"""A job, which is all that a worker needs to play some matches, and the reports that come back from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.records.packing import PackedMatch
from brisca.tournament.schedule import Pairing


@dataclass(frozen=True)
class Job:
    """Some whole deals among a few launched bots: a pairing, a part of a long one, or several short ones."""

    settings: Settings
    pairings: tuple[Pairing, ...] = ()
    seconds: float | None = None
    """If the job has played for this long, the worker hands back the deals that it has not begun."""
    forgiven: Mapping[str, float] = field(default_factory=dict)
    """The `Pace.forgiven` that each bot has in this tournament so far, by the bot's identity."""
    trials: tuple[Entrant, ...] = ()
    """Bots that are only to be started, to find out whether they can be."""

    @property
    def bots(self) -> set[Entrant]:
        return {*self.trials, *(entrant for pairing in self.pairings for entrant in pairing.sides)}


class BenchCall(NamedTuple):
    """A call that a job made to its own `Bench`, to be repeated on the tournament's."""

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
    """The deals that the worker hands back, by the place of their pairing in the job."""
    marks: list[BenchCall] = field(default_factory=list)
    versions: dict[int, str] = field(default_factory=dict)
    thinking: dict[int, TimeTaken] = field(default_factory=dict)
    forgiven: dict[int, float] = field(default_factory=dict)
    """The seconds by which each bot's `Pace.forgiven` has grown."""
    trials: dict[int, str | None] = field(default_factory=dict)
    """The reason why each of the job's `trials` did not start, or None if it did."""
