"""The CPU time of each house bot's move in self-play, decoding the turn included.

OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.house_bots
"""

import importlib
import statistics
import time

from brisca.house_bots import HOUSE_BOTS
from brisca.rules import Match, Rules
from tests.kit.positions import live_turn

ROUNDS = 50
TARGET_MS = 20


def milliseconds(choose, players):
    for number in range(ROUNDS):
        match = Match(Rules(players, rounds_to_win=1), f"{number:064x}")
        while match.winning_side is None:
            turn = live_turn(match)
            start = time.process_time()
            action = choose(turn)
            yield 1000 * (time.process_time() - start)
            match.apply(action)


def main():
    for name in HOUSE_BOTS:
        choose = importlib.import_module(f"brisca_bot.house.{name}").choose
        for players in (2, 4):
            times = list(milliseconds(choose, players))
            mean = statistics.fmean(times)
            print(f"{name:10} {players} players: mean {mean:.3f} ms, most {max(times):.2f} ms")
            if mean > TARGET_MS:
                raise SystemExit(f"{name} is over its target of {TARGET_MS} ms a move")


if __name__ == "__main__":
    main()
