"""Trying each card in many possible worlds, with the network playing every seat from its own view."""

from itertools import permutations
from math import factorial
from random import Random

import numpy as np

from brisca.rules import View
from brisca_bot import search
from brisca_bot.house.expert.features import describe
from brisca_bot.house.expert.network import Network, worth
from brisca_bot.house.expert.rounds import Floats, Rounds, index


def play_out(network: Network, view: View, seen: Rounds, worlds: int, rng: Random) -> Floats:
    """The mean worth of each card in hand. All the cards meet the same worlds, which cancels much luck."""
    unseen = [index(card, view.trump) for card in search.unseen(view)]
    if factorial(len(unseen)) <= worlds:
        orders = [list(order) for order in permutations(unseen)]
    else:
        orders = [rng.sample(unseen, len(unseen)) for _ in range(worlds)]
    cards, side = len(view.hand), view.seat % 2
    rounds = seen.imagine(view, np.array(orders, np.int64).repeat(cards, axis=0))
    rounds.play(np.tile(np.arange(cards), len(orders)))
    while rounds.hand_size > 1:
        rounds.play(worth(*network.predict(describe(rounds))).argmax(axis=1))
    while rounds.hand_size:
        rounds.play(np.zeros(len(orders) * cards, np.int64))
    won, margin = rounds.winning_side() == side, rounds.points[:, side] - rounds.points[:, 1 - side]
    worths: Floats = worth(won.astype(np.float32), margin.astype(np.float32)).reshape(-1, cards).mean(axis=0)
    return worths
