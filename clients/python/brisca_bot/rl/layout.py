"""Where each thing is in an encoded position. docs/search-and-learning.md has it as a table."""

from typing import Any

from brisca.rules import Rules

EXCHANGE, BLACK_HAND = 40, 41
ACTIONS = 42
"""The 40 cards, then the exchange, then the Black Hand."""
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
    """The features from `NUMBERS` on, of one position or of arrays of them. Pairs have our side first."""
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
