"""Tries each card in many guesses at the hidden cards, which are called worlds.

In each world, the network plays on for every seat, using only what that seat can see.
"""

import time
from collections.abc import Callable
from itertools import permutations
from math import perm
from random import Random

import numpy as np

from brisca.evaluation import hidden
from brisca.evaluation.endgame import solve
from brisca.evaluation.features import describe, describe_with_signs
from brisca.evaluation.network import Network, worth
from brisca.evaluation.rounds import Floats, Ints, Rounds, index
from brisca.rules import View

Chooser = Callable[[Rounds, Ints, Ints], Ints]
"""A function that overrides the network's choice of card in a playout.

It is given some of the rounds, their row numbers in the whole batch, and the index in each hand that the
network would play. It returns the indexes to play.
"""


def orders(view: View, most: int, rng: Random) -> Ints:
    """Return orderings of the unseen cards, for `Rounds.imagine`.

    The result has every distinct ordering if there are at most `most`, and otherwise `most` random ones.
    """
    unseen = [index(card, view.trump) for card in hidden.unseen(view)]
    in_stock = max(0, view.stock_size - 1)
    if view.rules.players == 2 and perm(len(unseen), in_stock) <= most:
        stocks = permutations(unseen, in_stock)
        return np.array([[*sorted(set(unseen) - set(stock)), *stock] for stock in stocks], np.int64)
    return np.array([rng.sample(unseen, len(unseen)) for _ in range(most)], np.int64)


def play_out(network: Network, worlds: Rounds, deadline: float) -> Floats | None:
    """Play each card in hand in all the worlds, and return the mean value of each card's results.

    Returns None if `time.monotonic()` passes the deadline first.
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
    """Return each round's chance of winning and final margin, as `seat` will judge them after `turns` turns.

    Until then every seat plays the network's best card, or the card that `choose` picks. A round that ends
    sooner, or that can be solved exactly, gives its true result.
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
