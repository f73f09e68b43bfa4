from brisca_bot import Card, Turn, run


def choose(turn: Turn) -> Card:
    return min(turn.hand, key=lambda card: (card.suit == turn.trump, card.points))


if __name__ == "__main__":
    run(choose)
