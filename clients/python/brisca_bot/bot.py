"""Supports a bot that is a class, and so can remember things through a match."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from brisca.rules import Action, Card, RoundResult, Rules, Trick
from brisca.v1.referee_pb2 import Notice, PlayResponse
from brisca.wire.game import round_result_from_message, rules_from_message, trick_from_message
from brisca_bot.log import failure
from brisca_bot.turn import Turn


class Bot(ABC):
    """The base class of a bot that keeps state.

    Give a subclass to `run`, which makes one instance, with no arguments, for each seat of each match.
    """

    @abstractmethod
    def choose(self, turn: Turn) -> Action | Card:
        """Return one of `turn.legal_actions`, or a card to play."""

    def match_started(self, seat: int, names: tuple[str, ...], rules: Rules) -> None:  # noqa: B027
        """This is called once, before the first turn. `names` has the name of the bot in each seat."""

    def round_ended(self, result: RoundResult, tricks: tuple[Trick, ...]) -> None:  # noqa: B027
        """This is called after each finished round. `tricks` includes the last trick, which no turn shows."""

    def match_ended(self, winning_side: int | None) -> None:  # noqa: B027
        """This is the last call of a match. `winning_side` is None if the match is void."""


class HookFailed(Exception):
    """A method such as `match_started` raised an error, so the instance's state cannot be trusted.

    The error's traceback has already been logged.
    """


@dataclass(slots=True)
class _Seat:
    """The instance that plays one seat of one match, or the error that made it unusable."""

    commitment: str
    bot: Bot | None = None
    error: str = ""
    announced: bool = True
    """Whether the referee has sent the message that starts this match since the bot last connected to it."""


class Seats:
    """Keeps an instance of the author's Bot class for each seat of each match that is being played.

    When the referee reports that a match has started, or that a round or a match has ended, this calls the
    matching method of the instance.
    """

    def __init__(self, kind: type[Bot]) -> None:
        self._kind = kind
        self._seats: dict[tuple[str, int], _Seat] = {}
        self._played = False

    def choose(self, turn: Turn) -> Action | Card:
        key = turn.match_id, turn.seat
        self._played = True
        seat = self._seats.get(key)
        if seat is None:
            seat = self._seats[key] = _Seat("")
        if seat.error:
            error, seat.error = seat.error, ""
            raise HookFailed(error)
        if seat.bot is None:
            seat.bot = self._kind()
        return seat.bot.choose(turn)

    def hear(self, response: PlayResponse) -> None:
        if response.HasField("welcome"):
            self._begin_stream()
        for notice in response.notices[:]:
            key = notice.match_id, notice.seat
            try:
                self._hear(key, notice)
            except Exception as error:
                text = failure(error, f"match {notice.match_id}")
                if key in self._seats:
                    self._seats[key].error = text

    def _begin_stream(self) -> None:
        if self._played:
            # If the last stream worked and never announced a match, then that match ended while the bot was
            # away, and the notice of its end was lost.
            self._seats = {key: seat for key, seat in self._seats.items() if seat.announced}
        self._played = False
        for seat in self._seats.values():
            seat.announced = False

    def _hear(self, key: tuple[str, int], notice: Notice) -> None:
        event = notice.WhichOneof("event")
        seat = self._seats.get(key)
        if event == "match_started":
            started = notice.match_started
            # A resumed referee deals an interrupted match again under its old id. The new cards make it a new
            # match, so it gets a new instance.
            if seat and seat.commitment == started.deal_commitment:
                seat.announced = True
            else:
                seat = self._seats[key] = _Seat(started.deal_commitment)
                seat.bot = self._kind()
                seat.bot.match_started(notice.seat, tuple(started.seats), rules_from_message(started.rules))
        elif event == "round_ended" and seat and seat.bot:
            tricks = tuple(map(trick_from_message, notice.round_ended.tricks[:]))
            seat.bot.round_ended(round_result_from_message(notice.round_ended.result), tricks)
        elif event == "match_ended" and seat:
            del self._seats[key]
            result = notice.match_ended.result
            if seat.bot:
                seat.bot.match_ended(result.winning_side if result.HasField("winning_side") else None)
