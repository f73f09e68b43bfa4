"""States the rules of Brisca as NumPy tables and functions, for code that plays many rounds at once.

A card is numbered `10 * suit + strength` here, with the suits rotated so that trump is suit 0. A set of cards
is a bit mask. The tables are computed from `brisca.rules`.

Two classes play by these rules, and each stores its rounds in the way that is fastest for its use. `Rounds`
keeps all its rounds at the same move, for the house bots' search. The `Simulator` of the Python library for
bots lets each round be at a different move.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from brisca.rules import DECK, Card, Suit, beats, exchange_card_for
from brisca.rules.round import BLACK_HANDS

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]


def index(card: Card, trump: Suit) -> int:
    """Return the card's number in the arrays of a round that has this trump."""
    return (card.suit - trump) % 4 * 10 + card.strength


_CARDS = sorted(DECK, key=lambda card: index(card, Suit.OROS))
NONE = -1
"""The value that stands for no card."""
POINTS = np.array([card.points for card in _CARDS])
BEATS = np.array([[beats(card, best, Suit.OROS) for best in _CARDS] for card in _CARDS])
"""Whether a card takes the trick, indexed by that card and then by the card that was winning the trick."""
SUIT = np.arange(40) // 10
BIT = 1 << np.arange(40, dtype=np.int64)
SWAP = np.array([swap.strength if (swap := exchange_card_for(card)) else NONE for card in _CARDS[:10]])
"""The trump that can be exchanged for each face-up card, or NONE if that card allows no exchange."""
BLACK_HAND_CARDS = sum(1 << index(card, Suit.OROS) for card in BLACK_HANDS[Suit.OROS])
"""The set of three high trumps that wins a round at once, under the optional Black Hand rule."""
LAST_TRICK = 0.5
"""The bonus in points for the last trick. It is small enough to decide only a round that ends 60 to 60."""


def card_to_exchange(
    face_up: NDArray[np.integer[Any]], has_won: NDArray[np.bool_], stock_remains: NDArray[np.bool_] | bool
) -> Ints:
    """Return the trump that a seat may give for the face-up card in each round, or NONE if it may give none.

    `has_won` says whether that seat has won a trick. The caller checks whether the seat holds the trump.
    """
    return np.where(has_won & stock_remains, SWAP.take(face_up), NONE)


def drawing_seat(winner: Ints, place: int, players: int) -> Ints:
    """Return the seat that draws card number `place` after a trick, counting from 0, in each round.

    The trick's winner draws first, and the others follow in the order of play.
    """
    return (winner + place) & (players - 1)  # There are 2 or 4 players, and this is faster than `%`.


def final_margin(points: Ints, last_winner: Ints) -> Floats:
    """Return side 0's lead in each finished round, which is above 0 if side 0 has won and below 0 if not.

    `points` is indexed by round and side. `last_winner` is the seat that won each round's last trick.
    """
    bonus = np.where(last_winner % 2, -LAST_TRICK, LAST_TRICK)
    margin: Floats = (points[:, 0] - points[:, 1] + bonus).astype(np.float32)
    return margin
