"""Defines the rules and time limits of a match, and the description of a match that is yet to be played."""

from dataclasses import dataclass
from functools import cached_property

from brisca.config.settings import Settings
from brisca.rules import Action, Round, Rules
from brisca.v1 import match_pb2

_DEFAULTS = Settings()


@dataclass(frozen=True)
class MatchSettings:
    """The rules, the time limits and the number of bot errors tolerated in each match of a tournament.

    Times are in seconds.
    """

    tournament: str
    rules: Rules
    move: float | None = _DEFAULTS.clock.move
    """The seconds that a bot may take on each turn before it starts to use up its reserve of time, `bank`.

    It is None if there is no time limit.
    """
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
    """A match that is yet to be played: its id, its two bots, and the key that its cards are dealt from."""

    match_id: str
    sides: tuple[str, str]
    """The names of the bots that play side 0 and side 1."""
    key: str
    deal_id: str = ""
    leg: int = 0
    key_is_reused: bool = False
    """Whether other matches get their cards from this match's `key`.

    If so, the key must not be revealed to the bots, because it would tell them the cards of those matches.
    """


def cheapest_play(position: Round) -> Action:
    """Return the action that plays the least valuable card of the seat to move.

    The referee makes this move for a bot that failed to give a legal one in time, if the match goes on.
    """
    trump = position.trump
    hand = position.hands[position.to_move]
    return Action.play(min(hand, key=lambda card: (card.points, card.suit == trump, card.strength)))
