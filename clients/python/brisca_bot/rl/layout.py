"""The index at which each part of an encoded position begins. docs/search-and-learning.md has a table of
them.
"""

from typing import Any

from brisca.rules import Rules

EXCHANGE, BLACK_HAND = 40, 41
ACTIONS = 42
"""The number of actions. They are the 40 cards, then the exchange, and then the Black Hand."""
HAND, FACE_UP, PLAYED, TABLE, KNOWN, NUMBERS = (40 * plane for plane in (0, 1, 2, 3, 6, 9))
FEATURES = NUMBERS + 10


def numbers(
    rules: Rules,
    *,
    points: tuple[Any, Any],
    stock_size: Any,
    rounds_won: tuple[Any, Any],
    leads: Any,
    has_won: Any,
) -> tuple[Any, ...]:
    """Return the network inputs that do not describe cards, such as the score, each scaled to lie from 0 to
    1.

    They begin at the index `NUMBERS` of an encoded position. Each argument may be one value, or an array with
    a value for each position. In `points` and `rounds_won`, the player's own side comes first.
    """
    return (
        points[0] / 120,
        points[1] / 120,
        stock_size / 34,
        rounds_won[0] / rules.rounds_to_win,
        rounds_won[1] / rules.rounds_to_win,
        leads,
        has_won,
        rules.players == 4,
        rules.exchange,
        rules.black_hand,
    )
