"""Works out what a seat knows about the hidden cards, and samples full positions that agree with it."""

from random import Random

from brisca.rules import DECK, Card, Round, View
from brisca.rules.round import HAND_SIZE


def known(view: View) -> tuple[tuple[Card, ...], ...]:
    """Return, for each seat, the cards that are certain to be in its hand.

    The viewing seat knows all of its own hand. Another seat shows a card by taking it in an exchange, or by
    drawing the face-up card.
    """
    players = view.rules.players
    holders = {exchange.taken: exchange.seat for exchange in view.exchanges}
    if view.stock_size == 0:
        before_last_draw = view.tricks[len(DECK) // players - HAND_SIZE - 1]
        holders[view.face_up] = (before_last_draw.winning_seat - 1) % players
    held = sorted(holders.keys() - _played(view))
    return tuple(
        view.hand if seat == view.seat else tuple(card for card in held if holders[card] == seat)
        for seat in range(players)
    )


def unseen(view: View) -> tuple[Card, ...]:
    """Return the cards that this seat has never seen, in order of their codes.

    Each of them is in the stock or in another seat's hand.
    """
    seen = _played(view)
    seen.update(view.hand, (exchange.taken for exchange in view.exchanges), [view.face_up])
    return tuple(card for card in DECK if card not in seen)


def sample(view: View, rng: Random) -> Round:
    """Return a random position that agrees with all that this seat knows.

    Every such position is equally likely.
    """
    players = view.rules.players
    hidden = list(unseen(view))
    rng.shuffle(hidden)
    full_hand = min(HAND_SIZE, len(DECK) // players - len(view.tricks))
    hands = [list(hand) for hand in known(view)]
    for seat, hand in enumerate(hands):
        has_played = (seat - view.leader) % players < len(view.table)
        hand.extend([hidden.pop() for _ in range(full_hand - has_played - len(hand))])
    return Round.from_position(
        view.rules,
        dealer=view.dealer,
        hands=hands,
        stock=[view.face_up, *hidden] if view.stock_size else [],
        face_up=view.face_up,
        leader=view.leader,
        table=view.table,
        tricks=view.tricks,
        exchanges=view.exchanges,
        points=view.points,
    )


def _played(view: View) -> set[Card]:
    return {card for trick in view.tricks for card in trick.cards}.union(view.table)
