"""The settings under which a match is played, and its place in the schedule."""

from dataclasses import dataclass
from functools import cached_property

from brisca.config.settings import Settings
from brisca.rules import Action, Round, Rules
from brisca.v1 import match_pb2

_DEFAULTS = Settings()


@dataclass(frozen=True)
class MatchSettings:
    """What all the matches of a tournament share. Times are in seconds."""

    tournament: str
    rules: Rules
    move: float | None = _DEFAULTS.clock.move
    """The free time for each turn, or None if there is no clock."""
    bank: float = _DEFAULTS.clock.bank
    lag: float = _DEFAULTS.clock.lag
    join: float = _DEFAULTS.clock.join
    strikes: int = _DEFAULTS.faults.strikes

    @classmethod
    def of(cls, settings: Settings) -> "MatchSettings":
        clock = settings.clock.model_dump(exclude={"startup"})
        return cls(settings.name, settings.rules.to_rules(), strikes=settings.faults.strikes, **clock)

    @cached_property
    def clock(self) -> match_pb2.Clock | None:
        if self.move is None:
            return None
        return match_pb2.Clock(move_ms=round(self.move * 1000), bank_ms=round(self.bank * 1000))


@dataclass(frozen=True, slots=True)
class ScheduledMatch:
    """One match of a schedule."""

    match_id: str
    sides: tuple[str, str]
    """The bots' names, by side."""
    key: str
    deal_id: str = ""
    leg: int = 0
    key_is_reused: bool = False
    """Whether other matches are dealt from the same key, in which case the seats must not be told it."""


def cheapest_play(position: Round) -> Action:
    """The move that the referee makes for a seat whose fault is forgiven: its least valuable card."""
    trump = position.trump
    hand = position.hands[position.to_move]
    return Action.play(min(hand, key=lambda card: (card.points, card.suit == trump, card.strength)))
