"""Shows a position of a training environment as text."""

from brisca.rules import Match
from brisca.rules.cards import spell

RENDER_MODES = ["ansi", "human"]


def checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, *RENDER_MODES):
        raise ValueError(f"render_mode is 'ansi', 'human' or None, not {mode!r}")
    return mode


def render(match: Match, mode: str | None) -> str | None:
    """Describe the whole position, with every hand. The text is printed in the mode "human"."""
    position = match.round
    text = "\n".join(
        [
            f"round {match.round_number}, points {position.points[0]} to {position.points[1]}, "
            f"face-up {position.face_up}, stock {len(position.stock)}, "
            f"table {spell(position.table) or 'empty'}",
            *(f"seat_{seat}: {spell(hand)}" for seat, hand in enumerate(position.hands)),
        ]
    )
    if mode != "human":
        return text
    print(text)
    return None
