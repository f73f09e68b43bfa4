"""How quickly an author can try things, on one core.

    python -m tests.benchmarks.simulators [play | numpy | typescript | go | java | rust | cpp]...

It exits 1 on a miss.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from brisca.wire.turns import turn_to_message
from brisca_bot import play
from brisca_bot.house import greedy, random
from brisca_bot.rl import Simulator
from brisca_bot.testing import make_turn
from tests.benchmarks.measuring import Figure, report, tournament
from tests.kits.probe import PROBES, build_from, running
from tests.kits.projects import GRPC_KITS, new_project

RUNS = 3
LEAST_RATE = 100_000
MATCHES = 1000
FIRST_TURN = make_turn(hand="1o 5c 7e", face_up="3e")


def against_a_tournament(scratch):
    for number in range(RUNS):
        bots = ("a=house:greedy", "b=house:random")
        run = tournament(scratch / str(number), *bots, "--matches", MATCHES, "--seed", 1)
        began = time.perf_counter()
        play(greedy.choose, random.choose, matches=MATCHES, seed=1)  # The same matches.
        seconds = time.perf_counter() - began
        yield [
            Figure("play, moves/s", run.summary["moves"] / seconds),
            Figure("  against a tournament", run.seconds / seconds, at_least=2),
        ]


def simulator():
    rng = np.random.default_rng(1)
    for _ in range(RUNS):
        began = time.perf_counter()
        for _ in range(40):
            rounds = Simulator.sample(FIRST_TURN, 5000, rng)
            while not rounds.over.all():
                rounds.step(rounds.random_actions(rng))
        yield [Figure("NumPy, rounds/s", 200_000 / (time.perf_counter() - began), at_least=LEAST_RATE)]


def model(language, scratch):
    folder = build_from(PROBES, language, new_project(language, scratch), scratch / "probe")
    turn = turn_to_message(FIRST_TURN.view, "play out", 300_000)
    least = None if language == "typescript" else LEAST_RATE
    with running(folder) as (_, stream, _):
        stream.ask(turn)  # Lets Java and Node compile their hot code.
        for _ in range(RUNS):
            began = time.perf_counter()
            assert not stream.ask(turn)[0].error
            yield [Figure(f"{language}, rounds/s", turn.seed / (time.perf_counter() - began), at_least=least)]


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    misses = 0
    for name in sys.argv[1:] or ("play", "numpy", *GRPC_KITS):
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            parts = {"play": against_a_tournament(scratch), "numpy": simulator()}
            misses += report(list(parts.get(name) or model(name, scratch)))
    return misses > 0


if __name__ == "__main__":
    sys.exit(main())
