"""Describes a recommended change to a bot's play, both as an English sentence and as Python code."""

from collections.abc import Sequence
from typing import NamedTuple

from brisca.review.vocabulary import LEADING, WHILE_THE_STOCK_LASTS, Phrase

_LONGEST_LINE = 100
_SOME_STOCK = ("turn.stock_size > ", "turn.stock_size == turn.rules.players")
"""The prefixes of Python expressions that can be true only while the stock has cards.

Advice to a bot's author has the form "when these expressions are true, play that card". If one of them starts
with such a prefix, the advice need not also say "while the stock lasts".
"""
_ONLY_PLAYS = "len(turn.legal_actions) == len(turn.hand)"
"""A Python condition that is true when the bot's only legal moves are to play a card.

It is added to the code of advice about which card to play. Without it, that code would return a card before
the bot could make an exchange or show a Black Hand.
"""


class Change(NamedTuple):
    """A change that a bot's author is advised to make, as an English sentence and as code to paste."""

    text: str
    code: str
    """The Python lines that the author pastes at the top of the bot's `choose` function.

    They use unusual variable names, so that they do not shadow any of the bot's own.
    """


EXCHANGE = Change(
    "When you may exchange a low trump for the face-up card, do so at once.",
    'for advised in turn.legal_actions:\n    if advised.kind.name == "EXCHANGE":\n        return advised\n',
)
BLACK_HAND = Change(
    "When you hold the Black Hand, show it.",
    'if turn.legal_actions[-1].kind.name == "BLACK_HAND":\n    return turn.legal_actions[-1]\n',
)
ENDGAME = Change(
    "When the stock is gone, work out the last three tricks exactly, because you know the other hand.",
    f"if turn.stock_size == 0 and turn.rules.players == 2 and {_ONLY_PLAYS}:\n"
    "    from brisca_bot.search import solve as advised_solver\n"
    "    advised = advised_solver(turn.view)\n"
    "    return max(advised, key=advised.get)\n",
)


def change_of_card(conditions: Sequence[Phrase], kind: Phrase, *, highest: bool) -> Change:
    """Return advice for a bot's author, of the form "when `conditions` are true, play your lowest (or
    highest) `kind`".

    A condition is a fact about the turn, such as "the trick has no points". `kind` is a kind of card, such as
    a trump.
    """
    verb = "lead" if conditions[0] == LEADING else "play"
    if any(one.code.startswith(_SOME_STOCK) and one != WHILE_THE_STOCK_LASTS for one in conditions):
        conditions = [one for one in conditions if one != WHILE_THE_STOCK_LASTS]
    lasts = WHILE_THE_STOCK_LASTS in conditions
    *others, last = (condition.words for condition in conditions if condition != WHILE_THE_STOCK_LASTS)
    when = f"{', '.join(others)} and {last}" if others else last
    text = (
        f"{'While the stock lasts, when' if lasts else 'When'} {when}, "
        f"{verb} your {'highest' if highest else 'lowest'} {kind.words}, if you have one."
    )
    tests = [*(condition.code for condition in conditions), _ONLY_PLAYS]
    opening = f"if {' and '.join(tests)}:"
    if len(opening) > _LONGEST_LINE:
        opening = "if (\n    " + "\n    and ".join(tests) + "\n):"
    cards = f"[card for card in turn.hand if {kind.code}]"
    if len(cards) > _LONGEST_LINE - len("    advised = "):
        cards = f"[\n        card for card in turn.hand\n        if {kind.code}\n    ]"
    pick = f"{'max' if highest else 'min'}(advised, key=lambda card: card.strength)"
    return Change(text, f"{opening}\n    advised = {cards}\n    if advised:\n        return {pick}\n")
