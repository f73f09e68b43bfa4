"""A costly move in plain words, so that moves of one kind can be counted together."""

from brisca.review.moves import JudgedMove
from brisca.rules import ActionKind, Card, Suit, View, beats, winning_index

PHASES = {
    "opening": "over 20",
    "middle": "9 to 20",
    "last_draws": "1 to 8",
    "endgame": "none",
}
"""Each with the cards in the stock."""

_RICH = 10


def phase_of(view: View) -> str:
    stock = view.stock_size
    return "opening" if stock > 20 else "middle" if stock > 8 else "last_draws" if stock else "endgame"


def pattern_of(move: JudgedMove) -> str:
    """It reads on from the bot's name."""
    view, card, better = move.view, move.played.card, move.better.card
    if better is None:
        return "does not show the Black Hand"
    if move.better.kind == ActionKind.EXCHANGE or card is None:
        return "does not exchange for the face-up card"
    when = "while the stock lasts" if view.stock_size else "once the stock is gone"
    if not view.table:
        kind, better_kind = _kind(card, view.trump), _kind(better, view.trump)
        if kind == better_kind:
            return f"leads the wrong one of two like cards {when}"
        # A blank is the usual lead, so alone it would name no habit.
        usual = card.suit != view.trump and not card.points
        return f"leads {kind} {when}" + f", where {better_kind} is better" * usual
    if not view.stock_size:
        return f"follows with the wrong card {when}"
    return _following(view, card, better)


def _following(view: View, card: Card, better: Card) -> str:
    winning, kind = winning_index(view.table, view.trump), _kind(card, view.trump)
    takes, should_take = (beats(one, view.table[winning], view.trump) for one in (card, better))
    if len(view.table) - winning == 2:
        if card.points < better.points and card.suit != view.trump:
            return "adds too few points to a trick that its partner is winning"
        return f"plays {kind} to a trick that its partner is winning"
    points = sum(one.points for one in view.table)
    trick = "a trick of " + (
        "no points" if not points else "a few points" if points < _RICH else "10 points or more"
    )
    if takes:
        if not should_take:
            return f"takes {trick} with {kind}, where it should let it go"
        return f"takes a trick with {kind}, where another card would take it better"
    if should_take:
        return f"lets {trick} go that it should take"
    return f"throws {kind} to a trick that it loses"


def _kind(card: Card, trump: Suit) -> str:
    if card.suit == trump:
        return "the 1 or 3 of trumps" if card.points >= _RICH else "a lesser trump"
    return (
        "a 1 or 3" if card.points >= _RICH else "a picture" if card.points else "a blank"
    ) + " of a plain suit"
