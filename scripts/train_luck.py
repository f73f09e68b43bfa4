"""Train the network that sees every hand, by TD(lambda) on rounds that house:expert's network plays."""

from importlib import resources
from pathlib import Path

import numpy as np
from training import Samples, deal, parse_options, train, untrained

from brisca.evaluation import features, luck
from brisca.evaluation.array_rules import BIT, NONE, Ints
from brisca.evaluation.luck import Positions
from brisca.evaluation.network import POINTS_UNIT, Network, load, worth
from brisca.evaluation.rounds import Rounds

ROUNDS_AT_ONCE = 512
LAYERS = (192, 64)
LAMBDA = 0.8
"""The lambda of TD(lambda), which is applied once for each card that is drawn."""


class WatchedRounds(Rounds):
    """Rounds that record the position after each card that is dealt or drawn, and after each later trick."""

    seen: list[tuple[Ints, Positions]]
    """The recorded positions, each with the seat that leads in it."""

    def watch(self, tricks: int, drawn: Ints) -> None:
        rows, size = np.arange(len(self.leader))[:, None], min(3, 40 // self.players - tricks)
        seats = (self.leader[:, None] + np.arange(self.players)) % self.players
        positions = Positions(
            BIT[self.hands[rows, seats, :size]].sum(axis=2),
            BIT[self.stock[:, tricks * self.players : -1]].sum(axis=1),
            np.where(tricks < self.draws, self.stock[:, -1], NONE),
            self.points[rows, seats[:, :2] % 2],
            self.has_won[rows, seats].astype(np.int64),
            self.exchange.astype(np.int64),
            np.full(len(rows), tricks),
        )
        steps = [positions]
        for place in range(drawn.shape[1] - 1, 0, -1):
            steps.append(steps[-1].moved(drawn[:, place], place % self.players))
        self.seen += [(self.leader, step) for step in reversed(steps)]

    def _finish_trick(self, rows: Ints) -> None:
        super()._finish_trick(rows)
        if self.hand_size:
            self.watch(
                self.trick, self.stock[:, :-1][:, (self.trick - 1) * self.players :][:, : self.players]
            )


def watched_rounds(player: Network, players: int, rng: np.random.Generator) -> WatchedRounds:
    rounds = deal(WatchedRounds, ROUNDS_AT_ONCE, players, 0.5, rng)
    seats = (rounds.leader[:, None] + np.arange(players)) % players
    dealt = rounds.hands[np.arange(ROUNDS_AT_ONCE)[:, None], seats]
    rounds.seen = []
    rounds.watch(0, dealt.transpose(0, 2, 1).reshape(ROUNDS_AT_ONCE, -1))
    while rounds.hand_size > 1:
        rounds.play(worth(*player.predict(features.describe(rounds))).argmax(axis=1))
    while rounds.hand_size:
        rounds.play(np.zeros(ROUNDS_AT_ONCE, np.int64))
    return rounds


def practise(network: Network, player: Network, players: int, rng: np.random.Generator) -> Samples:
    rounds = watched_rounds(player, players, rng)
    # The returns are side 0's. A half is taken from the chance, so that negating it gives the other side's.
    half = np.array([0.5, 0], np.float32)
    returns = np.stack([rounds.margin() > 0, rounds.margin()], axis=1).astype(np.float32) - half
    samples = []
    for leader, positions in reversed(rounds.seen):
        sign, seen = (1 - 2 * (leader[:, None] % 2)).astype(np.float32), luck.describe(positions)
        target = sign * returns + half
        target[:, 1] = (target[:, 1] - seen.margin[:, 0]) / POINTS_UNIT
        samples.append((seen.shared, seen.each, target[:, None]))
        values = sign * (np.concatenate(network.predict(seen), axis=1) - half)
        returns = values + LAMBDA * (returns - values)
    shared, each, target = map(np.concatenate, zip(*samples, strict=True))
    return shared, each, target


def main() -> None:
    options = parse_options(__doc__, 600_000, 1.5e-3)
    rng, players = np.random.default_rng(options.seed), options.players
    player = load(Path(str(resources.files("brisca_bot.house.expert")), f"players{players}.npz"))
    network = (
        load(options.start) if options.start else untrained(luck.SHARED, luck.each_size(players), LAYERS, rng)
    )
    train(network, lambda: [practise(network, player, players, rng)], ROUNDS_AT_ONCE, options, rng)


if __name__ == "__main__":
    main()
