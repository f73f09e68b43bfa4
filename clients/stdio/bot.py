"""A Brisca bot to translate into any language. Try it from this folder: brisca run . house:greedy

It reads one turn a line as JSON, and answers each with a line that holds one of its legal_actions.
proto/brisca/v1/ describes everything in a turn. Print anything else to standard error.
"""

import json
import sys
from typing import Any

WEAKEST_FIRST = (2, 4, 5, 6, 7, 10, 11, 12, 3, 1)
POINTS = {1: 11, 3: 10, 12: 4, 11: 3, 10: 2}


def choose(turn: Any) -> Any:
    """Take each trick that can be taken, as cheaply as possible."""
    actions, view = turn["legal_actions"], turn["observation"]
    # An exchange or a Black Hand comes after the plays.
    if actions[-1]["kind"] != "ACTION_KIND_PLAY":
        return actions[-1]
    trump, table = view["trump"], view["table"]["cards"]
    # The plays come in order of card code, and the sort keeps that order among equals.
    cheapest_first = sorted(actions, key=lambda action: cost(action["card"], trump))
    if table:
        best = winning_index(table, trump)
        if (view["table"]["leader"] + best) % 2 != view["seat"] % 2:
            for action in cheapest_first:
                if beats(action["card"], table[best], trump):
                    return action
    return cheapest_first[0]


def suit(card: str) -> str:
    """A card is a name such as CARD_OROS_7, whose suit is SUIT_OROS."""
    return "SUIT_" + card.split("_")[1]


def number(card: str) -> int:
    return int(card.split("_")[2])


def points(card: str) -> int:
    return POINTS.get(number(card), 0)


def strength(card: str) -> int:
    return WEAKEST_FIRST.index(number(card))


def cost(card: str, trump: str) -> tuple[bool, int, int]:
    return suit(card) == trump, points(card), strength(card)


def beats(card: str, best: str, trump: str) -> bool:
    """Whether `card` takes the trick from `best`, the card that is winning it so far."""
    return strength(card) > strength(best) if suit(card) == suit(best) else suit(card) == trump


def winning_index(table: list[str], trump: str) -> int:
    best = 0
    for index, card in enumerate(table):
        best = index if beats(card, table[best], trump) else best
    return best


if __name__ == "__main__":
    for line in sys.stdin:
        # Without the flush the answer would sit in a buffer while the clock runs.
        print(json.dumps(choose(json.loads(line))), flush=True)
