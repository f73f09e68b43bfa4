"""Extracts what one seat may know. Everything that a bot is sent about a round comes from here."""

from typing import NamedTuple

from brisca.rules.actions import Action
from brisca.rules.cards import Card, Suit
from brisca.rules.match import Match
from brisca.rules.options import Rules
from brisca.rules.round import Round
from brisca.rules.tricks import Exchange, Trick

_new_tuple = tuple.__new__


class View(NamedTuple):
    """A position as one seat sees it: its own hand and everything public, but no hidden card."""

    rules: Rules
    seat: int
    round: int
    dealer: int
    hand: tuple[Card, ...]
    trump: Suit
    face_up: Card
    stock_size: int
    leader: int
    table: tuple[Card, ...]
    tricks: tuple[Trick, ...]
    exchanges: tuple[Exchange, ...]
    points: tuple[int, int]
    rounds_won: tuple[int, int]
    legal_actions: tuple[Action, ...]
    """The moves that this seat may make. There are none unless it is this seat's turn."""


def view_of(match: Match, seat: int) -> View:
    return view_of_round(match.round, seat, match.round_number, match.rounds_won)


def view_of_round(position: Round, seat: int, number: int, rounds_won: tuple[int, int]) -> View:
    # The referee calls this for every move, and View(...) would spend a Python call on naming the fields.
    return _new_tuple(
        View,
        (
            position.rules,
            seat,
            number,
            position.dealer,
            tuple(position.hands[seat]),
            position.trump,
            position.face_up,
            len(position.stock),
            position.leader,
            position.table,
            position.tricks,
            position.exchanges,
            position.points,
            rounds_won,
            tuple(position.legal_actions()) if seat == position.to_move else (),
        ),
    )
