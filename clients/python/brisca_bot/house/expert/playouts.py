"""Trying each card in many possible worlds, with the network playing every seat from its own view."""

import time
from itertools import permutations
from math import perm
from random import Random

import numpy as np

from brisca.rules import View
from brisca_bot import search
from brisca_bot.house.expert.endgame import solve
from brisca_bot.house.expert.features import describe
from brisca_bot.house.expert.network import Network, worth
from brisca_bot.house.expert.rounds import Floats, Ints, Rounds, index


def orders(view: View, most: int, rng: Random) -> Ints:
    """Orders of the unseen cards, for `Rounds.imagine`: all that differ, or else `most` at random."""
    unseen = [index(card, view.trump) for card in search.unseen(view)]
    in_stock = max(0, view.stock_size - 1)
    if view.rules.players == 2 and perm(len(unseen), in_stock) <= most:
        stocks = permutations(unseen, in_stock)
        return np.array([[*sorted(set(unseen) - set(stock)), *stock] for stock in stocks], np.int64)
    return np.array([rng.sample(unseen, len(unseen)) for _ in range(most)], np.int64)


def play_out(network: Network, worlds: Rounds, deadline: float) -> Floats | None:
    """By card in hand, the mean worth of the results. None if `time.monotonic` passes the deadline."""
    count, cards, side = len(worlds.hands), worlds.hand_size, worlds.to_move[0] % 2
    rounds = worlds.take(np.arange(count).repeat(cards))
    rounds.play(np.tile(np.arange(cards), count))
    while rounds.hand_size and not (rounds.players == 2 and rounds.trick >= rounds.draws):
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
