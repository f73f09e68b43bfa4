"""A small neural network that judges moves or positions. The programs in `scripts/` train it."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from brisca.evaluation.array_rules import Floats
from brisca.evaluation.features import Features

POINTS_UNIT = 30
POINT_WORTH = 0.002
"""The weight of one card point when moves are compared.

A move's value is its chance of winning the round, plus this weight times the expected final lead in points.
"""


class Network(NamedTuple):
    """The weights of a network with two hidden layers.

    Its outputs are the log-odds of winning, and the margin in points that is still to be gained.
    """

    shared: Floats
    each: Floats
    bias1: Floats
    hidden: Floats
    bias2: Floats
    output: Floats
    bias3: Floats

    def layers(self, shared: Floats, each: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the values of the two hidden layers and of the output, with a row for each card of each
        round.
        """
        first = each.reshape(-1, each.shape[2]) @ self.each
        by_round = first.reshape(*each.shape[:2], -1)
        by_round += (shared @ self.shared + self.bias1)[:, None]
        np.maximum(first, 0, out=first)
        second = first @ self.hidden
        second += self.bias2
        np.maximum(second, 0, out=second)
        return first, second, second @ self.output + self.bias3

    def predict(self, features: Features) -> tuple[Floats, Floats]:
        """Return the chance of winning and the final margin in points, each indexed by round and card in
        hand.
        """
        odds, gain = self.layers(features.shared, features.each)[2].T.reshape(2, *features.margin.shape)
        return chance(odds), features.margin.astype(np.float32) + POINTS_UNIT * gain


def chance(log_odds: Floats) -> Floats:
    chances: Floats = np.tanh(log_odds / 2)
    chances += 1
    chances /= 2
    return chances


def worth(win: Floats, margin: Floats) -> Floats:
    return win + POINT_WORTH * margin


def load(path: Path) -> Network:
    with np.load(path) as arrays:
        return Network(*(arrays[name].astype(np.float32) for name in Network._fields))
