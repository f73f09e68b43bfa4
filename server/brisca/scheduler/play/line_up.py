"""Defines `LineUp`, the bot processes or remote bots that play some matches, and `MatchGroup`.

A pairing's matches are split into two lanes according to which bot sits on which side, and each lane is
played by one line-up. A bot is benched, which means taken out of play, after several setbacks in a row. A
setback is a timeout, a crash or a disconnection.
"""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from brisca.config.spec import Entrant
from brisca.launching.supervisor import Supervisor
from brisca.match.outcomes import CONTESTED
from brisca.match.scoresheet import FinishedMatch
from brisca.match.settings import MatchSettings
from brisca.referee.connection import Connection
from brisca.referee.live_match import Failure, LiveMatch
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.scheduler.play.pairing_progress import Lane
from brisca.tournament.sink import ResultSink
from brisca.v1 import match_pb2

_SETBACKS = {
    match_pb2.FAULT_KIND_TIMEOUT: "a timeout",
    match_pb2.FAULT_KIND_DISCONNECT: "an outage",
    match_pb2.FAULT_KIND_CRASH: "a crash",
    match_pb2.FAULT_KIND_BOT_ERROR: "an error as its time ran out",
}


@dataclass(eq=False)
class MatchGroup:
    """The settings and state that are shared by matches which are managed together.

    A group is the set of matches given to one worker, or one bot's practice matches, or all the matches of
    one tournament that have a remote bot.
    """

    runtime: Runtime
    settings: MatchSettings
    sink: ResultSink
    matches_at_once: int | None
    practising_copy: str | None = None
    """The `instance_id` of the running copy of a bot that asked for these practice matches.

    It is None if the matches are not practice. Practice waits while a tournament needs the same bot.
    """
    line_ups: dict["LineUp", None] = field(default_factory=dict)
    changed: asyncio.Event = field(default_factory=asyncio.Event)
    error: Exception | None = None
    last_result_at: float = 0.0
    last_match: int = -1
    """The serial number of the match that this group started most recently, or -1 if it has started none.

    When several tournaments want the same bot, the one that started a match longest ago goes first.
    """
    last_failures: dict[Entrant, Failure] = field(default_factory=dict)
    """Each bot's latest timeout, crash or other failure of the kind that can get it taken out of play."""

    @property
    def is_practice(self) -> bool:
        return self.practising_copy is not None

    def fail(self, error: Exception) -> None:
        """Store an error, unless one is already stored, so that the task which plays these matches raises it.

        Match callbacks use this instead of raising, because they run while some bot's message is being
        handled.
        """
        self.error = self.error or error
        self.changed.set()


class LineUp:
    """The bot processes or remote bots that sit in each seat for a series of matches between two bots.

    It also tracks the running matches of the series. In all of them, each bot sits on the same side.
    """

    def __init__(self, group: MatchGroup, lane: Lane) -> None:
        self.group = group
        self.lane = lane
        self.seats: list[Player] = []
        self.players: dict[Player, Entrant] = {}
        self.supervisors: list[Supervisor] = []
        self.running: dict[LiveMatch, tuple[int, set[Connection]]] = {}
        """Maps each running match to its deal number and the set of connections on which it started."""
        self._bench = group.sink.bench

    @property
    def benched(self) -> bool:
        return self.lane.sides[0] in self._bench or self.lane.sides[1] in self._bench

    def start_match(self, connections: dict[Player, Connection]) -> None:
        group, lane = self.group, self.lane
        deal, seats = lane.take(), [connections[player] for player in self.seats]
        scheduled = lane.progress.pairing.scheduled(deal, lane.number)
        match = LiveMatch(group.runtime, group.settings, scheduled, seats, self)
        self.running[match] = (deal, set(seats))
        group.runtime.seated += 2
        lane.progress.seated.update(connections.values())
        group.last_match = match.serial
        group.sink.started()

    def call_off(self) -> None:
        """End the running matches, and report none of them."""
        called_off, self.running = self.running, {}
        self.group.runtime.seated -= 2 * len(called_off)
        for match in called_off:
            match.call_off()

    def apply_bench(self) -> None:
        """Withdraw from the running matches any bot that has been taken out of play ("benched").

        Before that, a bot whose process cannot be kept running is taken out of play.
        """
        failures = self.group.last_failures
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
            self.group.last_failures[self.lane.sides[side]] = failure
            self._bench.setback(self.lane.sides[side], _SETBACKS[failure.kind])
            self.group.changed.set()

    def finished(self, match: LiveMatch, result: FinishedMatch) -> None:
        if match not in self.running:
            return
        deal, connections = self.running.pop(match)
        self.group.runtime.seated -= 2
        self.lane.progress.seated -= Counter(connections)
        for player, entrant in self.players.items():
            self.group.sink.note_version(entrant, player.version)
            if result.ending == match_pb2.MATCH_ENDING_PLAYED:
                self._bench.played_out(entrant)
        for supervisor in self.supervisors:
            supervisor.failed_starts = 0
        if result.ending in CONTESTED:
            self.group.last_result_at = self.group.runtime.clock.now()
        self.lane.finish(deal, result)
        self.group.changed.set()

    def failed(self, error: Exception) -> None:
        self.group.fail(error)
