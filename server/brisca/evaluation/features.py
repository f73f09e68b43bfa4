"""Converts positions into the input of the neural network that rates moves.

The input has only what the seat to move can see, even in a simulated round in which every hand is known.
"""

from typing import NamedTuple

import numpy as np

from brisca.evaluation.array_rules import BEATS, BIT, POINTS, SUIT, SWAP, Floats, Ints
from brisca.evaluation.rounds import HABITS, KIND, KINDS, Rounds

_BITS = ((np.arange(1024)[:, None] >> np.arange(10)) & 1).astype(np.float32)
"""A table that turns the ten-bit mask of one suit's cards into ten numbers, each 0 or 1."""
_POINTS = POINTS[:10].astype(np.float32)
_CLASS = np.where(SUIT == 0, 0, 10) + np.arange(40) % 10
"""Each card's class: 0 to 9 for trumps, and 10 to 19 for the other three suits, which are treated alike."""
_CARD = 20 + 4 * KINDS
_FLAGS = 20

SHARED = 86 + 2 * HABITS
EACH = 2 * _CARD + _FLAGS


def _describe_cards() -> Floats:
    """Build a lookup table of neural network inputs that describe a card and compare it with the unseen cards
    of its suit.

    The first index is the card's strength (0 to 9), plus 10 if it is not a trump. The second is a bit mask of
    the cards of its suit that the player has not seen.
    """
    table = np.zeros((20, 1024, _CARD), np.float32)
    for card in range(20):
        strength = card % 10
        above, below = _BITS[:, strength + 1 :], _BITS[:, :strength]
        start = 20 + 4 * KIND[card]
        table[card, :, card] = 1
        table[card, :, start] = above.sum(axis=1) / 3
        table[card, :, start + 1] = (above * _POINTS[strength + 1 :]).sum(axis=1) / 15
        table[card, :, start + 2] = (below * _POINTS[:strength]).sum(axis=1) / 10
        table[card, :, start + 3] = ~above.any(axis=1)
    return table.reshape(-1, _CARD)


_DESCRIPTIONS = _describe_cards()


class Features(NamedTuple):
    """The input of the neural network that rates moves, for many rounds at once."""

    shared: Floats
    """The network inputs that do not depend on which card the player chooses, with a row for each round."""
    each: Floats
    """The features of the position after each card in hand is played, indexed by round and card."""
    margin: Ints
    """The lead in points of the side to move after each card in hand is played, indexed by round and card."""


def describe(rounds: Rounds) -> Features:
    hand, face_up = rounds.hand(), rounds.stock[:, -1]
    out = ~(rounds.played | BIT[hand].sum(axis=1))
    if rounds.trick < rounds.draws:
        out &= ~BIT[face_up]
    return Features(_shared(rounds, out), *_each(rounds, hand, out))


def describe_with_signs(rounds: Rounds) -> Features:
    """Return the input of the neural network that the built-in bot `house:master` uses.

    With four players, the input also records which kinds of play each other seat has made, as clues to its
    cards.
    """
    features = describe(rounds)
    if rounds.players == 2:
        return features
    others = (rounds.to_move[:, None] + np.arange(1, 4)) % 4
    signs = rounds.signs[np.arange(len(others))[:, None], others].reshape(len(others), -1)
    return features._replace(shared=np.hstack([features.shared, signs]))


def _shared(rounds: Rounds, out: Ints) -> Floats:
    rows, seat, players = np.arange(len(out)), rounds.to_move, rounds.players
    other_side = 1 - seat % 2
    trumps = _BITS.take(out & 1023, axis=0)
    plain = sum(_BITS.take(out >> shift & 1023, axis=0) for shift in (10, 20, 30))
    shown = [rounds.shown[rows, (seat + step) % players] & out for step in range(1, players)]
    unseen = max(1, 40 - rounds.trick * players - rounds.on_table - rounds.hand_size)

    shared = np.zeros((len(out), SHARED), np.float32)
    shared[:, :10] = trumps
    shared[:, 10:20] = plain / 2
    shared[:, 20:30] = _BITS.take(shown[0] | shown[-1], axis=0)
    if players == 4:
        shared[:, 30:40] = _BITS.take(shown[1], axis=0)
    if rounds.trick < rounds.draws:
        shared[rows, 40 + rounds.stock[:, -1]] = 1
        shared[:, 50] = rounds.exchange
        shared[:, 51] = rounds.exchange & (out >> SWAP[rounds.stock[:, -1]] & 1 > 0)
    shared[:, 52] = rounds.trick * players / 20 - 1
    shared[:, 53] = trumps.sum(axis=1) * 3 / unseen
    shared[:, 54] = trumps @ _POINTS / unseen
    shared[:, 55] = plain @ _POINTS / (3 * unseen)
    shared[:, 56] = out & 1023 == 0
    shared[:, 57 + rounds.on_table] = 1
    shared[:, 61] = rounds.has_won[rows, seat] & rounds.exchange
    shared[:, 62 + rounds.trick + 20 - 40 // players] = 1
    shared[:, 82 + min(3, max(0, rounds.draws - rounds.trick))] = 1
    shared[:, 86 : 86 + HABITS] = rounds.habits[rows, other_side] / 2
    shared[:, 86 + HABITS :] = rounds.recent[rows, other_side]
    return shared


def _each(rounds: Rounds, hand: Ints, out: Ints) -> tuple[Floats, Ints]:
    rows, seat = np.arange(len(out)), rounds.to_move
    side = seat % 2
    takes = BEATS[hand, rounds.best[:, None]] | (rounds.on_table == 0)
    best = np.where(takes, hand, rounds.best[:, None])
    ahead = np.where(takes, 0, ((rounds.best_seat - seat) % rounds.players)[:, None])
    ours_so_far = ahead % 2 == 0
    stake = rounds.stake[:, None] + POINTS[hand]
    ours, theirs = rounds.points[rows, side, None], rounds.points[rows, 1 - side, None]
    passed = rounds.passed[rows, 1 - side]

    each = np.zeros((*hand.shape, EACH), np.float32)
    flags = np.zeros((_FLAGS, *hand.shape), np.float32)
    cards = _card(hand, out)
    each[:, :, :_CARD] = cards.sum(axis=1, keepdims=True) - cards
    if rounds.on_table == rounds.players - 1:
        ours, theirs = ours + stake * ours_so_far, theirs + stake * ~ours_so_far
        flags[0], flags[1], flags[2] = ahead == 0, ahead == 1, ahead == 2
    else:
        each[:, :, _CARD : 2 * _CARD] = _card(best, out)
        flags[3] = ours_so_far
        flags[4], flags[5] = stake * ours_so_far / 10, stake * ~ours_so_far / 10
        flags[6], flags[7] = ours + stake > 60, theirs + stake > 60
        flags[8] = passed[rows[:, None], SUIT[best]]
    margin = np.broadcast_to(ours - theirs, hand.shape)
    left = 120 - ours - theirs
    flags[9] = margin / 30
    flags[10] = np.clip(margin / (left + 1), -1.5, 1.5) * 2
    flags[11] = left / 60 - 1
    flags[12], flags[13] = ours > 60, theirs > 60
    flags[14], flags[15] = np.clip(ours - 45, 0, 16) / 8, np.clip(theirs - 45, 0, 16) / 8
    if rounds.trick < rounds.draws:
        swaps = (hand == SWAP[rounds.stock[:, -1:]]) & rounds.exchange[:, None]
        flags[16] = swaps.any(axis=1, keepdims=True) & ~swaps
    suits = SUIT[hand]
    alike = ((suits[:, :, None] == suits[:, None, :]).sum(axis=2) - 1) * (suits > 0)
    flags[17] = alike
    flags[18] = alike.sum(axis=1, keepdims=True) / 2 - alike
    safe = passed[rows[:, None], suits] * (suits > 0)
    flags[19] = safe.sum(axis=1, keepdims=True) - safe
    each[:, :, 2 * _CARD :] = flags.transpose(1, 2, 0)
    return each, margin


def _card(cards: Ints, out: Ints) -> Floats:
    return _DESCRIPTIONS.take(_CLASS[cards] * 1024 + (out[:, None] >> 10 * SUIT[cards] & 1023), axis=0)
