"""The Spanish deck of 40."""

from collections.abc import Iterable
from enum import IntEnum

_WEAKEST_FIRST = (2, 4, 5, 6, 7, 10, 11, 12, 3, 1)
_POINTS = {1: 11, 3: 10, 12: 4, 11: 3, 10: 2}


class Suit(IntEnum):
    """The four suits of the Spanish deck: coins, cups, swords and clubs."""

    OROS = 1
    COPAS = 2
    ESPADAS = 3
    BASTOS = 4

    def __str__(self) -> str:
        return self.name.lower()


class Card(IntEnum):
    """A card, whose value is its code: 100 * suit + number.

    >>> card = Card.parse("3o")
    >>> int(card), card.suit, card.number, card.points, card.strength
    (103, <Suit.OROS: 1>, 3, 10, 8)
    """

    suit: Suit
    number: int
    points: int
    strength: int
    """The card's rank within its suit, from 0 for the 2 (the weakest) to 9 for the 1 (the strongest)."""

    OROS_1 = 101
    OROS_2 = 102
    OROS_3 = 103
    OROS_4 = 104
    OROS_5 = 105
    OROS_6 = 106
    OROS_7 = 107
    OROS_10 = 110
    OROS_11 = 111
    OROS_12 = 112
    COPAS_1 = 201
    COPAS_2 = 202
    COPAS_3 = 203
    COPAS_4 = 204
    COPAS_5 = 205
    COPAS_6 = 206
    COPAS_7 = 207
    COPAS_10 = 210
    COPAS_11 = 211
    COPAS_12 = 212
    ESPADAS_1 = 301
    ESPADAS_2 = 302
    ESPADAS_3 = 303
    ESPADAS_4 = 304
    ESPADAS_5 = 305
    ESPADAS_6 = 306
    ESPADAS_7 = 307
    ESPADAS_10 = 310
    ESPADAS_11 = 311
    ESPADAS_12 = 312
    BASTOS_1 = 401
    BASTOS_2 = 402
    BASTOS_3 = 403
    BASTOS_4 = 404
    BASTOS_5 = 405
    BASTOS_6 = 406
    BASTOS_7 = 407
    BASTOS_10 = 410
    BASTOS_11 = 411
    BASTOS_12 = 412

    def __init__(self, code: int) -> None:
        self.suit = Suit(code // 100)
        self.number = code % 100
        self.points = _POINTS.get(self.number, 0)
        self.strength = _WEAKEST_FIRST.index(self.number)

    @classmethod
    def of(cls, suit: Suit, number: int) -> "Card":
        return cls(100 * suit + number)

    @classmethod
    def parse(cls, text: str) -> "Card":
        try:
            return _BY_TEXT[text.strip().lower()]
        except KeyError:
            raise ValueError(
                f"{text!r} is not a card: write 1 to 7 or 10 to 12, then o, c, e or b, as in 12b"
            ) from None

    def __str__(self) -> str:
        return f"{self.number}{self.suit.name[0].lower()}"

    __repr__ = __str__

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


DECK: tuple[Card, ...] = tuple(Card)
_BY_TEXT = {str(card): card for card in DECK}


def exchange_card_for(face_up: Card) -> Card | None:
    """The trump that may be exchanged for this face-up card, or None if the face-up card is a 2."""
    if face_up.number == 2:
        return None
    return Card.of(face_up.suit, 7 if face_up.points else 2)


def spell(cards: Iterable[Card]) -> str:
    return " ".join(map(str, cards))
