"""Lists the conditions and the kinds of card that advice to a bot's author can mention.

Each is written both in English and in Python. The search for advice evaluates that Python, so the code that
an author pastes does exactly what was measured.
"""

from typing import NamedTuple


class Phrase(NamedTuple):
    """A condition such as "you lead", or a kind of card, written both in English and in Python."""

    words: str
    code: str
    """The phrase as a Python expression.

    It may use the variable `turn`, and also `card` if it describes a card.
    """


LEADING, FOLLOWING = Phrase("you lead", "not turn.table"), Phrase("you follow", "turn.table")
WHILE_THE_STOCK_LASTS = Phrase("the stock is not gone", "turn.stock_size > 0")

_ON_TABLE = "sum(card.points for card in turn.table)"
_TRUMPS = "sum(card.suit == turn.trump for card in turn.hand)"
_OURS, _THEIRS = "turn.points[turn.seat % 2]", "turn.points[1 - turn.seat % 2]"


def _either(if_so: str, if_not: str, code: str) -> tuple[Phrase, Phrase]:
    return Phrase(if_so, code), Phrase(if_not, f"not {code}")


_ABOUT_THE_TRICK = (
    Phrase("the trick has no points", f"{_ON_TABLE} == 0"),
    Phrase("the trick has points", f"{_ON_TABLE} > 0"),
    *(Phrase(f"the trick has under {least} points", f"{_ON_TABLE} < {least}") for least in (4, 10)),
    *(Phrase(f"the trick has {least} points or more", f"{_ON_TABLE} >= {least}") for least in (3, 10)),
    *_either(
        "a trump is on the table",
        "no trump is on the table",
        "any(card.suit == turn.trump for card in turn.table)",
    ),
    *_either(
        "your partner is winning the trick", "an opponent is winning the trick", "turn.partner_is_winning"
    ),
    Phrase("you play last", "len(turn.table) == 3"),
    Phrase("you do not play last", "len(turn.table) < 3"),
    *_either(
        "you can take the trick without a trump",
        "you cannot take the trick without a trump",
        "any(card.suit != turn.trump for card in turn.takers)",
    ),
    Phrase("the trick would take your side past 60", f"{_OURS} + {_ON_TABLE} > 60"),
    Phrase("the trick would take the other side past 60", f"{_THEIRS} + {_ON_TABLE} > 60"),
)
_ABOUT_THE_ROUND = (
    WHILE_THE_STOCK_LASTS,
    *(Phrase(f"the stock has over {size} cards", f"turn.stock_size > {size}") for size in (4, 10, 20)),
    *(Phrase(f"the stock has at most {size} cards", f"turn.stock_size <= {size}") for size in (4, 10, 20)),
    Phrase("the last draw follows this trick", "turn.stock_size == turn.rules.players"),
    Phrase("the stock is gone", "turn.stock_size == 0"),
    Phrase("you hold no trump", f"{_TRUMPS} == 0"),
    Phrase("you hold at most one trump", f"{_TRUMPS} <= 1"),
    Phrase("you hold a trump", f"{_TRUMPS} >= 1"),
    Phrase("you hold two trumps or more", f"{_TRUMPS} >= 2"),
    *_either(
        "you hold a non-trump that is worth no points",
        "you hold no non-trump that is worth no points",
        "any(card.suit != turn.trump and card.points == 0 for card in turn.hand)",
    ),
    *_either(
        "you hold a non-trump other than a 1 or 3",
        "you hold nothing but trumps, 1s and 3s",
        "any(card.suit != turn.trump and card.points < 10 for card in turn.hand)",
    ),
    *_either(
        "you hold a non-trump 1 or 3",
        "you hold no non-trump 1 or 3",
        "any(card.suit != turn.trump and card.points >= 10 for card in turn.hand)",
    ),
    Phrase("the face-up card is worth points", "turn.face_up.points > 0"),
    Phrase("your side has 50 points or more", f"{_OURS} >= 50"),
    Phrase("the other side has 50 points or more", f"{_THEIRS} >= 50"),
    Phrase("the other side has under 50 points", f"{_THEIRS} < 50"),
)
CONDITIONS = {LEADING: _ABOUT_THE_ROUND, FOLLOWING: _ABOUT_THE_TRICK + _ABOUT_THE_ROUND}
"""The conditions that advice may test, such as "the trick has no points".

There is one tuple of them for turns on which the bot leads a trick, and one for turns on which it follows.
"""

_PLAIN, _TRUMP = "card.suit != turn.trump", "card.suit == turn.trump"
_KINDS = (
    Phrase("non-trump", _PLAIN),
    Phrase("non-trump worth no points", f"{_PLAIN} and card.points == 0"),
    Phrase("non-trump worth points", f"{_PLAIN} and card.points > 0"),
    Phrase("non-trump 10, 11 or 12", f"{_PLAIN} and 0 < card.points < 10"),
    Phrase("non-trump below the 3", f"{_PLAIN} and card.points < 10"),
    Phrase("non-trump 1 or 3", f"{_PLAIN} and card.points >= 10"),
    Phrase("trump", _TRUMP),
    Phrase("trump worth no points", f"{_TRUMP} and card.points == 0"),
    Phrase("trump below the 3", f"{_TRUMP} and card.points < 10"),
)
_UNBEATEN = "not any(other.suit == card.suit and other.points >= 10 for other in turn.unseen)"
KINDS = {
    LEADING: (
        *_KINDS,
        Phrase(
            "non-trump below the 3 in a suit whose 1 and 3 you have seen",
            f"{_PLAIN} and card.points < 10 and {_UNBEATEN}",
        ),
    ),
    FOLLOWING: (
        *_KINDS,
        *(
            Phrase(f"{kind.words} that takes the trick", f"card in turn.takers and {kind.code}")
            for kind in _KINDS
        ),
        *(
            Phrase(f"{kind.words} that does not take the trick", f"card not in turn.takers and {kind.code}")
            for kind in _KINDS
        ),
    ),
}
"""The kinds of card that advice may tell a bot to play, keyed by whether the bot leads the trick or follows.

A piece of advice names one kind, and says to play the lowest or the highest such card in the hand.
"""
