"""What a seat can do on its turn."""

from enum import IntEnum
from typing import NamedTuple

from brisca.rules.cards import DECK, Card


class IllegalAction(ValueError):
    """An action is well formed, but the rules forbid it in this position.

    The error's text is written to follow the player's name, as in "ana" + " played 7e in trick 4, but...".
    """


class ActionKind(IntEnum):
    """The kinds of move: playing a card, exchanging for the face-up card, and showing the Black Hand."""

    PLAY = 1
    EXCHANGE = 2
    BLACK_HAND = 3


class Action(NamedTuple):
    """One move. As text, `7o` plays a card, `x7o` exchanges it and `black` shows the Black Hand.

    >>> Action.parse("x7o") == Action.exchange(Card.OROS_7)
    True
    """

    kind: ActionKind
    card: Card | None = None
    """The card that leaves the hand.

    It is None if the move shows the Black Hand, three cards that win the round at once.
    """

    @staticmethod
    def play(card: Card) -> "Action":
        return PLAYS[card]

    @staticmethod
    def exchange(card: Card) -> "Action":
        return Action(ActionKind.EXCHANGE, card)

    @staticmethod
    def parse(text: str) -> "Action":
        if text == "black":
            return BLACK_HAND
        if text.startswith("x"):
            return Action.exchange(Card.parse(text[1:]))
        return Action.play(Card.parse(text))

    def __str__(self) -> str:
        if self.kind == ActionKind.BLACK_HAND:
            return "black"
        return f"x{self.card}" if self.kind == ActionKind.EXCHANGE else str(self.card)

    def __repr__(self) -> str:
        return f"<Action {self}>"


PLAYS = {card: Action(ActionKind.PLAY, card) for card in DECK}
BLACK_HAND = Action(ActionKind.BLACK_HAND)
ACTIONS = (*PLAYS.values(), *map(Action.exchange, DECK), BLACK_HAND)
"""Every well-formed action, whether or not any position allows it."""
