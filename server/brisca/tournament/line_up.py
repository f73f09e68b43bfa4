"""A line-up: the bots in each seat, playing one lane's matches, as many at once as they can take."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field

from brisca.bots.pool import Pool
from brisca.bots.supervisor import Supervisor
from brisca.match.scoresheet import FinishedMatch
from brisca.match.settings import MatchSettings
from brisca.referee.connection import Connection
from brisca.referee.live_match import Failure, LiveMatch
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.tournament.pairing_progress import Lane
from brisca.tournament.schedule import Entry, Place
from brisca.tournament.sink import ResultSink
from brisca.v1 import match_pb2

_FULL_BATCH = 256
_SHARED_BATCHES_FOR_A_CORE = 4
_REMOTE_TABLES_FOR_A_QUICK_PROCESS = 32
_SETBACKS = {
    match_pb2.FAULT_KIND_TIMEOUT: "a timeout",
    match_pb2.FAULT_KIND_DISCONNECT: "an outage",
    match_pb2.FAULT_KIND_CRASH: "a crash",
    match_pb2.FAULT_KIND_BOT_ERROR: "an error as its time ran out",
}


@dataclass(eq=False)
class Room:
    """What the tables of one tournament share."""

    runtime: Runtime
    pool: Pool
    remotes: Mapping[str, Player]
    settings: MatchSettings
    sink: ResultSink
    matches_at_once: int | None
    gives_way: bool
    changed: Callable[[], None]
    progressed: Callable[[], None]
    failed: Callable[[Exception], None]
    last_failures: dict[Entry, Failure] = field(default_factory=dict)
    """Each bot's latest step toward the bench."""
    served: int = -1
    """The serial of its latest match, which decides whose turn it is among tournaments."""


class LineUp:
    def __init__(self, room: Room, lane: Lane) -> None:
        self.lane = lane
        self.gives_way = room.gives_way
        self.pairing: Hashable = lane.progress
        self.queue: Hashable = room
        self.running: dict[LiveMatch, tuple[Place, set[Connection]]] = {}
        self._room = room
        self._paces = [room.pool.paces[entry.name] for entry in lane.sides if not entry.spec.remote]
        self._supervisors: dict[Supervisor, Entry] = {}
        self._seats: list[Player] = []
        self._bots: dict[Player, Entry] = {}
        self._claiming = False

    @property
    def process_share(self) -> float:
        """A whole process on each seat, unless the bots are quick and the matches too few to fill a batch."""
        capped = (self._room.matches_at_once or _FULL_BATCH) < _FULL_BATCH
        if capped or any(pace.slow for pace in self._paces) or not any(pace.quick for pace in self._paces):
            return 1.0
        if self.lane.progress.remotes:
            return 1 / _REMOTE_TABLES_FOR_A_QUICK_PROCESS
        return min((self.lane.left + len(self.running)) / _FULL_BATCH, 1.0)

    @property
    def load(self) -> float:
        """Its part of `concurrency`. A line-up that waits on the network takes none."""
        if self.lane.progress.remotes:
            return 0.0
        process_share = self.process_share
        return process_share if process_share == 1 else process_share / _SHARED_BATCHES_FOR_A_CORE

    def open(self) -> bool:
        """False if the pool has no room yet."""
        room = self._room
        if not room.pool.has_room_for(len(self._paces) * room.settings.rules.players // 2):
            return False
        for seat in range(room.settings.rules.players):
            entry = self.lane.sides[seat % 2]
            if entry.spec.remote:
                bot = room.remotes[entry.name]
            elif supervisor := room.pool.acquire(entry, seat, self):
                self._supervisors[supervisor] = entry
                bot = supervisor.bot
            else:
                self._release()
                return False
            self._seats.append(bot)
            self._bots[bot] = entry
        self.lane.tables += 1
        self._claim(True)
        return True

    def close(self) -> None:
        """Calls off what is still running, and reports none of it."""
        self._claim(False)
        called_off, self.running = self.running, {}
        for match in called_off:
            match.call_off()
        self._release()
        self.lane.tables -= 1

    def review(self) -> bool:
        """Act on the bench, and say whether this line-up has anything left to do."""
        bench = self._room.sink.bench
        for supervisor, entry in self._supervisors.items():
            if supervisor.error:
                raise supervisor.error
            if supervisor.failure and entry not in bench:
                self._room.last_failures[entry] = Failure(match_pb2.FAULT_KIND_CRASH, supervisor.failure)
                bench.add(entry, supervisor.failure)
        if bench.reasons and any(entry in bench for entry in self.lane.sides):
            # A remote bot that is benched for an outage keeps its seats, since it may yet come back.
            withdrawn = {
                side: self._benching(entry)
                for side, (entry, bot) in enumerate(zip(self.lane.sides, self._seats, strict=False))
                if entry in bench and (bot.supervisor or bot.connected)
            }
            for match in list(self.running):
                match.withdraw(withdrawn)
            return bool(self.running)
        if not self.running:
            self.fill()
        return bool(self.running) or (
            self.lane.may_take and all(bot.supervisor or bot.present for bot in self._bots)
        )

    def _benching(self, entry: Entry) -> Failure:
        """The fault of a match that a benched bot leaves unfinished."""
        last = self._room.last_failures.get(entry, Failure(match_pb2.FAULT_KIND_DISCONNECT, "was absent"))
        return Failure(last.kind, f"was benched during this match, after it {last.detail}")

    def fill(self) -> None:
        try:
            self._start_matches()
        except Exception as error:
            self.failed(error)

    def failed(self, error: Exception) -> None:
        self._claim(False)
        self._room.failed(error)

    def _start_matches(self) -> None:
        room, lane = self._room, self.lane
        if not self._claiming or room.sink.behind or any(entry in room.sink.bench for entry in lane.sides):
            return
        while lane.may_take and not room.runtime.in_a_rush:
            chosen = {}
            for bot in self._bots:
                if not (connection := self._roomiest(bot)):
                    return
                chosen[bot] = connection
            place = lane.take()
            match = LiveMatch(
                room.runtime, room.settings, place.scheduled, [chosen[bot] for bot in self._seats], self
            )
            self.running[match] = (place, set(chosen.values()))
            room.served = match.serial
            for bot, connection in chosen.items():
                lane.progress.seated[connection] += 1
                bot.served(self)
        # A cap lasts as long as the claim, and must cover the last matches too.
        if not lane.left and not room.matches_at_once:
            self._claim(False)

    def _roomiest(self, bot: Player) -> Connection | None:
        """The connection that can best take one more match of this pairing, if any can."""
        if self.gives_way and bot.pairings and not bot.supervisor:
            return None
        cap = (self._room.matches_at_once or self._room.runtime.matches_for_each) if bot.timed else 1
        cap, kept = self._beside_others(bot, cap) if bot.venues > 1 else (cap, False)
        best, most_room = None, 0
        for connection in bot.connections:
            if self.gives_way and not bot.supervisor and connection.instance_id != bot.practising:
                continue
            total = min(connection.matches_at_once, cap, self._room.runtime.matches_for_each)
            share = min(-(-total // max(bot.pairings, 1)), connection.width.turns)
            room = min(total - kept - len(connection.matches), share - self.lane.progress.seated[connection])
            if room > most_room and connection.ready:
                best, most_room = connection, room
        return best

    def _beside_others(self, bot: Player, cap: int) -> tuple[int, bool]:
        """The least cap of the bot's tournaments, and whether to keep a seat for one whose turn it is.

        Two busy bots are hardly ever free at once, so without that a tournament could wait for good.
        """
        kept = False
        for other in bot.claimants:
            if isinstance(other, LineUp) and other._room is not self._room and not other.gives_way:
                cap = min(cap, other._room.matches_at_once or cap)
                kept = kept or ((self.gives_way or other._room.served < self._room.served) and other._idle)
        return cap, kept

    @property
    def _idle(self) -> bool:
        """Whether its pairing has no match running, and lacks only seats to start one."""
        lane, sink = self.lane, self._room.sink
        able = all(bot.present and entry not in sink.bench for bot, entry in self._bots.items())
        return able and lane.may_take and not lane.progress.seated and not sink.behind

    def faulted(self, match: LiveMatch, side: int, failure: Failure) -> None:
        for supervisor in self._supervisors:
            supervisor.failed_starts = 0
        if failure.setback:
            self._room.last_failures[self.lane.sides[side]] = failure
            self._room.sink.bench.setback(self.lane.sides[side], _SETBACKS[failure.kind])
            self._room.changed()

    def finished(self, match: LiveMatch, result: FinishedMatch) -> None:
        if match not in self.running:
            return
        room, seated = self._room, self.lane.progress.seated
        place, connections = self.running.pop(match)
        for connection in connections:
            seated[connection] -= 1
            if not seated[connection]:
                del seated[connection]
        for bot, entry in self._bots.items():
            room.sink.note_version(entry, bot.version)
            if result.ending == match_pb2.MATCH_ENDING_PLAYED:
                room.sink.bench.played_out(entry)
        for supervisor in self._supervisors:
            supervisor.failed_starts = 0
        if result.ending in (match_pb2.MATCH_ENDING_PLAYED, match_pb2.MATCH_ENDING_FORFEIT):
            room.progressed()
        self.lane.finish(place, result)
        room.changed()

    def _claim(self, wanted: bool) -> None:
        if wanted != self._claiming:
            self._claiming = wanted
            for bot in self._bots:
                bot.claim(self, wanted)

    def _release(self) -> None:
        for supervisor in self._supervisors:
            supervisor.users.discard(self)
