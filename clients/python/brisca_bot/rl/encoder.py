"""One encoding for the training environment and for live play.

A card's index is `10 * suit + strength`, where trump is suit 0 and the other suits follow it in their usual
order, so that what a policy learns with one trump holds for all four.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from brisca.evaluation.array_rules import index as card_index
from brisca.rules import DECK, Action, ActionKind, IllegalAction, Suit, View
from brisca_bot import search
from brisca_bot.rl import layout
from brisca_bot.rl.layout import ACTIONS, FEATURES

if TYPE_CHECKING:
    from brisca_bot import Turn

_INDEX = {trump: {card: card_index(card, trump) for card in DECK} for trump in Suit}
CARDS = tuple(sorted(DECK, key=_INDEX[Suit.OROS].__getitem__))
"""The card at each index, when oros is trump."""


def encode(position: Turn | View) -> NDArray[np.float32]:
    """Encode a position as `FEATURES` numbers from 0 to 1. docs/search-and-learning.md gives the layout.

    >>> from brisca_bot.testing import make_turn
    >>> encode(make_turn(hand="1o 5c 12b", face_up="4c"))[:80].nonzero()[0].tolist()
    [2, 27, 39, 41]
    """
    view = position if isinstance(position, View) else position.view
    index, rules, seat = _INDEX[view.trump], view.rules, view.seat
    ones = [layout.HAND + index[card] for card in view.hand]
    ones += [layout.PLAYED + index[card] for trick in view.tricks for card in trick.cards]
    ones += [layout.TABLE + 40 * ago + index[card] for ago, card in enumerate(reversed(view.table))]
    if view.stock_size:
        ones.append(layout.FACE_UP + index[view.face_up])
    if view.exchanges or not view.stock_size:
        known = search.known(view)
        for after in range(rules.players - 1):
            ones += [
                layout.KNOWN + 40 * after + index[card] for card in known[(seat + 1 + after) % rules.players]
            ]
    array = np.zeros(FEATURES, np.float32)
    array[ones] = 1
    side = seat % 2
    array[layout.NUMBERS :] = layout.numbers(
        rules,
        points=(view.points[side], view.points[1 - side]),
        stock_size=view.stock_size,
        rounds_won=(view.rounds_won[side], view.rounds_won[1 - side]),
        leads=view.leader == seat,
        has_won=any(trick.winning_seat == seat for trick in view.tricks),
    )
    return array


def action_mask(position: Turn | View) -> NDArray[np.int8]:
    """An array with 1 at the index of each legal action, and 0 elsewhere."""
    mask = np.zeros(ACTIONS, np.int8)
    mask[list(_legal(position))] = 1
    return mask


def decode(position: Turn | View, index: SupportsIndex) -> Action:
    """Convert an index in the array of actions, such as a neural network's choice, to the action that it
    stands for.

    Raise IllegalAction, a ValueError, if that action is not legal in `position`.
    """
    legal = _legal(position)
    try:
        return legal[int(index)]
    except KeyError:
        raise IllegalAction(
            f"chose action {index}, but the action mask allows only {sorted(legal)}"
        ) from None


def _legal(position: Turn | View) -> dict[int, Action]:
    index = _INDEX[position.trump]
    return {
        layout.BLACK_HAND
        if action.card is None
        else layout.EXCHANGE
        if action.kind == ActionKind.EXCHANGE
        else index[action.card]: action
        for action in position.legal_actions
    }
