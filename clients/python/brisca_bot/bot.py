"""A bot with memory."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from brisca.rules import Action, Card, RoundResult, Rules, Trick
from brisca.v1.referee_pb2 import Notice, PlayResponse
from brisca.wire.game import round_result_from_message, rules_from_message, trick_from_message
from brisca_bot.log import failure
from brisca_bot.turn import Turn


class Bot(ABC):
    """Give a subclass to `run`, which makes one instance, with no arguments, for each seat of each match."""

    @abstractmethod
    def choose(self, turn: Turn) -> Action | Card:
        """One of `turn.legal_actions`, or a card to play."""

    def match_started(self, seat: int, names: tuple[str, ...], rules: Rules) -> None:  # noqa: B027
        """Called once, before the first turn. `names` are the bots, by seat."""

    def round_ended(self, result: RoundResult, tricks: tuple[Trick, ...]) -> None:  # noqa: B027
        """Called after each round that is played out, with the last trick, which no turn shows."""

    def match_ended(self, winning_side: int | None) -> None:  # noqa: B027
        """The last call. A void match has no winning side."""


class HookFailed(Exception):
    """The instance's memory cannot be trusted. The traceback has been logged already."""


@dataclass(slots=True)
class _Seat:
    commitment: str
    bot: Bot | None = None
    error: str = ""
    announced: bool = True
    """Whether the present stream has named it."""


class Seats:
    """The instances of one Bot class."""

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
            # What a working stream never named had ended while the bot was away, and its notice was lost.
            self._seats = {key: seat for key, seat in self._seats.items() if seat.announced}
        self._played = False
        for seat in self._seats.values():
            seat.announced = False

    def _hear(self, key: tuple[str, int], notice: Notice) -> None:
        event = notice.WhichOneof("event")
        seat = self._seats.get(key)
        if event == "match_started":
            started = notice.match_started
            # A resumed referee deals an interrupted match anew under its old id, and that is another match.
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
