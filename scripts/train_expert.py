"""Train the network of house:expert by TD(lambda), mostly against itself. It needs only NumPy."""

import argparse
import time
from pathlib import Path

import numpy as np

from brisca_bot.house.expert import features
from brisca_bot.house.expert.network import POINTS_UNIT, Network, chance, load, worth
from brisca_bot.house.expert.rounds import BEATS, SUIT, Floats, Ints, Rounds

ROUNDS_AT_ONCE = 512
BATCH = 512
LAYERS = (192, 64)
LAMBDA = 0.6
TEMPERATURE = 0.004
EXPLORATION = 0.02
SELF, RANDOM, GREEDY = range(3)
OPPONENTS = (0.7, 0.18, 0.12)
"""Weak opponents teach it to notice one from the tricks so far, and to take what it is offered."""


def untrained(rng: np.random.Generator) -> Network:
    def weights(inputs: int, outputs: int, scale: float) -> Floats:
        return rng.normal(0, scale / inputs**0.5, (inputs, outputs)).astype(np.float32)

    first, second = LAYERS
    return Network(
        weights(features.SHARED, first, 0.5),
        weights(features.EACH, first, 1),
        np.zeros(first, np.float32),
        weights(first, second, 1.4),
        np.zeros(second, np.float32),
        weights(second, 2, 0.1),
        np.zeros(2, np.float32),
    )


def deal(count: int, players: int, exchange: float, rng: np.random.Generator) -> Rounds:
    decks = rng.permuted(np.tile(np.arange(40), (count, 1)), axis=1)
    decks = (decks - 10 * SUIT[decks[:, -1:]]) % 40
    return Rounds.deal(decks, players, rng.integers(players, size=count), rng.random(count) < exchange)


def greedy(rounds: Rounds) -> Ints:
    """As house:greedy plays: the cheapest card that takes the trick, or else the cheapest card."""
    hand = rounds.hand()
    cost = 10 * (SUIT[hand] == 0) + hand % 10
    if rounds.on_table:
        losing = (rounds.best_seat - rounds.to_move) % 2
        cost -= 100 * BEATS[hand, rounds.best[:, None]] * losing[:, None]
    places: Ints = cost.argmin(axis=1)
    return places


def practise(network: Network, players: int, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Play some rounds. For each of the network's moves: both kinds of features, and its two targets."""
    rounds = deal(ROUNDS_AT_ONCE, players, 0.5, rng)
    rows = np.arange(ROUNDS_AT_ONCE)
    opponent = rng.choice(len(OPPONENTS), ROUNDS_AT_ONCE, p=OPPONENTS)
    moves = []
    while rounds.hand_size > 1:
        seat, seen = rounds.to_move, features.describe(rounds)
        values = np.stack(network.predict(seen), axis=2)
        worths = worth(values[..., 0], values[..., 1])
        places = (worths + TEMPERATURE * rng.gumbel(size=worths.shape)).argmax(axis=1)
        player = np.where(seat % 2, opponent, SELF)
        at_random = (player == RANDOM) | (rng.random(ROUNDS_AT_ONCE) < EXPLORATION)
        places = np.where(at_random, rng.integers(rounds.hand_size, size=ROUNDS_AT_ONCE), places)
        places = np.where(player == GREEDY, greedy(rounds), places)
        own = np.flatnonzero(player == SELF)
        made = own, places[own]
        best = values[own, worths[own].argmax(axis=1)]
        moves.append(
            (own, seat[own], seen.shared[own], seen.each[made], seen.margin[made], values[made], best)
        )
        rounds.play(places)
    while rounds.hand_size:
        rounds.play(np.zeros_like(rows))

    sides = np.arange(players) % 2
    won = (rounds.margin()[:, None] < 0) == sides
    returns = np.stack([won, 2 * rounds.points[:, sides] - 120], axis=2).astype(np.float32)
    samples = []
    for own, seat, shared, each, margin, value, best in reversed(moves):
        target = returns[own, seat]
        # Counting from the best move's value keeps a seat's own exploration out of its earlier targets.
        returns[own, seat] = best + LAMBDA * (target - value)
        target[:, 1] = (target[:, 1] - margin) / POINTS_UNIT
        samples.append((shared, each, target))
    shared, each, target = map(np.concatenate, zip(*samples, strict=True))
    return shared, each, target


def gradient(network: Network, shared: Floats, each: Floats, target: Floats) -> Network:
    """Of cross-entropy on the chance of winning, plus squared error on the margin."""
    first, second, output = network.layers(shared, each[:, None])
    output[:, 0] = chance(output[:, 0])
    error3 = (output - target) * np.array([1, 0.5], np.float32) / len(target)
    error2 = error3 @ network.output.T
    error2 *= second > 0
    error1 = error2 @ network.hidden.T
    error1 *= first > 0
    return Network(
        shared.T @ error1,
        each.T @ error1,
        error1.sum(axis=0),
        first.T @ error2,
        error2.sum(axis=0),
        second.T @ error3,
        error3.sum(axis=0),
    )


class Adam:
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the .npz file to write")
    parser.add_argument("--players", type=int, choices=(2, 4), default=2)
    parser.add_argument("--rounds", type=int, default=1_000_000)
    parser.add_argument("--rate", type=float, default=1e-3, help="the learning rate, which falls to 0")
    parser.add_argument("--start", type=Path, help="weights to start from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    rng = np.random.default_rng(options.seed)
    network = load(options.start) if options.start else untrained(rng)
    adam = Adam(network)
    passes = max(1, options.rounds // ROUNDS_AT_ONCE)
    for done in range(1, passes + 1):
        shared, each, target = practise(network, options.players, rng)
        order = rng.permutation(len(target))
        for batch in np.array_split(order, len(order) // BATCH):
            slopes = gradient(network, shared[batch], each[batch], target[batch])
            adam.step(slopes, options.rate * (1 - (done - 1) / passes))
        if done % 200 == 0 or done == passes:
            np.savez(options.out, **{name: a.astype(np.float16) for name, a in network._asdict().items()})
            print(f"{done * ROUNDS_AT_ONCE:,} rounds, {time.process_time():.0f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
