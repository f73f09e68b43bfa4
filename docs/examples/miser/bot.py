"""Takes a trick only when the points in it are worth the card."""

import os

from brisca_bot import Card, Turn, beats, run, winning_index

WORTH_A_TRUMP = int(os.environ.get("WORTH_A_TRUMP", "4"))


def choose(turn: Turn) -> Card:
    cards = sorted(turn.hand, key=lambda card: (card.suit == turn.trump, card.points, card.strength))
    if turn.table:
        best = turn.table[winning_index(turn.table, turn.trump)]
        points = sum(card.points for card in turn.table)
        for card in cards:
            if beats(card, best, turn.trump) and (card.suit != turn.trump or points >= WORTH_A_TRUMP):
                return card
    return cards[0]


run(choose)
