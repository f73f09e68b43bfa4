"""Train the network of house:expert by TD(lambda), mostly against itself. It needs only NumPy."""

import numpy as np
from training import Samples, deal, greedy, parse_options, train, untrained

from brisca.evaluation import features
from brisca.evaluation.network import POINTS_UNIT, Network, load, worth
from brisca.evaluation.rounds import Rounds

ROUNDS_AT_ONCE = 512
LAYERS = (192, 64)
LAMBDA = 0.6
TEMPERATURE = 0.004
EXPLORATION = 0.02
SELF, RANDOM, GREEDY = range(3)
OPPONENTS = (0.7, 0.18, 0.12)
"""The share of rounds that are played against each kind of opponent.

Weak opponents teach the network to recognise one from the tricks so far, and to take what it is offered.
"""


def practise(network: Network, players: int, rng: np.random.Generator) -> Samples:
    """Play some rounds, and return the features and two training targets of each of the network's moves."""
    rounds = deal(Rounds, ROUNDS_AT_ONCE, players, 0.5, rng)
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
    return shared, each[:, None], target[:, None]


def main() -> None:
    options = parse_options(__doc__, 1_000_000, 1e-3)
    rng = np.random.default_rng(options.seed)
    network = load(options.start) if options.start else untrained(features.SHARED, features.EACH, LAYERS, rng)
    train(network, lambda: [practise(network, options.players, rng)], ROUNDS_AT_ONCE, options, rng)


if __name__ == "__main__":
    main()
