"""Rates the cards in a player's hand by simulating further play, once for each of many guesses at the hidden
cards.

The code calls each guess a world. In a simulation, a neural network plays for every seat, using only what
that seat can see.
"""

import time
from collections.abc import Callable
from itertools import permutations
from math import perm
from random import Random

import numpy as np

from brisca.evaluation import hidden
from brisca.evaluation.array_rules import Floats, Ints, index
from brisca.evaluation.endgame import solve
from brisca.evaluation.features import describe, describe_with_signs
from brisca.evaluation.network import Network, worth
from brisca.evaluation.rounds import Rounds
from brisca.rules import View

Chooser = Callable[[Rounds, Ints, Ints], Ints]
"""The type of a function that overrides the neural network's choice of card while rounds are simulated.

It is called as `choose(rounds, rows, best)`. `rounds` holds the rounds that are still being played, `rows`
has the index of each among the rounds that the simulation began with, and `best` has the index in each hand
of the card that the network prefers. It returns the index in each hand of the card to play.
"""


def orders(view: View, most: int, rng: Random) -> Ints:
    """Return guesses at where the cards that a seat has not seen are, with one ordering of those cards in
    each row.

    `Rounds.imagine` deals each row to the other hands and the stock. In a two-player game that has at most
    `most` distinct possibilities, all are returned. Otherwise the result is `most` random orderings.
    """
    unseen = [index(card, view.trump) for card in hidden.unseen(view)]
    in_stock = max(0, view.stock_size - 1)
    if view.rules.players == 2 and perm(len(unseen), in_stock) <= most:
        stocks = permutations(unseen, in_stock)
        return np.array([[*sorted(set(unseen) - set(stock)), *stock] for stock in stocks], np.int64)
    return np.array([rng.sample(unseen, len(unseen)) for _ in range(most)], np.int64)


def play_out(network: Network, worlds: Rounds, deadline: float) -> Floats | None:
    """Return the average value of each card in the hand of the seat to move, found by simulating to the
    round's end.

    `worlds` has a copy of the position for each guess at the hidden cards, and every card is tried in each. A
    result's value is 1 for a win or 0 for a loss, plus a small amount for each point of lead. Return None if
    `time.monotonic()` passes `deadline` first.
    """
    count, cards, side = len(worlds.hands), worlds.hand_size, worlds.to_move[0] % 2
    rounds = worlds.branched()
    while rounds.hand_size and not rounds.solvable:
        if time.monotonic() > deadline:
            return None
        if rounds.hand_size == 1:
            rounds.play(np.zeros(count * cards, np.int64))
        else:
            rounds.play(worth(*network.predict(describe(rounds))).argmax(axis=1))
    margin = (solve(rounds) if rounds.hand_size else rounds.margin()) * (-1 if side else 1)
    results = worth((margin > 0).astype(np.float32), margin)
    means: Floats = results.reshape(count, cards).mean(axis=0)
    return means


def outlook(
    network: Network, rounds: Rounds, seat: Ints, choose: Chooser | None = None, turns: int = 1
) -> Floats:
    """Simulate each round a little further, and return a row of (chance of winning, final lead in points) for
    each.

    Both values are for the side of `seat`, which has a seat number for each round. They are the network's
    estimates when that seat comes to move for the `turns`-th time. Until then every seat plays the network's
    best card, or the card that `choose` picks. A round that ends sooner, or that can be solved exactly, gives
    its true result.
    """
    found = np.zeros((len(seat), 2), np.float32)
    rows, left = np.arange(len(seat)), np.full(len(seat), turns)
    while len(rows):
        if rounds.hand_size == 1 and not rounds.solvable:
            rounds.play(np.zeros(len(rows), np.int64))
        elif rounds.solvable or not rounds.hand_size:
            margin = (solve(rounds) if rounds.hand_size else rounds.margin()) * (1 - 2 * (seat[rows] % 2))
            found[rows, 0], found[rows, 1] = margin > 0, margin
            break
        else:
            values = np.stack(network.predict(describe_with_signs(rounds)), axis=2)
            best = worth(values[..., 0], values[..., 1]).argmax(axis=1)
            left -= rounds.to_move == seat[rows]
            if not left.all():
                done, going = np.flatnonzero(left == 0), np.flatnonzero(left)
                found[rows[done]] = values[done, best[done]]
                rounds, rows, left, best = rounds.take(going), rows[going], left[going], best[going]
            rounds.play(choose(rounds, rows, best) if choose else best)
    return found
