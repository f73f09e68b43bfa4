"""`house:greedy` takes a trick as cheaply as it can, and otherwise plays its least valuable card.

It always shows the Black Hand, or failing that exchanges. When the other side is winning the trick, it plays
the cheapest card that beats them. When it has no such card, or leads, or its partner is winning, it plays its
cheapest card.

A non-trump is cheaper than a trump. Ties go to the card with fewer points, then to the weaker card, and then
to the lower code.
"""

from brisca.rules import DECK, Action, ActionKind, Suit, beats, winning_index
from brisca_bot.turn import Turn

_COST = {
    trump: {card: (card.suit == trump, card.points, card.strength, card) for card in DECK} for trump in Suit
}


def choose(turn: Turn) -> Action:
    last = turn.legal_actions[-1]
    if last.kind != ActionKind.PLAY:
        return last
    cards, table, trump = turn.hand, turn.table, turn.trump
    if table:
        best = winning_index(table, trump)
        if (len(table) - best) % 2:
            cards = tuple([card for card in cards if beats(card, table[best], trump)]) or cards
    return Action.play(min(cards, key=_COST[trump].__getitem__))
