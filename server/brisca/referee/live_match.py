"""Runs one match from its first turn to its result: applies replies, judges faults and keeps the record.

A fault is a turn with no legal move in time. A walkover is a match that a bot loses without having seen a
card.
"""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple, Protocol

from brisca.hints import TIME_IS_SHORT, with_cure
from brisca.match.outcomes import CONTESTED
from brisca.match.scoresheet import FinishedMatch, Scoresheet, walkover
from brisca.match.settings import MatchSettings, ScheduledMatch, cheapest_play
from brisca.referee import limits
from brisca.referee.runtime import Runtime
from brisca.referee.turn_clock import TurnClock
from brisca.rules import IllegalAction, Match, Round, commitment, view_of
from brisca.safe_text import cut
from brisca.v1 import match_pb2, referee_pb2
from brisca.wire.encoder import TurnEncoder
from brisca.wire.game import ACTIONS_BY_FIELDS, MalformedAction, action_from_message, rules_to_message
from brisca.wire.turns import seat_seed

_NEARLY_ALL = 0.8


class Failure(NamedTuple):
    """The reason why a seat made no legal move on its turn."""

    kind: match_pb2.FaultKind
    detail: str
    """A description of the failure, worded to follow the bot's name, as in "did not answer in time"."""
    setback: bool = False
    """Whether this failure counts toward the run of failures after which a bot is taken out of play.

    Each timeout, crash or disconnection counts once, however many turns it made the bot miss.
    """


class MatchListener(Protocol):
    """The interface through which a match reports its faults and its result to the code that started it."""

    def faulted(self, match: "LiveMatch", side: int, failure: Failure) -> None: ...

    def finished(self, match: "LiveMatch", result: FinishedMatch) -> None: ...

    def failed(self, error: Exception) -> None:
        """Handle an error that the referee's own code raised while running the match, which cannot go on."""


class SeatHolder(Protocol):
    """The interface through which a match sends one seat's turns and notifications to its bot."""

    @property
    def available(self) -> bool: ...
    def new_clock(self, settings: MatchSettings) -> TurnClock: ...
    def sit(self, seat: "Seat") -> None: ...
    def ask(self, seat: "Seat") -> None: ...
    def notify(self, notice: bytes) -> None: ...
    def leave(self, seat: "Seat") -> None: ...
    def credited(self, seat: "Seat") -> float: ...
    def output(self) -> str: ...
    def cure_for(self, error: str) -> str: ...


@dataclass(slots=True, eq=False)
class Seat:
    """One place at the table of a running match, with the connection that plays it and its clock."""

    match: "LiveMatch"
    number: int
    connection: SeatHolder
    clock: TurnClock
    notice_prefix: bytes
    """The match id and seat number, serialised as the first fields of a protobuf `Notice` message.

    Every notification to this seat, such as the end of a round, begins with these bytes.
    """
    turn: bytes = b""
    """The serialised request for a move that this seat's bot has yet to answer, or empty bytes if there is
    none.
    """
    shown: bool = False
    """Whether any turn of this match has been sent to the bot."""
    faults: int = 0


class LiveMatch:
    """A match that is being played. It asks each seat for its move in turn, and records the outcome."""

    def __init__(
        self,
        runtime: Runtime,
        settings: MatchSettings,
        scheduled: ScheduledMatch,
        connections: Sequence[SeatHolder],
        listener: MatchListener,
    ) -> None:
        """Deal the cards, give each seat to its connection in `connections`, and ask for the first move."""
        self.settings = settings
        self.scheduled = scheduled
        self.serial = next(runtime.serials)
        self.over = False
        self.seats: list[Seat] = []
        self._log = runtime.log
        self._listener = listener
        self._withdrawn: dict[int, Failure] = {}
        self._game = Match(settings.rules, scheduled.key)
        seeds = [seat_seed(scheduled.key, seat) for seat in range(len(connections))]
        self._encoder = TurnEncoder(scheduled.match_id, seeds)
        self._sheet = Scoresheet(settings, scheduled)
        for number, connection in enumerate(connections):
            prefix = referee_pb2.Notice(match_id=scheduled.match_id, seat=number).SerializeToString()
            self.seats.append(Seat(self, number, connection, connection.new_clock(settings), prefix))
            connection.sit(self.seats[-1])
        try:
            self._prompt()
        except Exception as error:
            listener.failed(error)

    def introduce(self, seat: Seat) -> None:
        """Send the bot in this seat the `MatchStarted` message, which gives the players, rules and clock.

        The message is sent again whenever the bot reconnects.
        """
        started = referee_pb2.MatchStarted(
            seats=self.scheduled.sides * (self.settings.rules.players // 2),
            rules=rules_to_message(self.settings.rules),
            clock=self.settings.clock if seat.clock.free < inf else None,
            deal_commitment=commitment(self.scheduled.key),
        )
        self._notify(seat, match_started=started)

    def answer(self, seat: Seat, reply: referee_pb2.Reply, seconds: float) -> None:
        """Apply a reply that arrived in time, or record a fault if it is an error or an illegal action."""
        if reply.error:
            # An error that takes nearly all the time holds up the tournament as a timeout does.
            slow = seconds > _NEARLY_ALL * seat.clock.allowed
            detail = f"failed: {cut(reply.error, limits.ERROR_BYTES)}"
            self.fault(seat, Failure(match_pb2.FAULT_KIND_BOT_ERROR, detail, setback=slow), seconds)
            return
        message, note = reply.action, reply.note
        try:
            action = ACTIONS_BY_FIELDS.get((message.kind, message.card)) or action_from_message(message)
            ended = self._game.apply(action)
            seat.clock.charge(seconds)
            self._sheet.move(seat.number, action, seconds, note and cut(note, limits.NOTE_BYTES))
            self._go_on(ended) if ended else self._prompt()
        except (IllegalAction, MalformedAction) as refusal:
            detail = str(refusal)
            if isinstance(refusal, MalformedAction):
                detail += f"; its legal actions were {' '.join(map(str, self._game.round.legal_actions()))}"
            self.fault(seat, Failure(match_pb2.FAULT_KIND_ILLEGAL_ACTION, detail), seconds)
        except Exception as error:
            self._listener.failed(error)

    def fault(self, seat: Seat, failure: Failure, seconds: float) -> None:
        """Record that the seat whose turn it is made no legal move in time, after using `seconds`.

        If the seat now has more such faults than the `strikes` setting allows, it forfeits the match.
        Otherwise the referee plays a card for it.
        """
        try:
            self._record(seat, failure, seconds)
            seat.clock.charge(seconds)
            seat.faults += 1
            if seat.faults > self.settings.strikes:
                self._forfeit(seat)
            else:
                action = cheapest_play(self._game.round)
                self._sheet.move(seat.number, action, seconds, substituted=True)
                self._go_on(self._game.apply(action))
            self._listener.faulted(self, seat.number % 2, failure)
        except Exception as error:
            self._listener.failed(error)

    def withdraw(self, sides: Mapping[int, Failure]) -> None:
        """Take the given sides out of the match, which then ends as soon as it is the turn of one of them.

        `sides` maps each side (0 or 1) to the reason. A side that has already been sent a turn forfeits. A
        side that has not loses by walkover, which is a loss without play.
        """
        try:
            self._withdrawn = {**sides, **self._withdrawn}
            if not self.over and self._game.round.to_move % 2 in self._withdrawn:
                self._abandon(self.seats[self._game.round.to_move])
        except Exception as error:
            self._listener.failed(error)

    def call_off(self) -> None:
        """End the match with no winner, for a reason that is neither bot's fault."""
        if not self.over:
            self._end(walkover(self.settings, self.scheduled, (False, False)))

    def _abandon(self, seat: Seat) -> None:
        side, other = seat.number % 2, 1 - seat.number % 2
        if self._has_begun(side):
            self._record(seat, self._withdrawn[side], 0.0, abandoned=True)
            self._forfeit(seat)
        else:
            available = other not in self._withdrawn and self.seats[other].connection.available
            won = available or self._has_begun(other)
            self._end(walkover(self.settings, self.scheduled, (won, False) if side else (False, won)))

    def _has_begun(self, side: int) -> bool:
        return any(seat.shown or seat.faults for seat in self.seats[side::2])

    def _forfeit(self, seat: Seat) -> None:
        self._sheet.end_round(None)
        winner = 1 - seat.number % 2
        self._end(self._sheet.finish(match_pb2.MATCH_ENDING_FORFEIT, winner, self._game.rounds_won))

    def _prompt(self) -> None:
        game = self._game
        seat = self.seats[game.round.to_move]
        if self._withdrawn and seat.number % 2 in self._withdrawn:
            self._abandon(seat)
        else:
            seat.turn = self._encoder.encode(view_of(game, seat.number))
            seat.connection.ask(seat)

    def _go_on(self, ended: Round | None) -> None:
        """Continue the match after a move. `ended` is the round that the move finished, or None."""
        game = self._game
        if ended and ended.result:
            self._sheet.end_round(ended.result)
            notice = self._encoder.round_ended(sum(game.rounds_won), ended.result, ended.tricks)
            for seat in self.seats:
                seat.connection.notify(seat.notice_prefix + notice)
        if game.winning_side is None:
            self._prompt()
        else:
            self._end(self._sheet.finish(match_pb2.MATCH_ENDING_PLAYED, game.winning_side, game.rounds_won))

    def _record(self, seat: Seat, failure: Failure, seconds: float, *, abandoned: bool = False) -> None:
        name = self.scheduled.sides[seat.number % 2]
        place: dict[str, Any] = {"round": self._game.round_number, "moves_made": self._sheet.moves_in_round}
        fault = match_pb2.Fault(
            seat=seat.number,
            kind=failure.kind,
            detail=f"{name} {failure.detail}",
            clock=seat.clock.message(),
            elapsed_ms=_milliseconds(seconds),
            credited_ms=0 if abandoned else _milliseconds(seat.connection.credited(seat)),
            unix_ms=time.time_ns() // 1_000_000,
            **place,
        )
        if abandoned:
            fault.abandoned = True
        self._notify(seat, fault=fault)
        fault.output = seat.connection.output()
        if failure.kind == match_pb2.FAULT_KIND_BOT_ERROR:
            fault.detail = with_cure(fault.detail, seat.connection.cure_for(failure.detail))
        elif failure.kind == match_pb2.FAULT_KIND_TIMEOUT and TIME_IS_SHORT in (
            last := fault.output.rpartition("\n")[2]
        ):
            fault.detail = with_cure(fault.detail, seat.connection.cure_for(last))
        self._sheet.faults.append(fault)
        # The fault's detail is not logged, because it may name cards of a deal that is still being played.
        kind = match_pb2.FaultKind.Name(failure.kind)
        self._log.info("fault", match=self.scheduled.match_id, bot=name, seat=seat.number, kind=kind, **place)

    def _end(self, finished: FinishedMatch) -> None:
        self.over = True
        reveal = finished.ending in CONTESTED and not self.scheduled.key_is_reused
        ended = referee_pb2.MatchEnded(result=finished.result, deal_key=self.scheduled.key if reveal else "")
        seats, self.seats = self.seats, []
        for seat in seats:
            self._notify(seat, match_ended=ended)
            seat.connection.leave(seat)
        self._listener.finished(self, finished)

    def _notify(self, seat: Seat, **event: Any) -> None:
        seat.connection.notify(seat.notice_prefix + referee_pb2.Notice(**event).SerializeToString())


def _milliseconds(seconds: float) -> int:
    return min(max(round(seconds * 1000), 0), 2**32 - 1)
