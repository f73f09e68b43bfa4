"""Estimates how likely each arrangement of the hidden cards is, given the other seats' plays."""

from collections.abc import Iterator

import numpy as np

from brisca.evaluation.array_rules import SWAP, Floats, index
from brisca.evaluation.features import describe_with_signs
from brisca.evaluation.network import Network, worth
from brisca.evaluation.rounds import Rounds
from brisca.rules import DECK, Card, View
from brisca.rules.round import HAND_SIZE

_TEMPERATURE = {2: 0.012, 4: 0.04}
"""The softmax temperature that is used to predict other seats' plays, keyed by the number of players.

If a card's estimated chance of winning is lower than the best card's by this amount, a seat is assumed to
play it about a third as often. Each value was tuned on rounds against house:expert, to make the hands that
were really held come out as likely as possible.
"""
_ERRATIC = 0.06
"""The assumed chance that another seat plays a card at random."""


def likelihoods(network: Network, view: View, worlds: Rounds, plays: int, rng: np.random.Generator) -> Floats:
    """Return, for each guess at the hidden cards, the probability that the other seats would have played as
    they did.

    `worlds` holds one round for each guess. `plays` is how many of the other seats' most recent cards to take
    into account. Nobody saw when each hidden card was drawn, so that is guessed too, using `rng`.
    """
    count, players, trump = len(worlds.hands), view.rules.players, view.trump
    rows, found = np.arange(count), np.ones(count, np.float32)
    played = {(view.leader + place) % players for place in range(len(view.table))}
    hands = [worlds.hands[:, seat, : worlds.hand_size - (seat in played)] for seat in range(players)]
    taken = [index(made.taken, trump) for made in view.exchanges]
    for before, card in _backwards(view):
        seat, trick = before.seat, len(before.tricks)
        if seat == view.seat:
            continue
        if trick < min(len(view.tricks), worlds.draws):
            # One of the cards that the seat held at the next trick was drawn after this trick.
            face_up = (hands[seat] == worlds.stock[:, -1:]) & (trick == worlds.draws - 1)
            order = rng.random(hands[seat].shape) + face_up - np.isin(hands[seat], taken)
            hands[seat] = np.take_along_axis(hands[seat], order.argsort(axis=1)[:, :-1], axis=1)
        hands[seat] = hand = np.column_stack([np.full(count, index(card, trump)), hands[seat]])
        if hand.shape[1] > 1:
            then = Rounds.seen_from(before).take(np.zeros(count, np.int64))
            then.hands[rows, seat, : hand.shape[1]] = hand
            worths = worth(*network.predict(describe_with_signs(then)))
            odds = np.exp((worths - worths.max(axis=1, keepdims=True)) / _TEMPERATURE[players])
            found *= (1 - _ERRATIC) * odds[:, 0] / odds.sum(axis=1) + _ERRATIC / hand.shape[1]
            if before.stock_size and view.rules.exchange and then.has_won[0, seat]:
                found[(hand == SWAP[then.stock[0, -1]]).any(axis=1)] *= _ERRATIC
        if not (plays := plays - 1):
            break
    return found


def _backwards(view: View) -> Iterator[tuple[View, Card]]:
    """Yield each card played since the last exchange, the latest first, with the public view before it."""
    players, points = view.rules.players, list(view.points)
    for number in range(len(view.tricks), -1, -1):
        leader, cards = view.leader, view.table
        if number < len(view.tricks):
            trick = view.tricks[number]
            leader, cards = trick.leader, trick.cards
            points[trick.winning_seat % 2] -= trick.points
        stock = max(len(DECK) - players * (HAND_SIZE + number), 0)
        if any(made.tricks_played >= number for made in view.exchanges):
            return
        for place in reversed(range(len(cards))):
            public = {
                "tricks": view.tricks[:number],
                "table": cards[:place],
                "points": (points[0], points[1]),
            }
            seat = (leader + place) % players
            yield view._replace(seat=seat, hand=(), leader=leader, stock_size=stock, **public), cards[place]  # type: ignore[arg-type]
