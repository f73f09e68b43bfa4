from brisca_bot import Action, ActionKind, Card, Suit, Turn, beats, run, winning_index


def pick(hand: list[Card], table: tuple[Card, ...], trump: Suit) -> Card:
    cheap_first = sorted(hand, key=lambda card: card.points + 5 * (card.suit == trump))
    if table:
        best = table[winning_index(table, trump)]
        winners = [card for card in cheap_first if beats(card, best, trump)]
        if in_suit := [card for card in winners if card.suit != trump]:
            return in_suit[-1]
        if winners and sum(card.points for card in table) >= 4:
            return winners[0]
    return cheap_first[0]


def choose(turn: Turn) -> Action | Card:
    if turn.legal_actions[-1].kind != ActionKind.PLAY:
        return turn.legal_actions[-1]
    return pick(list(turn.hand), turn.table, turn.trump)


if __name__ == "__main__":
    run(choose)
