"""One encoding for the training environment and for live play.

A card's index is `10 * suit + strength`, where trump is suit 0 and the other suits follow it in their usual
order, so that what a policy learns with one trump holds for all four.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from brisca.rules import DECK, Action, ActionKind, IllegalAction, Suit, View
from brisca_bot import search

if TYPE_CHECKING:
    from brisca_bot import Turn

ACTIONS = 42
"""The 40 cards, then the exchange, then the Black Hand."""
FEATURES = 9 * 40 + 10

_INDEX = {trump: {card: (card.suit - trump) % 4 * 10 + card.strength for card in DECK} for trump in Suit}
_HAND, _FACE_UP, _PLAYED, _TABLE, _KNOWN, _NUMBERS = (40 * plane for plane in (0, 1, 2, 3, 6, 9))


def encode(position: Turn | View) -> NDArray[np.float32]:
    """`FEATURES` numbers from 0 to 1. docs/python-bots.md gives the layout.

    >>> from brisca_bot.testing import make_turn
    >>> encode(make_turn(hand="1o 5c 12b", face_up="4c"))[:80].nonzero()[0].tolist()
    [2, 27, 39, 41]
    """
    view = position if isinstance(position, View) else position.view
    index, rules, seat = _INDEX[view.trump], view.rules, view.seat
    ones = [_HAND + index[card] for card in view.hand]
    ones += [_PLAYED + index[card] for trick in view.tricks for card in trick.cards]
    ones += [_TABLE + 40 * ago + index[card] for ago, card in enumerate(reversed(view.table))]
    if view.stock_size:
        ones.append(_FACE_UP + index[view.face_up])
    if view.exchanges or not view.stock_size:
        known = search.known(view)
        for after in range(rules.players - 1):
            ones += [_KNOWN + 40 * after + index[card] for card in known[(seat + 1 + after) % rules.players]]
    array = np.zeros(FEATURES, np.float32)
    array[ones] = 1
    side = seat % 2
    array[_NUMBERS:] = (
        view.points[side] / 120,
        view.points[1 - side] / 120,
        view.stock_size / 34,
        view.rounds_won[side] / rules.rounds_to_win,
        view.rounds_won[1 - side] / rules.rounds_to_win,
        view.leader == seat,
        any(trick.winning_seat == seat for trick in view.tricks),
        rules.players == 4,
        rules.exchange,
        rules.black_hand,
    )
    return array


def action_mask(position: Turn | View) -> NDArray[np.int8]:
    """1 at the index of each legal action."""
    mask = np.zeros(ACTIONS, np.int8)
    mask[list(_legal(position))] = 1
    return mask


def decode(position: Turn | View, index: SupportsIndex) -> Action:
    """The action at an index. Raises IllegalAction, a ValueError, unless the mask allows it."""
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
        41
        if action.card is None
        else 40
        if action.kind == ActionKind.EXCHANGE
        else index[action.card]: action
        for action in position.legal_actions
    }
