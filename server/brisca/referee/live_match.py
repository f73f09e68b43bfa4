"""One match, from its first turn to its result."""

import time
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from brisca.match.scoresheet import FinishedMatch, Scoresheet, walkover
from brisca.match.settings import MatchSettings, ScheduledMatch, cheapest_play
from brisca.referee import limits
from brisca.referee.runtime import Runtime
from brisca.referee.seat import Seat
from brisca.rules import Action, IllegalAction, Match, Round, commitment, view_of
from brisca.v1 import match_pb2, referee_pb2
from brisca.wire.encoder import TurnEncoder
from brisca.wire.game import ACTIONS_BY_FIELDS, MalformedAction, action_from_message, rules_to_message
from brisca.wire.turns import seat_seed

if TYPE_CHECKING:
    from brisca.referee.connection import Connection

_NEARLY_ALL = 0.8


class Failure(NamedTuple):
    """Why a seat made no move."""

    kind: match_pb2.FaultKind
    detail: str
    """Reads on from the bot's name."""
    setback: bool = False
    """Whether it is the first fault of a timeout, a crash or an outage, and so counts toward the bench."""


class MatchListener(Protocol):
    def faulted(self, match: "LiveMatch", side: int, failure: Failure) -> None: ...

    def finished(self, match: "LiveMatch", result: FinishedMatch) -> None: ...

    def failed(self, error: Exception) -> None:
        """The referee itself raised this while running the match, which cannot go on."""


class LiveMatch:
    __slots__ = (
        "_encoder",
        "_game",
        "_listener",
        "_runtime",
        "_sheet",
        "_withdrawn",
        "over",
        "scheduled",
        "seats",
        "serial",
        "settings",
    )

    def __init__(
        self,
        runtime: Runtime,
        settings: MatchSettings,
        scheduled: ScheduledMatch,
        connections: Sequence["Connection"],
        listener: MatchListener,
    ) -> None:
        """Seat `connections` in order, and deal."""
        self.settings = settings
        self.scheduled = scheduled
        self.serial = next(runtime.serials)
        self.over = False
        self._runtime = runtime
        self._listener = listener
        self._withdrawn: dict[int, Failure] = {}
        self._game = Match(settings.rules, scheduled.key)
        seeds = [seat_seed(scheduled.key, seat) for seat in range(len(connections))]
        self._encoder = TurnEncoder(scheduled.match_id, seeds)
        self._sheet = Scoresheet(settings, scheduled)
        self.seats = [Seat(self, number, connection) for number, connection in enumerate(connections)]
        for seat in self.seats:
            seat.connection.sit(seat)
        try:
            self._prompt()
        except Exception as error:
            listener.failed(error)

    def introduce(self, seat: Seat) -> None:
        started = referee_pb2.MatchStarted(
            seats=self.scheduled.sides * (len(self.seats) // 2),
            rules=rules_to_message(self.settings.rules),
            clock=self.settings.clock if seat.full_clock else None,
            deal_commitment=commitment(self.scheduled.key),
        )
        self._notify(seat, match_started=started)

    def answer(self, seat: Seat, reply: referee_pb2.Reply, seconds: float) -> None:
        """Take a reply that came in time."""
        try:
            self._answer(seat, reply, seconds)
        except Exception as error:
            self._listener.failed(error)

    def _answer(self, seat: Seat, reply: referee_pb2.Reply, seconds: float) -> None:
        if reply.error:
            # The stdio bridge reports a silent program this way, just before the clock would.
            slow = seconds > _NEARLY_ALL * (seat.free + seat.bank)
            detail = f"failed: {limits.cut(reply.error, limits.ERROR_BYTES)}"
            return self.fault(seat, Failure(match_pb2.FAULT_KIND_BOT_ERROR, detail, setback=slow), seconds)
        message = reply.action
        try:
            action = ACTIONS_BY_FIELDS.get((message.kind, message.card)) or action_from_message(message)
            ended = self._game.apply(action)
        except (IllegalAction, MalformedAction) as refusal:
            detail = str(refusal)
            if isinstance(refusal, MalformedAction):
                detail += f"; its legal actions were {' '.join(map(str, self._game.round.legal_actions()))}"
            return self.fault(seat, Failure(match_pb2.FAULT_KIND_ILLEGAL_ACTION, detail), seconds)
        if seconds > seat.free:
            seat.charge(seconds)
        note = reply.note
        self._sheet.move(seat.number, action, seconds, note and limits.cut(note, limits.NOTE_BYTES))
        return self._go_on(ended) if ended else self._prompt()

    def fault(self, seat: Seat, failure: Failure, seconds: float) -> None:
        """Forfeit the match, or forgive the seat to move and play for it."""
        try:
            self._record(seat, failure, seconds)
            seat.charge(seconds)
            seat.faults += 1
            if seat.faults > self.settings.strikes:
                self._forfeit(seat)
            else:
                action: Action = cheapest_play(self._game.round)
                self._sheet.move(seat.number, action, seconds, substituted=True)
                self._go_on(self._game.apply(action))
            self._listener.faulted(self, seat.number % 2, failure)
        except Exception as error:
            self._listener.failed(error)

    def withdraw(self, sides: Mapping[int, Failure]) -> None:
        """These sides play no further. The match ends at the next turn of one of them, which may be now.

        A side that has been sent a turn forfeits, whatever strikes it has left. Any other gives a walkover.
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
        side = seat.number % 2
        if self._has_begun(side):
            self._record(seat, self._withdrawn[side], 0.0, abandoned=True)
            self._forfeit(seat)
            return
        opponent = self.seats[1 - side].connection.bot
        available = 1 - side not in self._withdrawn and (opponent.present or opponent.supervisor is not None)
        won = available or self._has_begun(1 - side)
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
            return
        seat.turn = self._encoder.encode(view_of(game, seat.number))
        seat.sent = seat.spent = 0.0
        seat.connection.ask(seat)

    def _go_on(self, ended: Round | None) -> None:
        game = self._game
        if ended and ended.result:
            self._sheet.end_round(ended.result)
            notice = self._encoder.round_ended(sum(game.rounds_won), ended.result, ended.tricks)
            for seat in self.seats:
                seat.connection.notify(seat.addressed + notice)
        if game.winning_side is None:
            self._prompt()
        else:
            self._end(self._sheet.finish(match_pb2.MATCH_ENDING_PLAYED, game.winning_side, game.rounds_won))

    def _record(self, seat: Seat, failure: Failure, seconds: float, *, abandoned: bool = False) -> None:
        bot = seat.connection.bot
        credited = (
            0 if abandoned or seat.started is None else seat.connection.clock.uncharged() - seat.stalled
        )
        fault = match_pb2.Fault(
            seat=seat.number,
            kind=failure.kind,
            detail=f"{bot.name} {failure.detail}",
            round=self._game.round_number,
            moves_made=self._sheet.moves_in_round,
            clock=seat.clock(),
            elapsed_ms=_milliseconds(seconds),
            credited_ms=_milliseconds(credited),
            unix_ms=time.time_ns() // 1_000_000,
        )
        if abandoned:
            fault.abandoned = True
        self._notify(seat, fault=fault)
        fault.output = bot.supervisor.output() if bot.supervisor else ""
        self._sheet.faults.append(fault)
        # The detail may name cards of a deal that is still being played, so the log does without it.
        self._runtime.log.info(
            "fault",
            match=self.scheduled.match_id,
            bot=bot.name,
            seat=seat.number,
            kind=match_pb2.FaultKind.Name(failure.kind),
            round=fault.round,
            moves_made=fault.moves_made,
        )

    def _end(self, finished: FinishedMatch) -> None:
        self.over = True
        dealt = finished.ending in (match_pb2.MATCH_ENDING_PLAYED, match_pb2.MATCH_ENDING_FORFEIT)
        ended = referee_pb2.MatchEnded(
            result=finished.result,
            deal_key=self.scheduled.key if dealt and not self.scheduled.key_is_reused else "",
        )
        seats, self.seats = self.seats, []
        for seat in seats:
            self._notify(seat, match_ended=ended)
            seat.connection.leave(seat)
        self._listener.finished(self, finished)

    def _notify(self, seat: Seat, **event: Any) -> None:
        seat.connection.notify(seat.addressed + referee_pb2.Notice(**event).SerializeToString())


def _milliseconds(seconds: float) -> int:
    return min(max(round(seconds * 1000), 0), 2**32 - 1)
