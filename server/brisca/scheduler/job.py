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
    """A set of matches that one worker is given to play, between bots that the referee launches.

    It is one whole pairing, a part of a long pairing, or several short pairings.
    """

    settings: Settings
    pairings: tuple[Pairing, ...] = ()
    seconds: float | None = None
    """The job's time limit in seconds, or None if it has no limit.

    After playing for this long, the worker starts no more deals, and returns the unstarted ones to the queue.
    """
    forgiven: Mapping[str, float] = field(default_factory=dict)
    """The seconds by which each bot has already answered late without penalty in this tournament.

    A limited amount of lateness is excused when the referee sends a bot many turns at once. The keys are the
    bots' `BotSpec.identity` strings.
    """
    trials: tuple[Entrant, ...] = ()
    """The bots that the worker only starts, without playing them, to find out whether they can start."""

    @property
    def bots(self) -> set[Entrant]:
        return {*self.trials, *(entrant for pairing in self.pairings for entrant in pairing.sides)}


class BenchCall(NamedTuple):
    """A record that a bot had a failure, played a match to its end, or was taken out of play during a job.

    The worker sends these records to the queue, which applies them to the tournament's `Bench`. That object
    counts each bot's timeouts, crashes and disconnections, and takes a bot out of play after several in a
    row.
    """

    kind: Literal["setback", "played_out", "benched"]
    entrant: int
    text: str = ""


class TimeTaken(NamedTuple):
    """The total seconds that a bot spent on `moves` moves, and how many turns it can think about at once."""

    seconds: float
    moves: int
    parallel_turns: int


@dataclass
class Report:
    """What has happened in a job since its last report. Bots are known by their entrant numbers."""

    matches: list[PackedMatch] = field(default_factory=list)
    """The results and replays of the matches that have finished since the last report.

    If a deal is played twice with the sides swapped, both of its matches are in the same report.
    """
    unbegun: dict[int, list[int]] = field(default_factory=dict)
    """The numbers of the deals that the worker will not start, and is returning to the queue.

    The keys are indexes into the job's `pairings`.
    """
    marks: list[BenchCall] = field(default_factory=list)
    versions: dict[int, str] = field(default_factory=dict)
    thinking: dict[int, TimeTaken] = field(default_factory=dict)
    forgiven: dict[int, float] = field(default_factory=dict)
    """The seconds by which each bot has answered late without penalty since the last report.

    A limited amount of lateness is excused when the referee sends a bot many turns at once. The keys are
    entrant numbers.
    """
    trials: dict[int, str | None] = field(default_factory=dict)
    """Maps each bot that the job had to test-start to why it failed, or to None if it started.

    The keys are entrant numbers.
    """
