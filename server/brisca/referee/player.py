"""The holder of one token: a remote bot with all its copies, or one launched process and its successors."""

from collections.abc import Callable, Hashable
from functools import partial
from math import inf
from typing import Protocol

from brisca import __version__
from brisca.cpu_time import CoreWait
from brisca.referee import limits
from brisca.referee.batching import Pace
from brisca.referee.connection import Connection
from brisca.referee.live_match import Failure
from brisca.referee.requests import Stream
from brisca.referee.runtime import Runtime
from brisca.text import duration
from brisca.v1 import match_pb2, referee_pb2

_RETURN_SECONDS = 2.0
"""How long a lost connection's seats are kept for it, before the bot's other copies may take them."""
_LAUNCHED_SILENCE = 2.0
_LEAST_SILENCE = 5.0
_NEW_ARRIVAL_SECONDS = 60.0


class ProcessSupervisor(Protocol):
    """Looks after a launched bot's process."""

    @property
    def core_wait(self) -> CoreWait | None:
        """Measures the current process, where the system allows that."""

    def output(self) -> str: ...

    def replace(self) -> None: ...


class Claimant(Protocol):
    """Wants to seat the bot in more matches."""

    @property
    def pairing(self) -> Hashable: ...

    @property
    def queue(self) -> Hashable: ...

    @property
    def gives_way(self) -> bool: ...

    def fill(self) -> None: ...


class Player:
    def __init__(
        self,
        runtime: Runtime,
        name: str,
        *,
        pace: Pace | None = None,
        supervisor: ProcessSupervisor | None = None,
        timed: bool = True,
    ) -> None:
        self.runtime = runtime
        self.name = name
        self.pace = pace or Pace()
        self.supervisor = supervisor
        self.timed = timed
        self.connections: list[Connection] = []
        self.streams: set[Stream] = set()
        """All that are open, whether or not they have said hello."""
        self.allowance = limits.Allowance(runtime.clock.real)
        self.version = ""
        self.watchers: list[Callable[[referee_pb2.Hello | None], None]] = []
        """Told when the bot comes, with its Hello, and when else `present` may have changed."""
        self.claimants: dict[Claimant, None] = {}
        """The next to be served first."""
        self.pairings = self.venues = 0
        self.practising = ""
        """The instance_id of the copy that asked for practice: no other is given those matches."""
        self._last_arrival = -inf
        self._reassignable: list[Connection] = []
        self._waits: dict[Connection, object] = {}

    @property
    def present(self) -> bool:
        return any(connection.ready for connection in self.connections)

    @property
    def connected(self) -> bool:
        return any(connection.stream for connection in self.connections)

    def claim(self, claimant: Claimant, wanted: bool) -> None:
        if wanted:
            self.claimants[claimant] = None
        else:
            self.claimants.pop(claimant, None)
        self.pairings = len({claimant.pairing for claimant in self.claimants if not claimant.gives_way})
        self.venues = len({claimant.queue for claimant in self.claimants})
        self.room_changed()

    def served(self, claimant: Claimant) -> None:
        self.claimants[claimant] = self.claimants.pop(claimant)

    def room_changed(self) -> None:
        self.runtime.seat_soon(self._use_room)

    def _use_room(self) -> None:
        for stray in self._reassignable:
            for other_copy in self.connections:
                while (
                    stray.matches
                    and other_copy.ready
                    and len(other_copy.matches) < other_copy.matches_at_once
                ):
                    stray.hand_over(next(iter(stray.matches)), other_copy)
        for gone in [each for each in self.connections if not each.stream and not each.matches]:
            self.connections.remove(gone)
            self._waits.pop(gone, None)
        self._reassignable = [stray for stray in self._reassignable if stray.matches]
        for claimant in list(self.claimants):
            claimant.fill()

    def tell(self, message: str) -> None:
        for connection in self.connections:
            connection.tell(message)

    def arrive(self) -> None:
        """It has opened a stream. A bot counts once toward a crowd, however often it connects."""
        now = self.runtime.clock.now()
        if not self.supervisor and now > self._last_arrival + _NEW_ARRIVAL_SECONDS:
            self.runtime.arrive()
        self._last_arrival = now

    def connect(self, stream: Stream, hello: referee_pb2.Hello) -> Connection:
        known = [
            each for each in self.connections if hello.instance_id and each.instance_id == hello.instance_id
        ]
        if known:
            connection = known[0]
            if connection.stream:
                connection.stream.close("ABORTED", "a newer stream has the same instance_id")
            self._reassignable = [stray for stray in self._reassignable if stray is not connection]
            self._waits.pop(connection, None)
        else:
            self._reassignable = [each for each in self.connections if not each.stream]
            connection = Connection(self, hello)
            self.connections.append(connection)
        self.version = limits.cut(hello.version, limits.VERSION_BYTES)
        welcome = referee_pb2.Welcome(bot=self.name, referee_version=__version__)
        stream.send(referee_pb2.PlayResponse(welcome=welcome).SerializeToString())
        connection.attach(stream)
        self.runtime.log.info(
            "connected",
            bot=self.name,
            version=self.version,
            again=bool(known),
            matches_at_once=connection.matches_at_once,
            parallel_turns=connection.parallel_turns,
        )
        self.changed(hello)
        return connection

    def disconnect(self, connection: Connection, why: str, *, park: bool = False) -> None:
        # A bot that was behind has paid for that already, and no clock of its is running.
        # A stream that ended while the referee was stopped is the referee's doing.
        park = park or not connection.ready or self.runtime.clock.just_woke
        connection.detach(why, park=park)
        self._waits.pop(connection, None)
        self.runtime.log.info("disconnected", bot=self.name, reason=why)
        if park:
            self._wait_for_return(connection)
        else:
            kept = min(_RETURN_SECONDS, connection.time_left / 2, self._turn_time(connection) / 2)
            self._wait(connection, kept, self._wait_for_return)
        self.changed()

    def close(self, status: str, message: str, *, park: bool = True) -> None:
        """End all its streams."""
        for connection in self.connections:
            if connection.stream:
                connection.flush()
                self.disconnect(connection, message, park=park)
        for stream in self.streams:
            stream.close(status, message)

    def crashed(self, detail: str) -> bool:
        """Its process has exited. Say whether it had any turn open."""
        self.close("UNAVAILABLE", "its process exited", park=False)
        return any([connection.crash(detail) for connection in self.connections])  # noqa: C419

    def excuse(self) -> None:
        """The machine or the referee has cost it its process, so it is charged nothing."""
        self.close("UNAVAILABLE", "its process exited")
        for connection in self.connections:
            connection.excuse()

    def fell_silent(self, connection: Connection) -> None:
        """It owes an answer that no longer counts. If none comes, it is replaced or closed."""
        patience = min(max(3 * self._turn_time(connection), _LEAST_SILENCE), self._join_time(connection))
        self._wait(connection, _LAUNCHED_SILENCE if self.supervisor else patience, self._give_up_on)
        self.changed()

    def heard_again(self, connection: Connection) -> None:
        self._waits.pop(connection, None)
        self.changed()

    def stayed_away(self, connection: Connection) -> None:
        """A clock has run out while it had no stream."""
        if self.supervisor:
            self.supervisor.replace()
        else:
            self._wait_for_return(connection)

    def _give_up_on(self, connection: Connection) -> None:
        if self.supervisor:
            self.supervisor.replace()
        elif connection.stream:
            why = "it stayed silent after a timeout"
            connection.stream.close("UNAVAILABLE", why)
            self.disconnect(connection, why)

    def _wait_for_return(self, connection: Connection) -> None:
        """A launched bot's keeper does its own waiting."""
        if connection not in self._reassignable:
            self._reassignable.append(connection)
        self.room_changed()
        if not self.supervisor:
            # A clock that is running, or may yet start, has its say first.
            clocks = self._turn_time(connection)
            clocks = 0 if connection.parked or clocks == inf else clocks
            self._wait(connection, clocks + self._join_time(connection), self._walk_out)

    def _walk_out(self, connection: Connection, before: object = None) -> None:
        # Other copies take the seats as they find room, unless they are themselves waiting for good.
        activity = [each.activity for each in self.connections if each.ready]
        if activity and activity != before:
            again = max(self._join_time(connection), _RETURN_SECONDS)
            self._wait(connection, again, partial(self._walk_out, before=activity))
            return
        for match in list(connection.matches):
            detail = f"left during this match, and was not back within {duration(match.settings.join)}"
            side = match.scheduled.sides.index(self.name)
            match.withdraw({side: Failure(match_pb2.FAULT_KIND_DISCONNECT, detail)})

    def _wait(self, connection: Connection, seconds: float, then: Callable[[Connection], None]) -> None:
        """Each connection has one wait at a time: a new one replaces the last."""
        ticket = self._waits[connection] = object()

        def ring() -> None:
            if self._waits.get(connection) is ticket:
                del self._waits[connection]
                then(connection)

        self.runtime.clock.call_at(self.runtime.clock.now() + seconds, ring)

    @staticmethod
    def _turn_time(connection: Connection) -> float:
        return min(
            (seats[0].free + seats[0].bank for seats in connection.matches.values()), default=_LEAST_SILENCE
        )

    @staticmethod
    def _join_time(connection: Connection) -> float:
        return max((match.settings.join for match in connection.matches), default=_LEAST_SILENCE)

    def changed(self, hello: referee_pb2.Hello | None = None) -> None:
        self.room_changed()
        for watcher in list(self.watchers):
            watcher(hello)
