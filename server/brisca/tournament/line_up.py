"""A line-up: the players in each seat of one lane. It runs the matches that the dispatcher gives it."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from brisca.bots.supervisor import Supervisor
from brisca.config.spec import Entrant
from brisca.match.outcomes import CONTESTED
from brisca.match.scoresheet import FinishedMatch
from brisca.match.settings import MatchSettings
from brisca.referee.batching import Pace
from brisca.referee.connection import Connection
from brisca.referee.live_match import Failure, LiveMatch
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.tournament.pairing_progress import Lane
from brisca.tournament.sink import ResultSink
from brisca.v1 import match_pb2

_FULL_BATCH = 256
_SLOW_TURN = 0.02
_REMOTE_LINE_UPS_FOR_A_QUICK_PROCESS = 32
_SETBACKS = {
    match_pb2.FAULT_KIND_TIMEOUT: "a timeout",
    match_pb2.FAULT_KIND_DISCONNECT: "an outage",
    match_pb2.FAULT_KIND_CRASH: "a crash",
    match_pb2.FAULT_KIND_BOT_ERROR: "an error as its time ran out",
}


Sharing = Literal["none", "league", "challenge"]
"""In an arena's league a slow bot gets half the cores at most, and all slow bots together while quick ones
wait. A challenge gets only the cores that rated play leaves."""


@dataclass(eq=False)
class Competition:
    """What the line-ups of one tournament, or of one practice session, share."""

    runtime: Runtime
    settings: MatchSettings
    sink: ResultSink
    matches_at_once: int | None
    practising_copy: str | None
    """In practice, the instance_id that asked for it. Practice gives way to every tournament."""
    sharing: Sharing = "none"
    crowded: bool = False
    """Whether it has pairings that wait for room on this machine."""
    line_ups: list["LineUp"] = field(default_factory=list)
    load: float = 0.0
    """Their part of `concurrency`."""
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    error: Exception | None = None
    last_result_at: float = 0.0
    last_match: int = -1
    """Its serial, which decides whose turn it is among tournaments."""
    last_failures: dict[Entrant, Failure] = field(default_factory=dict)
    """Each bot's latest step toward the bench."""

    @property
    def is_practice(self) -> bool:
        return self.practising_copy is not None

    def fail(self, error: Exception) -> None:
        """Callbacks run on behalf of whichever bot sent a message, so their errors are raised later."""
        self.error = self.error or error
        self.changed.set()


class LineUp:
    def __init__(self, competition: Competition, lane: Lane, paces: list[Pace]) -> None:
        """`paces` are those of its launched sides."""
        self.competition = competition
        self.lane = lane
        self.seats: list[Player] = []
        self.players: dict[Player, Entrant] = {}
        self.supervisors: list[Supervisor] = []
        self.running: dict[LiveMatch, tuple[int, set[Connection]]] = {}
        """Each with its deal, and the connections that it began on."""
        self._paces = paces
        self._bench = competition.sink.bench

    @property
    def process_share(self) -> float:
        """A whole process on each seat, unless the bots are quick and the matches too few to fill a batch."""
        capped = (self.competition.matches_at_once or _FULL_BATCH) < _FULL_BATCH
        if capped or any(pace.slow for pace in self._paces) or not any(pace.quick for pace in self._paces):
            return 1.0
        if self.lane.progress.remotes:
            return 1 / _REMOTE_LINE_UPS_FOR_A_QUICK_PROCESS
        return min((self.lane.left + len(self.running)) / _FULL_BATCH, 1.0)

    @property
    def slowed_by(self) -> str | None:
        """The name of the launched bot that takes most of its time, if that is a slow one."""
        launched = [side.name for side in self.lane.sides if not side.spec.remote]
        turns = [(pace.turn_seconds, name) for pace, name in zip(self._paces, launched, strict=True)]
        seconds, name = max(turns, default=(0.0, ""))
        return name if seconds > _SLOW_TURN else None

    @property
    def benched(self) -> bool:
        return self.lane.sides[0] in self._bench or self.lane.sides[1] in self._bench

    def start_match(self, connections: dict[Player, Connection]) -> None:
        competition, lane = self.competition, self.lane
        deal, seats = lane.take(), [connections[player] for player in self.seats]
        scheduled = lane.progress.pairing.scheduled(deal, lane.number)
        match = LiveMatch(competition.runtime, competition.settings, scheduled, seats, self)
        self.running[match] = (deal, set(seats))
        competition.runtime.seated += 2
        lane.progress.seated.update(connections.values())
        competition.last_match = match.serial
        competition.sink.started()

    def call_off(self) -> None:
        """End the running matches, and report none of them."""
        called_off, self.running = self.running, {}
        self.competition.runtime.seated -= 2 * len(called_off)
        for match in called_off:
            match.call_off()

    def apply_bench(self) -> None:
        """Bench a bot whose process cannot be kept running, and withdraw benched bots from their matches."""
        failures = self.competition.last_failures
        for supervisor in self.supervisors:
            if supervisor.error:
                raise supervisor.error
            # In an arena the process may have been started for a tournament that numbers the bot differently.
            entrant = self.players[supervisor.player]
            if supervisor.failure and entrant not in self._bench:
                failures[entrant] = Failure(match_pb2.FAULT_KIND_CRASH, supervisor.failure)
                self._bench.add(entrant, supervisor.failure)
        withdrawn = {}
        for side, (entrant, player) in enumerate(zip(self.lane.sides, self.seats, strict=False)):
            # A remote bot that is benched for an outage keeps its seats, since it may yet come back.
            if entrant in self._bench and (player.supervisor or player.connected):
                last = failures.get(entrant, Failure(match_pb2.FAULT_KIND_DISCONNECT, "was absent"))
                withdrawn[side] = Failure(last.kind, f"was benched during this match, after it {last.detail}")
        for match in list(self.running) if withdrawn else ():
            match.withdraw(withdrawn)

    def faulted(self, match: LiveMatch, side: int, failure: Failure) -> None:
        for supervisor in self.supervisors:
            supervisor.failed_starts = 0
        if failure.setback:
            self.competition.last_failures[self.lane.sides[side]] = failure
            self._bench.setback(self.lane.sides[side], _SETBACKS[failure.kind])
            self.competition.changed.set()

    def finished(self, match: LiveMatch, result: FinishedMatch) -> None:
        if match not in self.running:
            return
        deal, connections = self.running.pop(match)
        self.competition.runtime.seated -= 2
        self.lane.progress.seated -= Counter(connections)
        for player, entrant in self.players.items():
            self.competition.sink.note_version(entrant, player.version)
            if result.ending == match_pb2.MATCH_ENDING_PLAYED:
                self._bench.played_out(entrant)
        for supervisor in self.supervisors:
            supervisor.failed_starts = 0
        if result.ending in CONTESTED:
            self.competition.last_result_at = self.competition.runtime.clock.now()
        self.lane.finish(deal, result)
        self.competition.changed.set()

    def failed(self, error: Exception) -> None:
        self.competition.fail(error)
