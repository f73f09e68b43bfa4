"""Defines `Job`, a set of matches for one worker to play, and the reports that the worker sends back."""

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
    """The time limit in seconds for playing this set of matches, or None if there is no limit.

    After playing for this long, the worker starts no more deals, and returns the unstarted ones to the queue.
    """
    forgiven: Mapping[str, float] = field(default_factory=dict)
    """The total seconds by which each bot has so far missed move deadlines without penalty in this
    tournament.

    When the referee asks a bot for many moves in one message, late answers are not penalised until this total
    reaches a limit. The keys are the bots' `BotSpec.identity` strings.
    """
    trials: tuple[Entrant, ...] = ()
    """The bots that the worker only starts, without playing them, to find out whether they can start."""

    @property
    def bots(self) -> set[Entrant]:
        return {*self.trials, *(entrant for pairing in self.pairings for entrant in pairing.sides)}


class BenchCall(NamedTuple):
    """A worker's message that a bot had a failure, played a match to its end, or was taken out of play.

    The scheduler replays these messages as method calls on the tournament's `Bench`. That object counts each
    bot's timeouts, crashes and disconnections, and takes a bot out of play after several in a row.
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
    """A worker's message to the scheduler about the matches that it has played since its previous message.

    Each bot is identified by its number in the tournament.
    """

    matches: list[PackedMatch] = field(default_factory=list)
    """The results and replays of the matches that have finished since the last report.

    If a deal is played twice with the sides swapped, both of its matches are in the same report.
    """
    unbegun: dict[int, list[int]] = field(default_factory=dict)
    """The numbers of the deals that the worker will not start, and is handing back to the scheduler.

    Each key identifies a pair of bots, by its index in the `Job.pairings` that the worker was given.
    """
    marks: list[BenchCall] = field(default_factory=list)
    versions: dict[int, str] = field(default_factory=dict)
    thinking: dict[int, TimeTaken] = field(default_factory=dict)
    forgiven: dict[int, float] = field(default_factory=dict)
    """The seconds by which each bot has missed move deadlines without penalty since the worker's last report.

    When the referee asks a bot for many moves in one message, late answers are not penalised until their
    total delay reaches a limit. The keys are the bots' numbers in the tournament.
    """
    trials: dict[int, str | None] = field(default_factory=dict)
    """Maps each bot that the worker was asked to start as a test to why it failed, or to None if it started.

    The keys are the bots' numbers in the tournament.
    """
