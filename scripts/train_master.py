"""Train the network of house:master, which also judges moves for `brisca review`.

At each turn of a round against itself, every card is tried in the same hidden world and with the same draws,
and is valued at that seat's next turn. The differences between the cards are then nearly free of luck, so
they get most of the weight. A network to start from is widened if it is smaller.
"""

import numpy as np
from training import Samples, deal, greedy, parse_options, train, untrained

from brisca.evaluation import features
from brisca.evaluation.array_rules import Floats, Ints
from brisca.evaluation.network import POINTS_UNIT, Network, load, worth
from brisca.evaluation.playouts import outlook
from brisca.evaluation.rounds import SIGNS, Rounds, SteadyRounds

ROUNDS_AT_ONCE = 512
LAYERS = (320, 96)
LAMBDA = 0.5
CONTRAST = 6
TEMPERATURE = 0.003
EXPLORATION = 0.02
SELF, RANDOM, GREEDY = range(3)
OPPONENTS = (0.88, 0.06, 0.06)


def widened(start: Network | None, players: int, rng: np.random.Generator) -> Network:
    """Return a full-sized network that judges exactly as `start` does, because its new weights have no effect
    yet.
    """
    network = untrained(features.SHARED + 3 * SIGNS * (players == 4), features.EACH, LAYERS, rng)
    if start:
        network.shared[features.SHARED :] = 0
        network.hidden[:, : len(start.bias2)] = network.output[:] = 0
        for new, old in zip(network, start, strict=True):
            new[tuple(map(slice, old.shape))] = old
    return network


def practise(network: Network, players: int, rng: np.random.Generator) -> list[Samples]:
    rounds = deal(SteadyRounds, ROUNDS_AT_ONCE, players, 0.5, rng)
    rows = np.arange(ROUNDS_AT_ONCE)
    opponent = rng.choice(len(OPPONENTS), ROUNDS_AT_ONCE, p=OPPONENTS)

    def played(rounds: Rounds, opponent: Ints, own: Ints) -> Ints:
        """Return the index of the card to play in each round: the network's choice, unless a weak opponent is
        to move.
        """
        player = np.where(rounds.to_move % 2, opponent, SELF)
        own = np.where(player == RANDOM, rng.integers(rounds.hand_size, size=len(own)), own)
        return np.where(player == GREEDY, greedy(rounds), own)

    turns = []
    while rounds.hand_size > 1 and not rounds.solvable:
        seat, seen, cards = rounds.to_move, features.describe_with_signs(rounds), rounds.hand_size
        values = np.stack(network.predict(seen), axis=2)
        against = opponent.repeat(cards)
        ahead = outlook(
            network,
            rounds.branched(),
            seat.repeat(cards),
            lambda some, which, best: played(some, against[which], best),  # noqa: B023
        ).reshape(values.shape)
        worths = worth(values[..., 0], values[..., 1])
        places = (worths + TEMPERATURE * rng.gumbel(size=worths.shape)).argmax(axis=1)
        places = np.where(
            rng.random(ROUNDS_AT_ONCE) < EXPLORATION, rng.integers(cards, size=ROUNDS_AT_ONCE), places
        )
        places = played(rounds, opponent, places)
        turns.append((seat, seen, ahead, values[rows, places], places))
        rounds.play(places)

    # This sums, for TD(lambda), the errors at a seat's later turns. They are the same whichever card is
    # tried.
    later = np.zeros((ROUNDS_AT_ONCE, players, 2), np.float32)
    by_cards: dict[int, list[tuple[Floats, Floats, Floats]]] = {}
    for seat, seen, ahead, expected, places in reversed(turns):
        target = ahead + LAMBDA * later[rows, seat, None]
        later[rows, seat] = target[rows, places] - expected
        target[..., 1] = (target[..., 1] - seen.margin) / POINTS_UNIT
        own = (seat % 2 == 0) | (opponent == SELF)
        by_cards.setdefault(target.shape[1], []).append((seen.shared[own], seen.each[own], target[own]))
    joined = (map(np.concatenate, zip(*samples, strict=True)) for samples in by_cards.values())
    return [(shared, each, target) for shared, each, target in joined]


def main() -> None:
    options = parse_options(__doc__, 800_000, 5e-4)
    rng = np.random.default_rng(options.seed)
    network = widened(load(options.start) if options.start else None, options.players, rng)
    train(network, lambda: practise(network, options.players, rng), ROUNDS_AT_ONCE, options, rng, CONTRAST)


if __name__ == "__main__":
    main()
