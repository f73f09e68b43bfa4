"""Perfect play from a position whose cards are all known."""

from brisca.rules import Action, Round

_BEYOND = 1000


def solve(position: Round, side: int, low: int = -_BEYOND, high: int = _BEYOND) -> int:
    """What `side` gets with best play by all: its margin in points, plus 200 if it wins, or else less 200.

    It is an alpha-beta search, so a value outside `low` to `high` is only a bound.
    """
    if result := position.result:
        margin = result.points[side] - result.points[1 - side]
        return margin + (200 if result.winning_side == side else -200)
    ours = position.to_move % 2 == side
    for action in position.legal_actions():
        value = solve(after(position, action), side, low, high)
        low, high = (max(low, value), high) if ours else (low, min(high, value))
        if low >= high:
            break
    return low if ours else high


def after(position: Round, action: Action) -> Round:
    position = position.copy()
    position.apply(action)
    return position
