"""Stores a bot's turns as NumPy arrays, so that the search for advice can test many rules quickly."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brisca.evaluation import hidden
from brisca.review.moves import JudgedMove
from brisca.review.vocabulary import CONDITIONS, KINDS, Phrase
from brisca.rules import Card, View
from brisca.rules.round import HAND_SIZE
from brisca.rules.tricks import partner_is_winning, takers

NO_CARD = -1
_STEPS = 1024
"""Chances of winning are rounded to multiples of 1 / _STEPS.

Sums of such numbers are exact in floating point, so every machine finds the same advice.
"""


class _Turn:
    """A stand-in for `brisca_bot.Turn`, with only the attributes that the code in `vocabulary.py` reads."""

    def __init__(self, view: View) -> None:
        self._view = view
        self.rules, self.seat, self.points = view.rules, view.seat, view.points
        self.hand, self.table, self.trump = view.hand, view.table, view.trump
        self.face_up, self.stock_size = view.face_up, view.stock_size
        self.takers = takers(view.hand, view.table, view.trump)
        self.partner_is_winning = partner_is_winning(view.table, view.trump)

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        return hidden.unseen(self._view)


@cache
def _evaluator(parameters: str, phrases: tuple[Phrase, ...]) -> Callable[..., bytes]:
    """Compile the Python expressions of `phrases` into one function that takes `parameters`.

    The function returns one byte for each expression: 1 if it is true and 0 if not. Using `eval` is safe
    here, because the expressions come from `vocabulary.py` and never from a user.
    """
    function: Callable[..., bytes] = eval(
        f"lambda {parameters}: bytes([{', '.join(one.code for one in phrases)}])"
    )
    return function


class TurnTable:
    """NumPy arrays that describe some of a bot's turns, with a row for each turn.

    A table holds either turns on which the bot led a trick or turns on which it followed, as `situation`
    says.

    A "choice" is a way to pick a card from the hand, such as "the lowest trump". Choice `2 * k` picks the
    lowest card that fits `kinds[k]`, and choice `2 * k + 1` picks the highest.
    """

    def __init__(self, situation: Phrase, moves: Sequence[JudgedMove]) -> None:
        self.situation, self.moves = situation, moves
        self.conditions, self.kinds = CONDITIONS[situation], KINDS[situation]
        turns = [_Turn(move.view) for move in moves]
        in_hand = np.arange(HAND_SIZE) < np.array([len(turn.hand) for turn in turns], int)[:, None]

        def by_card(values: list[Any]) -> NDArray[np.float32]:
            array = np.zeros(in_hand.shape, np.float32)
            array[in_hand] = values
            return array

        conditions, kinds = _evaluator("turn", self.conditions), _evaluator("turn, card", self.kinds)
        self.holds = np.frombuffer(b"".join(map(conditions, turns)), np.bool_).reshape(
            -1, len(self.conditions)
        )
        """`holds[t, c]` is whether condition `c`, such as "the trick has no points", is true on turn `t`."""
        self.chances = (
            np.round(by_card([one for move in moves for one in move.chances.values()]) * _STEPS) / _STEPS
        )
        """`chances[t, i]` is the chance of winning the round if the bot plays card `i` of its hand on turn
        `t`.
        """
        self.played = np.array([move.view.legal_actions.index(move.played) for move in moves], np.int8)
        """The index in the bot's hand of the card that it played, for each turn."""

        of_kind = np.zeros((*in_hand.shape, len(self.kinds)), np.bool_)
        answers = b"".join([kinds(turn, card) for turn in turns for card in turn.hand])
        of_kind[in_hand] = np.frombuffer(answers, np.bool_).reshape(-1, len(self.kinds))
        strengths = by_card([card.strength for turn in turns for card in turn.hand])[:, :, None]
        ends = [np.where(of_kind, sign * strengths, np.inf).argmin(axis=1) for sign in (1, -1)]
        picks = np.where(np.expand_dims(of_kind.any(axis=1), 2), np.stack(ends, axis=2), NO_CARD)
        self.picks = picks.reshape(len(turns), 2 * len(self.kinds)).astype(np.int8)
        """`picks[t, c]` is the index in the hand of the card that choice `c` would play on turn `t`.

        A choice is a way to pick a card, such as "the lowest trump". The value is NO_CARD if the hand has no
        such card.
        """
