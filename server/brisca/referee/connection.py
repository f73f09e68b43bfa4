"""Manages one running copy of a bot: asks it for moves, takes its replies, and notices timeouts.

One message may ask for moves in many matches. The connection's *width* is how many of these requests (turns)
may be unanswered at once.
"""

import time
from collections.abc import Sequence
from itertools import islice
from math import inf
from typing import Protocol

from brisca.cpu_time import CoreWait
from brisca.match.settings import MatchSettings
from brisca.referee import limits
from brisca.referee.batching import Pace, Width
from brisca.referee.connection_clock import ConnectionClock
from brisca.referee.connection_state import TRANSITIONS, Event, State
from brisca.referee.live_match import Failure, LiveMatch, Seat
from brisca.referee.requests import Refusal, ServerStream, parse_replies
from brisca.referee.runtime import Runtime
from brisca.referee.turn_clock import TurnClock
from brisca.text import count, duration
from brisca.v1 import match_pb2, referee_pb2
from brisca.wire.encoder import frame_notice, frame_turn

_LAST_TURN_ID = 2**31
_EXIT_SECONDS = 1.0
"""The seconds to wait after a bot that the referee started disconnects, to see whether its process crashed.
"""


class ProcessSupervisor(Protocol):
    """The interface of the object that watches, pauses and restarts a launched bot's process."""

    core_wait: CoreWait | None

    def output(self) -> str: ...
    def cure_for(self, error: str) -> str: ...
    def replace(self) -> None: ...
    def pause_others(self) -> None: ...
    def resume(self) -> None: ...


class Owner(Protocol):
    """The interface through which a connection calls back to the `Player` object of the bot that it belongs
    to.
    """

    runtime: Runtime
    name: str
    pace: Pace
    timed: bool
    supervisor: ProcessSupervisor | None
    core_wait: CoreWait | None

    @property
    def present(self) -> bool: ...
    def room_changed(self) -> None: ...
    def state_changed(self, connection: "Connection", event: Event) -> None: ...


class Connection:
    """One running copy of a bot. The connection survives a broken stream, so that the bot can reconnect.

    A turn is *waiting* until it is sent, and then *open*. The oldest `parallel_turns` open turns have running
    clocks, and the rest are *queued*. A turn that timed out is *owed* until its late answer comes.
    """

    def __init__(self, player: Owner, hello: referee_pb2.Hello) -> None:
        self.player = player
        self.instance_id = hello.instance_id
        self.matches_at_once = min(hello.matches_at_once or 1, limits.MATCHES_AT_ONCE)
        self.parallel_turns = min(hello.parallel_turns or 1, self.matches_at_once)
        self.width = Width(player.pace, self.parallel_turns, self.matches_at_once, bool(player.supervisor))
        self.matches: dict[LiveMatch, list[Seat]] = {}
        self.state = State.SUSPENDED
        self.stream: ServerStream | None = None
        self._runtime = player.runtime
        self._supervisor = player.supervisor
        self._clock = ConnectionClock(player.runtime.clock)
        self._threaded = hello.threaded
        self._waiting: list[Seat] = []
        self._open: dict[int, Seat] = {}
        self._owed: set[int] = set()
        self._notices: list[bytes] = []
        self._last_id = self._ignored = 0
        self._flush_due = False
        self._deadline = self._alarm = inf
        self._why_lost, self._lost_at = "", 0.0

    @property
    def ready(self) -> bool:
        return self.state is State.READY

    @property
    def available(self) -> bool:
        """Whether the bot can still play, because it has a ready connection or can be restarted."""
        return self.player.present or self._supervisor is not None

    @property
    def is_thinking(self) -> bool:
        return bool(self._open or self._owed)

    @property
    def time_left(self) -> float:
        return self._deadline - self._clock.now()

    @property
    def activity(self) -> object:
        """A value to compare with an earlier reading, to learn whether the bot has been playing.

        Two readings are equal only if the connection had no unanswered turn at any time between them.
        """
        return object() if self._open else self._last_id

    def new_clock(self, settings: MatchSettings) -> TurnClock:
        return TurnClock(settings, timed=self.player.timed, remote=not self._supervisor)

    def credited(self, seat: Seat) -> float:
        return seat.clock.credited(self._clock.uncharged())

    def output(self) -> str:
        return self._supervisor.output() if self._supervisor else ""

    def cure_for(self, error: str) -> str:
        return self._supervisor.cure_for(error) if self._supervisor else ""

    def _move(self, event: Event) -> None:
        self.state = TRANSITIONS[self.state, event]
        if self.state is State.SUSPENDED:
            self._take_back(keep_clocks=True)
        self.player.state_changed(self, event)

    def attach(self, stream: ServerStream) -> None:
        """Start using a new gRPC stream, tell the bot about its running matches, and resend its unanswered
        turns.
        """
        self._take_back(keep_clocks=True)
        self._set_stream(stream)
        self._clock.follow((self._supervisor or self.player).core_wait)
        for seats in self.matches.values():
            for seat in seats:
                seat.match.introduce(seat)
        self._move(Event.CONNECTED)

    def detach(self, why: str, *, stop_clocks: bool) -> None:
        self._set_stream(None)
        self._why_lost, self._lost_at = why, self._clock.now()
        self._forget_ended()
        self._move(Event.CLOCKS_STOPPED if stop_clocks else Event.STREAM_LOST)

    def _set_stream(self, stream: ServerStream | None) -> None:
        self.stream = stream
        self._owed.clear()
        self._notices.clear()
        self.width.stop_timing()
        self.flush_soon()

    def sit(self, seat: Seat) -> None:
        self.matches.setdefault(seat.match, []).append(seat)
        seat.match.introduce(seat)

    def leave(self, seat: Seat) -> None:
        if self.matches.pop(seat.match, None):
            self.player.room_changed()
        if seat.turn and seat in self._waiting:
            self._waiting.remove(seat)
        elif seat.turn and not self.stream:
            self._forget_ended()

    def _forget_ended(self) -> None:
        """Drop the unanswered turns of matches that have ended, which a disconnected bot can never answer."""
        self._open = {turn_id: seat for turn_id, seat in self._open.items() if not seat.match.over}
        self._start_clocks(self._clock.now())
        self.flush_soon()

    def hand_over(self, match: LiveMatch, other_copy: "Connection") -> None:
        """Move a match from this connection, which has no stream, to another running copy of the same bot."""
        self._take_back(keep_clocks=True)
        for seat in self.matches.pop(match):
            seat.connection = other_copy
            other_copy.sit(seat)
            if seat in self._waiting:
                self._waiting.remove(seat)
                other_copy.ask(seat)
        self.flush_soon()

    def ask(self, seat: Seat) -> None:
        self._waiting.append(seat)
        if not self._flush_due:
            self.flush_soon()

    def notify(self, notice: bytes) -> None:
        if self.stream:
            self._notices.append(frame_notice(notice))
            self.flush_soon()

    def tell(self, message: str) -> None:
        """Send the bot a line of text for its author to read."""
        self.notify(referee_pb2.Notice(message=message).SerializeToString())

    def flush_soon(self) -> None:
        if not self._flush_due:
            self._flush_due = True
            self._runtime.send_soon(self.flush)

    def flush(self) -> None:
        """Send the bot one message with as many waiting turns as it may have, and any pending notifications.

        A notification reports an event such as the start or end of a match. It may be held back for a later
        message.
        """
        self._flush_due = False
        frames = self._open_turns()
        if self._supervisor and not (self.stream and (self._open or self._owed)):
            self._runtime.cores.release(self)
        if self._notices and (frames or not self._notices_can_wait()):
            frames[:0] = self._notices
            self._notices.clear()
        if frames and self.stream:
            if self._supervisor and self._open:
                self._supervisor.resume()
            self.stream.send(b"".join(frames))
        if self._open and self._clock.watches:
            oldest = next(iter(self._open.values())).clock
            self._set_alarm(look_again := self._clock.watch(oldest.allowed))
            if self._supervisor and look_again == inf:  # The bot is slow, or is taking longer than usual.
                self._supervisor.pause_others()

    def _notices_can_wait(self) -> bool:
        """Return whether notifications, such as the end of a round, can wait to be sent with the next turns.

        They can wait if the bot is thinking and would not read them yet, or if it is a fast local bot that
        will soon be sent more turns.
        """
        soon = self._supervisor and self.player.pace.quick and self.matches and self.ready
        return bool(soon or (self._open and not self._threaded))

    def _room(self) -> int:
        """Return how many more turns (requests for a move) may be sent to the bot now.

        The bots that the referee starts itself take turns on a limited number of CPU cores. For such a bot,
        this also tries to reserve a core, and returns 0 if none is free.
        """
        if not self._waiting:
            return 0
        if self.state is not State.READY:
            # A launched bot with no stream is probably dying. It gets no more turns, because a crash costs a
            # bot only the turns that were open.
            clocks_run = self.state is State.AWAY and not self._supervisor
            return self.parallel_turns - len(self._open) if clocks_run else 0
        if self._open and not self._threaded:
            return 0
        cores = self._runtime.cores
        if self._supervisor and ((self._open and cores.wanted) or not cores.take(self)):
            return 0
        return self.width.turns - len(self._open)

    def _open_turns(self) -> list[bytes]:
        room = self._room()
        if room <= 0:
            return []
        if len(self._waiting) > room:
            # The oldest matches go first, so that a bot which takes few turns at once finishes matches
            # instead of advancing them all in step.
            self._waiting.sort(key=lambda seat: -1 if seat.clock.partly_used else seat.match.serial)
        seats = self._waiting[:room]
        del self._waiting[:room]
        if not self._open:
            self._ignored = 0
            self.width.catch_up()
            self._last_id %= _LAST_TURN_ID
        now, connected = self._clock.now(), self.stream is not None
        frames = []
        for turn_id, seat in enumerate(seats, self._last_id + 1):
            self._open[turn_id] = seat
            seat.shown |= connected
            frames.append(frame_turn(turn_id, seat.turn, seat.clock.send(now)))
        self._last_id += len(seats)
        if connected:
            self.width.sent(self._last_id, len(self._open), now + seats[0].clock.lag, seats[0].clock.free)
        self._start_clocks(now)
        return frames

    def _start_clocks(self, now: float) -> None:
        self._deadline = inf
        for seat in islice(self._open.values(), self.parallel_turns):
            self._deadline = min(self._deadline, seat.clock.run(now, self._clock.uncharged()))
        if self._supervisor and len(self._open) > self.parallel_turns:
            self._deadline = min(self._deadline, self.width.deadline(self._oldest_due()))
        self._set_alarm(self._deadline)

    def _oldest_due(self) -> float:
        return next(iter(self._open.values())).clock.due

    def _set_alarm(self, when: float) -> None:
        """Schedule a check for timed-out moves at the time `when`, unless an earlier check is already
        scheduled.

        Most deadlines are met, so only the earliest one has a timer. When it fires, `_ring` checks what is
        due.
        """
        when = self._clock.to_referee_time(when)
        if when < self._alarm:
            self._alarm = when
            self._runtime.clock.call_at(when, lambda: self._ring(when))

    def _ring(self, when: float) -> None:
        if when != self._alarm:
            return
        self._alarm = inf
        if self._open and self.stream:
            if self.time_left < 0:
                self._clock.credit_before_timeout()
            elif self._clock.watches:
                self.flush_soon()
        now = self._clock.now()
        if self._supervisor and not self.stream and now < self._lost_at + _EXIT_SECONDS:
            self._set_alarm(self._lost_at + _EXIT_SECONDS)
        elif now > self._deadline:
            self._time_out(now)
        else:
            self._set_alarm(self._deadline)

    def receive(self, data: bytes) -> int:
        """Handle a serialised PlayRequest from the bot, and return its cost against the bot's rate limit.

        The cost is 0 if every reply answers a turn. Otherwise it is the number of ignored replies, plus one
        for each `WASTE_BYTES` of the request. Refusal is raised if the request is invalid.
        """
        clock = self._runtime.clock
        now, stalled, cpu = self._clock.now(), clock.stalled(), time.thread_time()
        try:
            replies = parse_replies(data)[:]  # Iterating over a repeated field itself costs twice as much.
            answers = len(self._open.keys() & (turn_ids := [reply.turn_id for reply in replies]))
            if answers:
                now -= self._clock.credit_at_reply(answers)
                if now > self._deadline:
                    self._time_out(now)
            waste = self._take_replies(replies, turn_ids, answers, now)
        finally:
            if (stall := clock.stalled() - stalled) > 0:
                self._clock.charge(min(stall, time.thread_time() - cpu))
        self._ignored += waste
        return waste and waste + len(data) // limits.WASTE_BYTES

    def _take_replies(
        self, replies: Sequence[referee_pb2.Reply], turn_ids: list[int], answers: int, now: float
    ) -> int:
        """Pass each reply to its match, and return how many replies were ignored.

        An empty request counts as one ignored reply. `answers` is the number of open turns that the replies
        answer.
        """
        waste = 0 if replies else 1
        # Replies that arrive together were all computed while the first turn's clock ran, so the record
        # divides that time among them.
        share = None
        if answers > self.parallel_turns and self._open:
            oldest = next(iter(self._open.values())).clock
            share = min(oldest.used(now), oldest.free) * self.parallel_turns / answers
        for reply, turn_id in zip(replies, turn_ids, strict=True):
            seat = self._open.pop(turn_id, None)
            if self._owed and (seat or turn_id in self._owed):
                self._owed = {owed for owed in self._owed if owed > turn_id}
                self.width.stay_behind(now)
                self._move(Event.PARTLY_CAUGHT_UP if self._owed else Event.CAUGHT_UP)
            elif seat is None and not turn_id:
                self._start_clocks(now)
                self.flush_soon()
                raise Refusal("INVALID_ARGUMENT", "a Reply has turn_id 0: copy the id of the Turn into it")
            elif seat is None:
                waste += 1
            if seat and not seat.match.over:
                seat.turn = b""
                if share is not None and seat.clock.was_prompt(now, share):
                    seat.match.answer(seat, reply, share)
                    continue
                if seat.clock.queued_too_long(now):
                    self._fall_behind(seat.clock.due, "a queued turn waited longer than its free time")
                seat.match.answer(seat, reply, seat.clock.used(now))
        if waste < len(replies):
            self._after_answers(now)
        return waste

    def _after_answers(self, now: float) -> None:
        self._start_clocks(now)
        if self.width.answered(next(iter(self._open), inf), now):
            self.player.room_changed()
            if self.width.first_time_full():
                self._runtime.log.info("widened", bot=self.player.name, width=self.width.turns)
        if not self._open and not self._owed:
            # The core is released after each batch, so that a bot which always has work cannot keep it.
            self._runtime.cores.release(self)
        self.flush_soon()

    def _take_back(self, *, keep_clocks: bool) -> None:
        """Move the turns that were sent but not answered to the front of the queue, so that they are sent
        again.

        With `keep_clocks`, the time already spent on each turn still counts. Otherwise its clock is reset.
        """
        now = self._clock.now()
        for seat in self._open.values():
            seat.clock.pause(now) if keep_clocks else seat.clock.reset()
        self._waiting[:0] = [seat for seat in self._open.values() if not seat.match.over]
        self._close(list(self._open))

    def _close(self, turn_ids: list[int]) -> list[Seat]:
        """Stop waiting for the answers to these turns, and return their seats."""
        seats = [self._open.pop(turn_id) for turn_id in turn_ids]
        self.width.stop_timing()
        self._clock.stop_watching()
        self._start_clocks(self._clock.now())
        return seats

    def _fall_behind(self, due: float, why: str) -> None:
        if self.width.fall_behind(due, self._clock.now()):
            self._runtime.log.info("pinned", bot=self.player.name, reason=why)

    def _time_out(self, now: float) -> None:
        if len(self._open) > self.parallel_turns and (self.stream or self._supervisor):
            # The batch was the referee's choice, so it costs no fault.
            self._fall_behind(self._oldest_due(), "a clock ran out during a batch")
            if self._supervisor:
                self.width.use_up_allowance()
            self._owed.update(self._open if self.stream else ())
            self._take_back(keep_clocks=False)
            self._move(Event.TIMED_OUT)
            if self._supervisor and self.stream:
                self._supervisor.replace()
            return
        first = self.state is not State.BEHIND
        overdue = [turn_id for turn_id, seat in self._open.items() if now > seat.clock.deadline]
        self._owed.update(overdue if self.stream else ())
        late = {seat: self._lateness(seat.clock) for seat in self._close(overdue)}
        self._move(Event.TIMED_OUT)
        self._charge(late, now, setback=first)
        self.flush_soon()

    def _lateness(self, clock: TurnClock) -> Failure:
        had = f"{duration(clock.free)} for the move and {duration(clock.bank)} in its bank"
        if self.stream is None:
            detail = f"had no connection when its clock ran out ({had}): {self._why_lost}"
            return Failure(match_pb2.FAULT_KIND_DISCONNECT, detail)
        detail = f"did not answer in time: it had {had}"
        if self._ignored:
            detail += (
                f". Meanwhile the referee ignored {count(self._ignored, 'message')} from it that "
                "answered no open turn (empty, stale or repeated): "
                "check the spelling of `replies` and `turn_id`"
            )
        return Failure(match_pb2.FAULT_KIND_TIMEOUT, detail)

    def process_ended(self, crash: str | None) -> bool:
        """Handle the end of the bot's process, and return whether the bot had any unanswered turn.

        `crash` describes the crash, or is None if the bot is not to blame. A crash makes each unanswered turn
        a fault. However, if the bot is not to blame, or had been sent more turns than it thinks about in
        parallel, the turns are sent again with their clocks reset.
        """
        thinking = len(self._open)
        if crash is not None and thinking > self.parallel_turns:
            self._fall_behind(self._clock.now(), "it crashed during a batch")
            self.width.use_up_allowance()
        elif crash is not None:
            failures = dict.fromkeys(
                self._close(list(self._open)), Failure(match_pb2.FAULT_KIND_CRASH, crash)
            )
            self._charge(failures, self._clock.now(), setback=True)
        self._take_back(keep_clocks=False)
        self._move(Event.CLOCKS_STOPPED)
        return thinking > 0

    @staticmethod
    def _charge(failures: dict[Seat, Failure], now: float, *, setback: bool) -> None:
        """Record each seat's failure to move, such as a timeout or a crash, in that seat's match.

        A bot is taken out of play after several failures in a row. If `setback` is True, all of `failures`
        together count as one of those. That is counted last, so that every match has recorded its failure
        before the bot can be taken out.
        """
        for place, (seat, failure) in enumerate(failures.items(), 1):
            seat.turn = b""
            if not seat.match.over:
                last = place == len(failures)
                seat.match.fault(seat, failure._replace(setback=setback and last), seat.clock.used(now))
