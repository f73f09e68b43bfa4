"""A Brisca bot. Change `choose`, and then play it. From a shell in this folder: brisca run . house:random"""

from brisca_bot import Action, ActionKind, Card, Turn, beats, run, winning_index


def choose(turn: Turn) -> Action | Card:
    """Take each trick that can be taken, as cheaply as possible."""
    # An exchange or a Black Hand comes after the plays.
    if turn.legal_actions[-1].kind != ActionKind.PLAY:
        return turn.legal_actions[-1]
    trump = turn.trump
    cheapest_first = sorted(
        turn.hand, key=lambda card: (card.suit == trump, card.points, card.strength, card)
    )
    if turn.table:
        best = winning_index(turn.table, trump)
        if (turn.leader + best) % 2 != turn.seat % 2:
            for card in cheapest_first:
                if beats(card, turn.table[best], trump):
                    return card
    return cheapest_first[0]


if __name__ == "__main__":
    run(choose)
