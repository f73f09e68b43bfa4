"""The seeded figures of docs/figures.md: `python -m tests.benchmarks.evidence`."""

import json
import tempfile
from pathlib import Path

from brisca.stats.sprt import Sprt
from tests.e2e.support import brisca
from tests.results.simulation import coverage, sequential_tests

MATCHES = 4000

# What an author compares: two versions that mostly agree.
SLIPPING = """
from brisca_bot import run
from brisca_bot.house.heuristic import choose

run(lambda turn: turn.rng.choice(turn.legal_actions) if turn.rng.random() < 0.02 else choose(turn))
"""


def print_saving(new, old, rounds_to_win, scratch):
    """A duplicate pair's variance, against that of two independent matches with the same chance of a win."""
    settings = (
        "--matches",
        MATCHES,
        "--rounds-to-win",
        rounds_to_win,
        "--move-time",
        "none",
        "--seed",
        "saving",
    )
    duel = json.loads(brisca("duel", new, old, *settings, "--json", cwd=scratch).stdout)["duel"]
    lost, split, won = (number / sum(duel["pairs"]) for number in duel["pairs"])
    score = won + split / 2
    variance = lost * score**2 + split * (0.5 - score) ** 2 + won * (1 - score) ** 2
    saving = 1 - variance / (score * (1 - score) / 2)
    print(
        f"{new} against {old}, first to {rounds_to_win}: {duel['elo']:+.0f} Elo, {split:.0%} of deals split, "
        f"{saving:.0%} of matches saved",
        flush=True,
    )


def print_errors(elo1, luck):
    test = Sprt(0, elo1)
    (alpha, pairs0), (power, pairs1) = (sequential_tests(test, lead, luck, 2000) for lead in (0, elo1))
    print(
        f"--sprt 0 {elo1}, {(1 + luck) / 2:.0%} of deals split: H1 accepted wrongly {alpha:.1%}, "
        f"H0 {1 - power:.1%}, after {pairs0 + pairs1:.0f} matches",
        flush=True,
    )


def main():
    for deals, luck in (("independent", None), ("duplicate", 0.35)):
        for bots in (2, 6, 20):
            print(
                f"coverage, {deals} deals, {bots} bots: {coverage(bots, luck, 12_000 // bots):.1%}",
                flush=True,
            )
    for elo1, luck in ((50, 0), (20, 0), (10, 0.7)):
        print_errors(elo1, luck)
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "slipping.py").write_text(SLIPPING)
        for new, old in (
            ("greedy", "house:random"),
            ("heuristic", "house:greedy"),
            ("heuristic", "slipping.py"),
        ):
            for rounds_to_win in (1, 3):
                print_saving(f"house:{new}", old, rounds_to_win, scratch)


if __name__ == "__main__":
    main()
