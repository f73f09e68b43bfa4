"""One running copy of a bot: its seats, its open turns and their clocks. It outlives a broken stream."""

import time
from collections.abc import Sequence
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from brisca.referee import limits
from brisca.referee.batching import Width
from brisca.referee.clock import BEAT
from brisca.referee.connection_clock import ConnectionClock
from brisca.referee.live_match import Failure, LiveMatch
from brisca.referee.requests import Refusal, Stream, parse_replies
from brisca.referee.seat import Seat
from brisca.text import count, duration
from brisca.v1 import match_pb2, referee_pb2
from brisca.wire.encoder import frame_notice, frame_turn

if TYPE_CHECKING:
    from brisca.referee.player import Player

_LAST_TURN_ID = 2**31
_EXIT_SECONDS = 1.0
"""A dying process loses its stream first. This long a wait tells a crash from a lost connection."""


class _Round(NamedTuple):
    """A round of answers that is being timed."""

    last_id: int
    size: int
    began: float
    free_time: float


class Connection:
    """A turn is *waiting* until it is sent, and then *open*. The oldest `parallel_turns` open ones have
    running clocks, and the rest are *queued*. A turn that is closed unanswered is *owed*: the bot may still
    be busy with it, so it gets no new ones until it has caught up.
    """

    def __init__(self, bot: "Player", hello: referee_pb2.Hello) -> None:
        self.bot = bot
        self.instance_id = hello.instance_id
        self.matches_at_once = min(hello.matches_at_once or 1, limits.MATCHES_AT_ONCE)
        self.parallel_turns = min(hello.parallel_turns or 1, self.matches_at_once)
        self.width = Width(
            bot.pace,
            parallel_turns=self.parallel_turns,
            matches_at_once=self.matches_at_once,
            launched=bot.supervisor is not None,
        )
        self.matches: dict[LiveMatch, list[Seat]] = {}
        self.stream: Stream | None = None
        self.parked = False
        """With no stream, whether the outage has had its price, so that no more clocks start."""
        self.clock = ConnectionClock(bot.runtime.clock)
        self._now = self.clock.now
        self._runtime = bot.runtime
        self._threaded = hello.threaded
        self._waiting: list[Seat] = []
        self._open: dict[int, Seat] = {}
        self._owed: set[int] = set()
        self._notices: list[bytes] = []
        self._last_id = 0
        self._round: _Round | None = None
        self._touched = self._was_full = False
        self._deadline = self._alarm = inf
        self._ignored = 0
        self._why_lost = ""
        self._lost_at = 0.0

    @property
    def ready(self) -> bool:
        return self.stream is not None and not self._owed

    @property
    def time_left(self) -> float:
        return self._deadline - self._now()

    @property
    def activity(self) -> object:
        """Differs between two readings if it had a turn open at any time from one to the other."""
        return object() if self._open else self._last_id

    def attach(self, stream: Stream) -> None:
        self._take_back(keep_clocks=True)
        self.stream, self.parked = stream, False
        self.clock.follow(self.bot.supervisor.core_wait if self.bot.supervisor else None)
        self._owed.clear()
        self._notices.clear()
        for seats in self.matches.values():
            for seat in seats:
                seat.match.introduce(seat)
        self.touch()

    def detach(self, why: str, *, park: bool) -> None:
        """Lose the stream. The clocks run on, unless the connection is parked."""
        self.stream, self.parked = None, park
        self._why_lost, self._lost_at, self._round = why, self._now(), None
        self._owed.clear()
        self._notices.clear()
        if park:
            self._take_back(keep_clocks=True)
        self._forget_called_off()

    def sit(self, seat: Seat) -> None:
        self.matches.setdefault(seat.match, []).append(seat)
        seat.match.introduce(seat)

    def leave(self, seat: Seat) -> None:
        if self.matches.pop(seat.match, None):
            self.bot.room_changed()
        if seat.turn and seat in self._waiting:
            self._waiting.remove(seat)
        elif seat.turn and not self.stream:
            self._forget_called_off()

    def _forget_called_off(self) -> None:
        """A called-off match's turn costs nothing, but stays open while the bot may be thinking on it."""
        self._open = {turn_id: seat for turn_id, seat in self._open.items() if not seat.match.over}
        self._start_clocks(self._now())
        self.touch()

    def hand_over(self, match: LiveMatch, other_copy: "Connection") -> None:
        """Give a match to another copy of the bot. This one has no stream."""
        self._take_back(keep_clocks=True)
        for seat in self.matches.pop(match):
            seat.connection = other_copy
            other_copy.sit(seat)
            if seat in self._waiting:
                self._waiting.remove(seat)
                other_copy.ask(seat)
        self.touch()

    def ask(self, seat: Seat) -> None:
        self._waiting.append(seat)
        if not self._touched:
            self.touch()

    def notify(self, notice: bytes) -> None:
        if self.stream:
            self._notices.append(frame_notice(notice))
            self.touch()

    def tell(self, message: str) -> None:
        """Send a line for the bot's author."""
        self.notify(referee_pb2.Notice(message=message).SerializeToString())

    def touch(self) -> None:
        if not self._touched:
            self._touched = True
            self._runtime.send_soon(self.flush)

    def flush(self) -> None:
        """Send what may be sent."""
        self._touched = False
        turns = self._open_turns()
        if self.bot.supervisor and not (self.stream and (self._open or self._owed)):
            self._runtime.cores.release(self)
        # A bot that is busy with a batch would not read its notices yet, so they go with the next.
        if self._notices and (turns or not self._open or self._threaded):
            turns[:0] = self._notices
            self._notices.clear()
        if turns and self.stream:
            self.stream.send(b"".join(turns))
        if self._open and self.clock.watches:
            oldest = next(iter(self._open.values()))
            self._set_alarm(self.clock.watch(oldest.free, oldest.bank))

    def _room(self) -> int:
        if not self._waiting or self._owed:
            return 0
        if self.stream is None:
            # A launched bot with no stream is most likely dying, and a crash costs only what it was sent.
            return 0 if self.parked or self.bot.supervisor else self.parallel_turns - len(self._open)
        if self._open and not self._threaded:
            return 0
        cores = self._runtime.cores
        if self.bot.supervisor and ((self._open and cores.wanted) or not cores.take(self)):
            return 0
        return self.width.turns - len(self._open)

    def _open_turns(self) -> list[bytes]:
        room = self._room()
        if room <= 0:
            return []
        if len(self._waiting) > room:
            # Oldest match first, so that a narrow bot finishes matches instead of advancing them all in step.
            self._waiting.sort(key=lambda seat: -1 if seat.spent else seat.match.serial)
        seats = self._waiting[:room]
        del self._waiting[:room]
        if not self._open:
            self._ignored = 0
            self._last_id %= _LAST_TURN_ID
        now = self._now()
        connected = self.stream is not None
        frames = []
        for turn_id, seat in enumerate(seats, self._last_id + 1):
            self._open[turn_id] = seat
            seat.sent, seat.started = seat.sent or now, None
            seat.shown |= connected
            clock = seat.encoded_clock(seat.spent) if seat.spent else seat.full_clock
            frames.append(frame_turn(turn_id, seat.turn, clock))
        self._last_id += len(seats)
        if self._round is None and self.stream and self.width.learns_from(len(self._open)):
            self._round = _Round(self._last_id, len(self._open), now + seats[0].lag, seats[0].free)
        self._start_clocks(now)
        return frames

    def _start_clocks(self, now: float) -> None:
        self._deadline = inf
        if not self._open:
            return
        for seat in islice(self._open.values(), self.parallel_turns):
            if seat.started is None:
                seat.started, seat.stalled = now - seat.spent, self.clock.uncharged()
            self._deadline = min(self._deadline, seat.deadline)
        self._set_alarm(self._deadline)

    def _set_alarm(self, when: float) -> None:
        """Most deadlines are met, so an alarm is set only if it is the earliest, and checks what is due."""
        when = self.clock.to_referee_time(when)
        if when < self._alarm:
            self._alarm = when
            self._runtime.clock.call_at(when, lambda: self._ring(when))

    def _ring(self, when: float) -> None:
        if when != self._alarm:
            return
        self._alarm = inf
        if self._open and self.stream:
            if self._now() > self._deadline:
                self.clock.credit_before_timeout()
            elif self.clock.watches:
                self.touch()
        now = self._now()
        if self.bot.supervisor and not self.stream and now < self._lost_at + _EXIT_SECONDS:
            self._set_alarm(self._lost_at + _EXIT_SECONDS)
        elif now > self._deadline:
            self._run_out(now)
        else:
            self._set_alarm(self._deadline)

    def receive(self, data: bytes) -> int:
        """Take a serialised PlayRequest, and return how much of it was waste. Raises Refusal."""
        clock = self._runtime.clock
        now, stalled, cpu = self._now(), clock.stalled(), time.thread_time()
        try:
            replies = parse_replies(data)[:]  # Iterating over a repeated field itself costs twice as much.
            answers = len(self._open.keys() & {reply.turn_id for reply in replies})
            if answers:
                now -= self.clock.credit_at_reply(answers)
                if now > self._deadline:
                    self._run_out(now)
            waste = self._take_replies(replies, answers, now)
        finally:
            if (stall := clock.stalled() - stalled) > 0:
                self.clock.charge(min(stall, time.thread_time() - cpu))
        self._ignored += waste
        return waste and waste + len(data) // limits.WASTE_BYTES

    def _take_replies(self, replies: Sequence[referee_pb2.Reply], answers: int, now: float) -> int:
        """`answers` is how many open turns they answer. The rest are ignored."""
        waste = 0 if replies else 1
        # Replies that come together were all thought out on the first one's clock: the record shares it.
        share = None
        if answers > self.parallel_turns and self._open:
            oldest = next(iter(self._open.values()))
            share = min(oldest.used(now), oldest.free) * self.parallel_turns / answers
        for reply in replies:
            turn_id = reply.turn_id
            seat = self._open.pop(turn_id, None)
            if self._owed and (seat or turn_id in self._owed):
                self._caught_up_to(turn_id)
            elif seat is None:
                if not turn_id:
                    self._start_clocks(now)
                    self.touch()
                    raise Refusal(
                        "INVALID_ARGUMENT", "a Reply has turn_id 0: copy the id of the Turn into it"
                    )
                waste += 1
            if seat is None or seat.match.over:
                continue
            if now - seat.sent > seat.free + seat.lag:
                if seat.started is None or seat.started > seat.sent + BEAT:
                    self._stop_batching("a queued turn waited longer than its free time")
                seconds = seat.used(now)
            else:
                seconds = seat.used(now) if share is None or share > seat.free else share
            seat.turn = b""
            seat.match.answer(seat, reply, seconds)
        if waste < len(replies):
            self._start_clocks(now)
            if self._round:
                self._time_round(self._round, now)
            if not self._open and not self._owed:
                self._runtime.cores.release(self)  # Or a bot that always has more to do would keep it.
            self.touch()
        return waste

    def _time_round(self, timed: _Round, now: float) -> None:
        if next(iter(self._open), inf) > timed.last_id:
            self._round = None
            if self.width.observe(timed.size, max(now - timed.began, 0.0), timed.free_time):
                self.bot.room_changed()
                if self.width.turns == self.matches_at_once and not self._was_full:
                    self._was_full = True
                    self._runtime.log.info("widened", bot=self.bot.name, width=self.width.turns)

    def _caught_up_to(self, turn_id: int) -> None:
        self._owed = {owed for owed in self._owed if owed > turn_id}
        if self._owed:
            self.bot.fell_silent(self)
        else:
            self.bot.heard_again(self)

    def _close_unanswered(self, turn_id: int) -> Seat:
        self._round = None
        self.clock.stop_watching()
        if self.stream:
            self._owed.add(turn_id)
            self.bot.fell_silent(self)
        self.touch()
        return self._open.pop(turn_id)

    def _take_back(self, *, keep_clocks: bool) -> None:
        """Make the open turns wait again, at the front."""
        now = self._now()
        for seat in self._open.values():
            if not keep_clocks:
                seat.sent = seat.spent = 0.0
            elif seat.started is not None:
                seat.spent = now - seat.started
        self._waiting[:0] = [seat for seat in self._open.values() if not seat.match.over]
        self._open.clear()
        self._deadline, self._round = inf, None
        self.clock.stop_watching()

    def _stop_batching(self, why: str) -> None:
        if not self.bot.pace.pinned:
            self._runtime.log.info("pinned", bot=self.bot.name, reason=why)
        self.width.pin()

    def _run_out(self, now: float) -> None:
        supervisor = self.bot.supervisor
        if len(self._open) > self.parallel_turns and (self.stream or supervisor):
            self._stop_batching("a clock ran out during a batch")
            if self.stream:
                self._owed.update(self._open)
                self.bot.fell_silent(self)
            self._take_back(keep_clocks=False)
            if supervisor:
                supervisor.replace()
            return
        first = not self._owed and not self.parked
        overdue = [turn_id for turn_id, seat in self._open.items() if now > seat.deadline]
        late = [self._close_unanswered(turn_id) for turn_id in overdue]
        failures = [self._lateness(seat) for seat in late]
        if self.stream is None:
            self.parked = True
            self._take_back(keep_clocks=True)
        self._start_clocks(now)
        self._charge(late, failures, now, setback=first)
        if self.stream is None:
            self.bot.stayed_away(self)

    def _lateness(self, seat: Seat) -> Failure:
        had = f"{duration(seat.free)} for the move and {duration(seat.bank)} in its bank"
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

    def crash(self, detail: str) -> bool:
        """The process is gone, and so is its stream. Say whether it had any turn open."""
        now = self._now()
        self.parked = True
        thinking = list(self._open.values())
        if len(thinking) > self.parallel_turns:
            self._stop_batching("it crashed during a batch")
            self._take_back(keep_clocks=False)
        else:
            self._open.clear()
            self._deadline = inf
            self._charge(
                thinking, [Failure(match_pb2.FAULT_KIND_CRASH, detail)] * len(thinking), now, setback=True
            )
        return bool(thinking)

    def excuse(self) -> None:
        """The process is gone through no fault of its own. Its turns wait for the next, with full clocks."""
        self.parked = True
        self._take_back(keep_clocks=False)

    @staticmethod
    def _charge(seats: list[Seat], failures: list[Failure], now: float, *, setback: bool) -> None:
        """One event is one setback, however many turns it cost. That comes last, as it may bench the bot."""
        for seat, failure in zip(seats, failures, strict=True):
            seat.turn = b""
            if not seat.match.over:
                seat.match.fault(
                    seat, failure._replace(setback=setback and seat is seats[-1]), seat.used(now)
                )
