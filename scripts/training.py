"""The code that the training scripts share. They need only NumPy."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np

from brisca.evaluation.array_rules import BEATS, SUIT, Floats, Ints
from brisca.evaluation.network import Network, chance
from brisca.evaluation.rounds import Rounds

SomeRounds = TypeVar("SomeRounds", bound=Rounds)
Samples = tuple[Floats, Floats, Floats]
"""Training data: the shared features of each sample, and the features and two targets of each of its cards.
"""

BATCH = 512
_SAVES = 20


def untrained(shared: int, each: int, layers: tuple[int, int], rng: np.random.Generator) -> Network:
    def weights(inputs: int, outputs: int, scale: float) -> Floats:
        return rng.normal(0, scale / inputs**0.5, (inputs, outputs)).astype(np.float32)

    first, second = layers
    return Network(
        weights(shared, first, 0.5),
        weights(each, first, 1),
        np.zeros(first, np.float32),
        weights(first, second, 1.4),
        np.zeros(second, np.float32),
        weights(second, 2, 0.1),
        np.zeros(2, np.float32),
    )


def deal(
    kind: type[SomeRounds], count: int, players: int, exchange: float, rng: np.random.Generator
) -> SomeRounds:
    decks = rng.permuted(np.tile(np.arange(40), (count, 1)), axis=1)
    decks = (decks - 10 * SUIT[decks[:, -1:]]) % 40
    return kind.deal(decks, players, rng.integers(players, size=count), rng.random(count) < exchange)


def greedy(rounds: Rounds) -> Ints:
    """Choose cards as house:greedy does: the cheapest that takes the trick, or else the cheapest of all."""
    hand = rounds.hand()
    cost = 10 * (SUIT[hand] == 0) + hand % 10
    if rounds.on_table:
        losing = (rounds.best_seat - rounds.to_move) % 2
        cost -= 100 * BEATS[hand, rounds.best[:, None]] * losing[:, None]
    places: Ints = cost.argmin(axis=1)
    return places


def gradient(network: Network, shared: Floats, each: Floats, target: Floats, contrast: float) -> Network:
    """Return the gradient of the loss: cross-entropy on the chance of winning, plus squared error on the
    margin.

    An error in the differences between one sample's cards counts a further `contrast` times.
    """
    first, second, output = network.layers(shared, each)
    output[:, 0] = chance(output[:, 0])
    error = output.reshape(target.shape) - target
    error += contrast * (error - error.mean(axis=1, keepdims=True))
    error3 = error.reshape(-1, 2) * np.array([1, 0.5], np.float32) / len(output)
    error2 = error3 @ network.output.T
    error2 *= second > 0
    error1 = error2 @ network.hidden.T
    error1 *= first > 0
    return Network(
        shared.T @ error1.reshape(*each.shape[:2], -1).sum(axis=1),
        each.reshape(len(output), -1).T @ error1,
        error1.sum(axis=0),
        first.T @ error2,
        error2.sum(axis=0),
        second.T @ error3,
        error3.sum(axis=0),
    )


class Adam:
    """The Adam optimiser, which updates a network's weights in place."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.means = [np.zeros_like(weights) for weights in network]
        self.squares = [np.zeros_like(weights) for weights in network]
        self.steps = 0

    def step(self, gradients: Network, rate: float) -> None:
        self.steps += 1
        rate *= (1 - 0.999**self.steps) ** 0.5 * min(1, self.steps / 200)
        for weights, slope, mean, square in zip(
            self.network, gradients, self.means, self.squares, strict=True
        ):
            # A unit that never fires would decay into denormal numbers, which are very slow.
            slope += 1e-12
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope * slope - square)
            weights -= rate * mean / (np.sqrt(square) + 1e-7)


def parse_options(description: str | None, rounds: int, rate: float) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out", type=Path, help="the .npz file to write")
    parser.add_argument("--players", type=int, choices=(2, 4), default=2)
    parser.add_argument("--rounds", type=int, default=rounds)
    parser.add_argument("--rate", type=float, default=rate, help="the learning rate, which falls to 0")
    parser.add_argument("--start", type=Path, help="weights to start from")
    parser.add_argument("--seed", type=int, default=0)
    return parser.parse_args()


def train(
    network: Network,
    practise: Callable[[], list[Samples]],
    rounds_at_once: int,
    options: argparse.Namespace,
    rng: np.random.Generator,
    contrast: float = 0,
) -> None:
    """Train a network.

    Each call of `practise` plays `rounds_at_once` rounds. It returns their samples in sets, and the samples
    of one set have the same number of cards in hand.
    """
    adam, passes = Adam(network), max(1, options.rounds // rounds_at_once)
    for done in range(1, passes + 1):
        for shared, each, target in practise():
            order = rng.permutation(len(target))
            for batch in np.array_split(order, len(order) // BATCH):
                slopes = gradient(network, shared[batch], each[batch], target[batch], contrast)
                adam.step(slopes, options.rate * (1 - (done - 1) / passes))
        if done % -(-passes // _SAVES) == 0 or done == passes:
            np.savez(options.out, **{name: a.astype(np.float16) for name, a in network._asdict().items()})
            print(f"{done * rounds_at_once:,} rounds, {time.process_time():.0f} s of CPU", flush=True)
