"""Measures the luck of a deal or a draw, using a network that sees every hand.

The cards are treated as arriving one at a time. A card's luck is the chance of winning once it has arrived,
minus the mean of that chance over all the cards that could have arrived. Luck therefore averages to 0,
however poor the network is and whoever is playing. This method is MIVAT (White and Bowling, 2009).
`scripts/train_luck.py` makes the weights.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from brisca.evaluation.array_rules import BIT, NONE, POINTS, SWAP, Floats, Ints
from brisca.evaluation.features import Features
from brisca.evaluation.network import Network, load

_RANKS = ((np.arange(1024)[:, None] >> np.arange(10)) & 1).astype(np.float32)
_SUIT_POINTS = _RANKS @ POINTS[:10].astype(np.float32)
_SUIT_CARDS = _RANKS.sum(axis=1)
_BELOW_BEST = np.array([(1 << max(mask.bit_length() - 1, 0)) - 1 for mask in range(1024)])
_POINT_STEPS = np.arange(20, 61, 5)
_EACH_HAND = 25
SHARED = 42 + 2 * len(_POINT_STEPS)


class Positions(NamedTuple):
    """A batch of positions between two tricks, with cards numbered as in `rounds.py`.

    Seats and sides are numbered from the seat that leads the next trick.
    """

    hands: Ints
    """Each hand as a bit mask of cards, indexed by position and seat."""
    stock: Ints
    """A bit mask of the cards that lie face down in the stock, for each position."""
    face_up: Ints
    """The face-up card, or NONE once it has been drawn."""
    points: Ints
    has_won: Ints
    """Whether each seat has won a trick, indexed by position and seat."""
    exchange: Ints
    trick: Ints

    def take(self, rows: Ints) -> Self:
        return type(self)(*(field[rows] for field in self))

    def moved(self, cards: Ints, seat: int) -> Self:
        """Return a copy of the positions in which one card of each has moved between the stock and a seat's
        hand.

        `cards` has the card for each position, or NONE to move nothing. A card that is in the stock goes to
        the hand of `seat`, and a card that is in that hand goes back to the stock.
        """
        bits, hands = np.where(cards == NONE, 0, BIT[cards]), self.hands.copy()
        hands[:, seat] ^= bits
        return self._replace(hands=hands, stock=self.stock ^ bits)


@cache
def luck_network(players: int) -> Network:
    return load(Path(__file__).with_name(f"luck{players}.npz"))


def each_size(players: int) -> int:
    return _EACH_HAND * players + 22


def describe(positions: Positions) -> Features:
    """Convert positions to the input of the neural network that estimates who will win the round.

    That input has an axis for the candidate cards of a move. No move is being chosen here, so the axis has
    length 1.
    """
    count, players = positions.hands.shape
    rows, points = np.arange(count), positions.points
    margin, left = points[:, 0] - points[:, 1], 120 - points.sum(axis=1)
    shared = np.zeros((count, SHARED), np.float32)
    shared[rows, positions.trick + 20 - 40 // players] = 1
    shared[rows, 21 + positions.face_up] = 1
    shared[:, 31] = positions.exchange
    shared[:, 32 : 32 + players] = positions.has_won * positions.exchange[:, None]
    shared[:, 36], shared[:, 37] = margin / 30, left / 60 - 1
    shared[:, 38] = np.clip(margin / (left + 1), -1.5, 1.5) * 2
    shared[:, 39] = positions.trick * players / 20 - 1
    shared[:, 40:42] = points > 60
    shared[:, 42:] = np.clip((points[:, :, None] - _POINT_STEPS) / 5 + 1, 0, 1).reshape(count, -1) / 2

    each = np.zeros((count, each_size(players)), np.float32)
    suits = positions.hands[None] >> np.arange(0, 40, 10)[:, None, None] & 1023
    rivals = np.roll(suits, 1, axis=2) | np.roll(suits, -1, axis=2)
    beaten = suits & _BELOW_BEST[rivals]
    swap = np.where((positions.face_up != NONE) & (positions.exchange > 0), SWAP[positions.face_up], NONE)
    hands = each[:, : _EACH_HAND * players].reshape(count, players, _EACH_HAND)
    hands[..., :10] = _RANKS.take(suits[0], axis=0)
    hands[..., 10:20] = sum(_RANKS.take(suit, axis=0) for suit in suits[1:])
    hands[..., 20] = _SUIT_POINTS[beaten[0]] / 5
    hands[..., 21] = _SUIT_POINTS[beaten[1:]].sum(axis=0) / 5
    hands[..., 22] = (_SUIT_POINTS[suits[1:] ^ beaten[1:]] * (rivals[1:] > 0)).sum(axis=0) / 5
    hands[..., 23] = _SUIT_CARDS[beaten[1:]].sum(axis=0)
    hands[..., 24] = (suits[0] & np.where(swap == NONE, 0, BIT[swap])[:, None] > 0) * (
        1 + POINTS[positions.face_up, None] / 5
    )
    stock = each[:, _EACH_HAND * players :]
    stock[:, :10] = _RANKS.take(positions.stock & 1023, axis=0)
    stock[:, 10:20] = sum(_RANKS.take(positions.stock >> shift & 1023, axis=0) for shift in (10, 20, 30)) / 2
    cards = np.maximum(stock[:, :10].sum(axis=1) + 2 * stock[:, 10:20].sum(axis=1), 1)
    stock[:, 20], stock[:, 21] = 3 * stock[:, :10].sum(axis=1) / cards, 2 / cards
    return Features(shared, each[:, None], margin[:, None])


def chances(network: Network, positions: Positions) -> Floats:
    """Return the chance that the leader's side wins the round, for each position."""
    return network.predict(describe(positions))[0][:, 0]


def luck(network: Network, positions: Positions, drawn: Ints) -> Floats:
    """Return how much the cards just drawn added to the leader's chance of winning, for each position.

    `drawn` has a row for each position, with the cards that came from the stock to each seat in turn.
    """
    total = np.zeros(len(drawn))
    for place in reversed(range(drawn.shape[1])):
        seat, came = place % positions.hands.shape[1], drawn[:, place]
        positions = positions.moved(came, seat)
        rows, cards = np.nonzero((positions.stock[:, None] & BIT > 0) & (came != NONE)[:, None])
        if len(rows):
            values = chances(network, positions.take(rows).moved(cards, seat))
            total += np.bincount(
                rows, values * ((cards == came[rows]) - 1 / np.bincount(rows)[rows]), len(total)
            )
    return total.astype(np.float32)
