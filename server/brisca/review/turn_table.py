"""A bot's judged turns as arrays: which conditions hold on each, and which card each choice would play."""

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
"""Chances are rounded to this many steps, so that their sums are exact and every machine finds the same."""


class _Turn:
    """A view with those attributes of the kit's `Turn` that the vocabulary uses."""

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
    """A function that evaluates all these phrases at once. Their code is the vocabulary's, never a user's."""
    function: Callable[..., bytes] = eval(
        f"lambda {parameters}: bytes([{', '.join(one.code for one in phrases)}])"
    )
    return function


class TurnTable:
    """The turns on which the bot could only play a card, and either led or followed. Each is a row.

    A choice is a kind of card and one end of it. Choice `2 * k` is the lowest card of kind `k`, and the next
    choice is the highest.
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
        """Whether each condition holds, by turn and condition."""
        self.chances = (
            np.round(by_card([one for move in moves for one in move.chances.values()]) * _STEPS) / _STEPS
        )
        """The chance of winning the round, by turn and place in the hand."""
        self.played = np.array([move.view.legal_actions.index(move.played) for move in moves], np.int8)
        """The place in the hand of the card that the bot played."""

        of_kind = np.zeros((*in_hand.shape, len(self.kinds)), np.bool_)
        answers = b"".join([kinds(turn, card) for turn in turns for card in turn.hand])
        of_kind[in_hand] = np.frombuffer(answers, np.bool_).reshape(-1, len(self.kinds))
        strengths = by_card([card.strength for turn in turns for card in turn.hand])[:, :, None]
        ends = [np.where(of_kind, sign * strengths, np.inf).argmin(axis=1) for sign in (1, -1)]
        picks = np.where(np.expand_dims(of_kind.any(axis=1), 2), np.stack(ends, axis=2), NO_CARD)
        self.picks = picks.reshape(len(turns), 2 * len(self.kinds)).astype(np.int8)
        """The place in the hand of the card that a choice plays, or NO_CARD, by turn and choice."""
