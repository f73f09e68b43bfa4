"""The tricks and exchanges that everyone at the table sees, and the rule for who takes a trick."""

from collections.abc import Sequence
from typing import NamedTuple

from brisca.rules.cards import Card, Suit


class Trick(NamedTuple):
    """A finished trick. `cards[i]` came from seat `(leader + i) % players`."""

    leader: int
    cards: tuple[Card, ...]
    winning_seat: int

    @property
    def points(self) -> int:
        return sum(card.points for card in self.cards)


class Exchange(NamedTuple):
    """An exchange that was made: a seat gave a low trump and took the face-up card."""

    seat: int
    tricks_played: int
    given: Card
    taken: Card


def beats(card: Card, best: Card, trump: Suit) -> bool:
    """Whether `card` takes the trick from `best`, the card that is winning it so far."""
    return card.strength > best.strength if card.suit == best.suit else card.suit == trump


def winning_index(cards: Sequence[Card], trump: Suit) -> int:
    """The index of the card that is winning a trick, given its cards in the order in which they were played.

    >>> winning_index([Card.COPAS_3, Card.ESPADAS_1, Card.OROS_2], Suit.OROS)
    2
    """
    best = 0
    for index in range(1, len(cards)):
        if beats(cards[index], cards[best], trump):
            best = index
    return best


def takers(hand: Sequence[Card], table: Sequence[Card], trump: Suit) -> tuple[Card, ...]:
    """The cards of `hand` that beat every card on the table. There are none if the table is empty.

    >>> takers([Card.OROS_2, Card.COPAS_1, Card.COPAS_4], [Card.COPAS_3], Suit.OROS)
    (2o, 1c)
    """
    if not table:
        return ()
    best = table[winning_index(table, trump)]
    return tuple([card for card in hand if beats(card, best, trump)])


def partner_is_winning(table: Sequence[Card], trump: Suit) -> bool:
    """Whether the partner of the seat to move played the card that is winning the trick."""
    return len(table) - winning_index(table, trump) == 2
