"""How well a Swiss finds the best eight of 128 bots, against a round robin of as many matches.

Run `python -m tests.benchmarks.swiss [RUNS]`. It is seeded.
Matches are independent, and bots enter in random order. It also times the pairing of a large field.
"""

import math
import statistics
import sys
import time

import numpy as np

from tests.tournament.imagined import format_for, played_out

BOTS, BEST = 128, 8
SPREAD = 200
"""The standard deviation of the bots' true Elo."""


def chances(dice):
    elo = dice.normal(0, SPREAD, BOTS)
    return set(np.argsort(-elo)[:BEST]), 1 / (1 + 10 ** ((elo[None] - elo[:, None]) / 400))


def round_robin(dice, chance, matches):
    won = np.triu(dice.binomial(matches, chance), 1)
    wins = won.sum(axis=1) + np.triu(matches - won, 1).sum(axis=0)
    return np.argsort(-wins, kind="stable")[:BEST]


def swiss(dice, chance, matches, rounds):
    format = format_for(BOTS, schedule="swiss", matches=matches, swiss_rounds=rounds)
    played = played_out(
        format, lambda one, other: dice.binomial(matches, chance[one.number - 1, other.number - 1])
    )
    merits = {bot: [*merit, 0] for bot, merit in format.merits(played).items()}
    for meeting in (meeting for meetings in played for meeting in meetings):
        for side, won in zip(meeting.sides, meeting.won, strict=True):
            merits[side][-1] += won
    return [bot.number - 1 for bot in sorted(merits, key=merits.get, reverse=True)[:BEST]]


def seconds_to_pair(bots, rounds):
    """The mean over the rounds."""
    dice, format = (
        np.random.default_rng(0),
        format_for(bots, schedule="swiss", matches=4, swiss_rounds=rounds),
    )
    began = time.perf_counter()
    played_out(format, lambda *_: dice.binomial(4, 0.5))
    return (time.perf_counter() - began) / rounds


def main(runs):
    pairings = math.comb(BOTS, 2)
    plans = [("round robin", matches, None) for matches in (1, 2, 8)]
    plans += [("swiss", matches, 9) for matches in (4, 14, 28, 112)] + [("swiss", 14, 18)]
    for name, matches, rounds in plans:
        found = []
        for run in range(runs):
            dice = np.random.default_rng(run)
            best, chance = chances(dice)
            chosen = swiss(dice, chance, matches, rounds) if rounds else round_robin(dice, chance, matches)
            found.append(len(best & set(chosen)))
        total = matches * (rounds * BOTS // 2 if rounds else pairings)
        error = statistics.stdev(found) / math.sqrt(runs)
        plan = f"{name}, {rounds or '-'} rounds, {matches} a pairing, {total:,} matches"
        print(f"{plan}: {statistics.fmean(found):.2f} ± {error:.2f}")
    print(f"pairing a round of 1,000 bots: {seconds_to_pair(1000, 12):.1f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
