"""The rules of Brisca. This package does no I/O, reads no clock and imports no other library."""

from brisca.rules.actions import BLACK_HAND, Action, ActionKind, IllegalAction
from brisca.rules.cards import DECK, Card, Suit, exchange_card_for
from brisca.rules.deal import commitment, first_dealer, shuffled_deck
from brisca.rules.match import Match
from brisca.rules.options import Rules
from brisca.rules.round import Round, RoundEnding, RoundResult
from brisca.rules.tricks import Exchange, Trick, beats, winning_index
from brisca.rules.view import View, view_of

__all__ = [
    "BLACK_HAND",
    "DECK",
    "Action",
    "ActionKind",
    "Card",
    "Exchange",
    "IllegalAction",
    "Match",
    "Round",
    "RoundEnding",
    "RoundResult",
    "Rules",
    "Suit",
    "Trick",
    "View",
    "beats",
    "commitment",
    "exchange_card_for",
    "first_dealer",
    "shuffled_deck",
    "view_of",
    "winning_index",
]
