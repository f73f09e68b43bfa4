"""Defines a player, which is whoever holds one token.

A player is a remote bot with all its running copies, or one launched process and its replacements. Each copy
has a `Connection`, which begins when a stream sends its first message, the Hello.
"""

from collections.abc import Callable
from functools import partial
from math import inf

from brisca.cpu_time import CoreWait
from brisca.referee import limits
from brisca.referee.batching import Pace
from brisca.referee.connection import Connection, ProcessSupervisor
from brisca.referee.connection_state import Event, State
from brisca.referee.live_match import Failure
from brisca.referee.requests import ServerStream
from brisca.referee.runtime import Runtime
from brisca.safe_text import cut
from brisca.text import duration
from brisca.v1 import match_pb2, referee_pb2
from brisca.version import __version__

_RETURN_SECONDS = 2.0
"""The most seconds that a disconnected copy of a bot gets to reconnect and keep its matches.

After that, other running copies of the same bot may take the matches over.
"""
_LAUNCHED_SILENCE = 2.0
_LEAST_SILENCE = 5.0
_NEW_ARRIVAL_SECONDS = 60.0


class Player:
    """A bot as the referee sees it: whoever connects with one token, with all of its connections.

    This class decides how long to wait for a connection that is silent or disconnected, and what to do then.
    """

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
        self.core_wait: CoreWait | None = None
        """Measures how long the bot waits for a CPU core, if `brisca check` started it on this machine.

        It is None for any other bot.
        """
        self.connections: list[Connection] = []
        self.streams: set[ServerStream] = set()
        """All the bot's open gRPC streams, including those on which it has not yet sent its first message,
        the Hello.
        """
        self.allowance = limits.Allowance(runtime.clock.real)
        self.version = ""
        self.watchers: list[Callable[[referee_pb2.Hello | None], None]] = []
        """Callbacks that are told when the bot may have become available or unavailable.

        When the bot connects, they are passed its first message, the Hello. At other times they are passed
        None.
        """
        self.on_room: Callable[[], None] | None = None
        """A callback that is called when the bot may be able to take on another simultaneous match."""
        self._last_arrival = -inf
        self._reassignable: list[Connection] = []
        """The bot's disconnected connections whose running matches may be moved to other running copies of
        the bot.
        """
        self._waits: dict[Connection, object] = {}

    @property
    def present(self) -> bool:
        return any(connection.ready for connection in self.connections)

    @property
    def connected(self) -> bool:
        return any(connection.stream for connection in self.connections)

    @property
    def is_away(self) -> bool:
        """Whether the bot is wholly disconnected, or one of its copies has disconnected during a match."""
        return not self.connected or any(each.matches and not each.stream for each in self.connections)

    @property
    def is_thinking(self) -> bool:
        """Whether the bot needs CPU time, because it has a turn to answer or has yet to connect."""
        return not self.connected or any(connection.is_thinking for connection in self.connections)

    def room_changed(self) -> None:
        self.runtime.seat_soon(self._use_room)

    def _use_room(self) -> None:
        was_away = self.supervisor and self._reassignable and self.is_away
        for lost in self._reassignable:
            for copy in self.connections:
                while lost.matches and copy.ready and len(copy.matches) < copy.matches_at_once:
                    lost.hand_over(next(iter(lost.matches)), copy)
        for gone in [each for each in self.connections if not each.stream and not each.matches]:
            self.connections.remove(gone)
            self._waits.pop(gone, None)
        self._reassignable = [lost for lost in self._reassignable if lost.matches]
        if was_away and not self.is_away:
            self.changed()
        if self.on_room:
            self.on_room()

    def tell(self, message: str) -> None:
        for connection in self.connections:
            connection.tell(message)

    def changed(self, hello: referee_pb2.Hello | None = None) -> None:
        self.room_changed()
        for watcher in list(self.watchers):
            watcher(hello)

    def arrive(self) -> None:
        """Note that the bot has opened a stream, so that the referee can tell when many bots connect at once.

        A remote bot that reconnects again and again is counted only once.
        """
        now = self.runtime.clock.now()
        if not self.supervisor and now > self._last_arrival + _NEW_ARRIVAL_SECONDS:
            self.runtime.arrive()
        self._last_arrival = now

    def connect(self, stream: ServerStream, hello: referee_pb2.Hello) -> Connection:
        """Accept a stream that has sent its Hello, and return the stream's connection.

        If the Hello has the `instance_id` of an existing connection, the stream takes over that connection.
        """
        known = [each for each in self.connections if hello.instance_id == each.instance_id != ""]
        if known:
            connection = known[0]
            if connection.stream:
                connection.stream.close("ABORTED", "a newer stream has the same instance_id")
            self._reassignable = [lost for lost in self._reassignable if lost is not connection]
        else:
            self._reassignable = [each for each in self.connections if not each.stream]
            connection = Connection(self, hello)
            self.connections.append(connection)
        self.version = cut(hello.version, limits.VERSION_BYTES)
        welcome = referee_pb2.Welcome(bot=self.name, referee_version=__version__)
        stream.send(referee_pb2.PlayResponse(welcome=welcome).SerializeToString())
        connection.attach(stream)
        asked = {"matches_at_once": connection.matches_at_once, "parallel_turns": connection.parallel_turns}
        self.runtime.log.info("connected", bot=self.name, version=self.version, again=bool(known), **asked)
        self.changed(hello)
        return connection

    def disconnect(self, connection: Connection, why: str, *, stop_clocks: bool = False) -> None:
        self.runtime.log.info("disconnected", bot=self.name, reason=why)
        # A stream that ended while the referee was stalled is not the bot's fault, so its clocks are stopped.
        connection.detach(why, stop_clocks=stop_clocks or self.runtime.clock.just_woke)

    def close(self, status: str, message: str, *, stop_clocks: bool = True) -> None:
        """Close all the bot's gRPC streams with this status and message."""
        for connection in self.connections:
            if connection.stream:
                connection.flush()
                self.disconnect(connection, message, stop_clocks=stop_clocks)
        for stream in self.streams:
            stream.close(status, message)

    def process_ended(self, crash: str | None) -> bool:
        """Tell the connections that the bot's process has ended, and return whether any had a turn open.

        `crash` describes the crash, or is None if the machine or the referee was to blame.
        """
        self.close("UNAVAILABLE", "its process exited", stop_clocks=False)
        return any([connection.process_ended(crash) for connection in self.connections])  # noqa: C419

    def state_changed(self, connection: Connection, event: Event) -> None:
        """React to a change in a connection's state, by cancelling its old timer and starting any new one.

        The timer limits how long the bot may stay silent after a timeout, or stay disconnected.
        """
        self._waits.pop(connection, None)
        if connection.state is State.BEHIND:
            patience = min(max(3 * _turn_time(connection), _LEAST_SILENCE), _join_time(connection))
            self._wait(connection, _LAUNCHED_SILENCE if self.supervisor else patience, self._end_silence)
        elif connection.state is State.AWAY:
            kept = min(_RETURN_SECONDS, connection.time_left / 2, _turn_time(connection) / 2)
            self._wait(connection, kept, self._wait_for_return)
        elif connection.state is State.SUSPENDED:
            self._wait_for_return(connection)
            if self.supervisor and event is Event.TIMED_OUT:
                self.supervisor.replace()
        if event is not Event.CONNECTED:
            self.changed()

    def _end_silence(self, connection: Connection) -> None:
        if self.supervisor:
            self.supervisor.replace()
        elif connection.stream:
            why = "it stayed silent after a timeout"
            connection.stream.close("UNAVAILABLE", why)
            self.disconnect(connection, why)

    def _wait_for_return(self, connection: Connection) -> None:
        """Offer a lost connection's matches to the bot's other copies, and give a remote bot time to return.

        A remote bot that is not back within the `join` time is withdrawn from those matches.
        """
        if connection not in self._reassignable:
            self._reassignable.append(connection)
        self.room_changed()
        if not self.supervisor:
            # While the clocks run, a turn may still time out, which restarts this wait. The turn's time is
            # added so that the timeout comes before the withdrawal.
            turn_time = _turn_time(connection)
            running = turn_time if connection.state is State.AWAY and turn_time < inf else 0
            self._wait(connection, running + _join_time(connection), self._withdraw)

    def _withdraw(self, connection: Connection, before: object = None) -> None:
        # The bot's other copies take over the matches as they find room, so the wait is extended for as long
        # as those copies keep playing.
        activity = [each.activity for each in self.connections if each.ready]
        if activity and activity != before:
            again = max(_join_time(connection), _RETURN_SECONDS)
            self._wait(connection, again, partial(self._withdraw, before=activity))
            return
        for match, seats in list(connection.matches.items()):
            detail = f"left during this match, and was not back within {duration(match.settings.join)}"
            match.withdraw({seats[0].number % 2: Failure(match_pb2.FAULT_KIND_DISCONNECT, detail)})

    def _wait(self, connection: Connection, seconds: float, then: Callable[[Connection], None]) -> None:
        """Call `then` with the connection after `seconds`. This cancels the connection's previous wait."""
        ticket = self._waits[connection] = object()

        def ring() -> None:
            if self._waits.get(connection) is ticket:
                del self._waits[connection]
                then(connection)

        self.runtime.clock.call_at(self.runtime.clock.now() + seconds, ring)


def _turn_time(connection: Connection) -> float:
    clocks = (seats[0].clock for seats in connection.matches.values())
    return min((clock.allowed for clock in clocks), default=_LEAST_SILENCE)


def _join_time(connection: Connection) -> float:
    return max((match.settings.join for match in connection.matches), default=_LEAST_SILENCE)
