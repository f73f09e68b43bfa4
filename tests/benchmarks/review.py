"""How true and how quick the review and the luck correction are.

    OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.review [speed | order | luck | savings | master]...

All but `speed` are seeded. It exits 1 on a miss.
"""

import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from brisca.review.luck import match_lucks
from brisca.review.summary import review
from brisca.rules import Rules
from brisca.stats.scores import Scores
from brisca.stats.sprt import Sprt, elo_of, expected_score
from brisca_bot.house import expert, greedy, heuristic, master, random
from tests.benchmarks import installs
from tests.benchmarks.measuring import Figure, measure, report
from tests.records.sample import make_folder
from tests.review.playing import ONE_ROUND, noisy, replays_of, resigning
from tests.web.support import page, serving_command

ROUNDS = 20_000
RESAMPLES = 2000


def speed():
    with tempfile.TemporaryDirectory() as scratch:
        folder = make_folder(Path(scratch), ("ana", "bo"), matches=300)
        # The release cannot read this version's database, and both can read an export.
        (export := Path(scratch, "all.jsonl")).write_text(measure("export", scratch).printed)
        old, run = (
            measure("review", export, "--bot", "ana", "--json", command=command)
            for command in (installs.released(), installs.current())
        )
        yield Figure("review of 1,000 rounds, s", run.seconds * 1000 / run.summary["rounds"], at_most=30)
        yield Figure("  its time over that of version 0.2.0", run.seconds / old.seconds, at_most=2)
        with serving_command("view", folder.path) as (url, _):
            page(url)
            times = []
            for deal in range(1, 21):
                began = time.perf_counter()
                page(f"{url}matches/1-2-{deal}a")
                times.append(time.perf_counter() - began)
    yield Figure("the slowest of 20 replays' pages, s", max(times), at_most=1)


def results(replays):
    """Bot a's results, and its luck."""
    sides = np.array([list(replay.seats).index("a") for replay in replays])
    won = np.array([replay.result.winning_side for replay in replays]) == sides
    return won.astype(float), np.array(match_lucks(replays)) * (1 - 2 * sides)


def order():
    bots = {
        "random": random.choose,
        "greedy": greedy.choose,
        "heuristic": heuristic.choose,
        "expert": expert.choose,
    }
    bots |= {
        f"{name} with {share:.0%} noise": noisy(bots[name], share)
        for name, share in (("greedy", 0.3), ("heuristic", 0.2), ("expert", 0.15))
    }
    apart = wrong = 0
    for first, second in itertools.combinations(bots, 2):
        replays = replays_of(bots[first], bots[second], 2000, duplicate=True)
        won = np.mean([replay.seats[replay.result.winning_side] == "a" for replay in replays])
        a, b = (review(name, replays[:300], 300).given_away for name in "ab")
        print(f"{first} against {second}: lead {won - 0.5:+.3f}, less given away {b - a:+.3f}")
        apart += abs(elo_of(won)) >= 50
        wrong += abs(elo_of(won)) >= 50 and (b > a) != (won > 0.5)
    yield Figure("pairs at least 50 Elo apart", apart)
    yield Figure("  in the wrong order", wrong, at_most=0)


def coverage(scores, truth, dice, matches=200):
    held = 0
    for _ in range(RESAMPLES):
        sample = Scores()
        for pair in dice.choice(scores, (matches // 2, 2)).tolist():
            sample.add(pair)
        _, low, high = sample.interval()
        held += low <= truth <= high
    return held / RESAMPLES


def wrong_verdicts(scores, dice, hypothesis):
    """Of tests in which the corrected scores' mean is one hypothesis, and the other is 30 Elo away."""
    true = elo_of(scores.mean())
    test, wrong = Sprt(true, true + 30) if hypothesis == "H0" else Sprt(true - 30, true), 0
    assert abs(expected_score(true) - scores.mean()) < 1e-9
    for _ in range(RESAMPLES):
        sample, verdict = Scores(), "undecided"
        while verdict == "undecided":
            for pair in dice.choice(scores, (256, 2)).tolist():
                sample.add(pair)
                if (
                    verdict := test.verdict(test.normal_llr(sample.groups, sample.mean, sample.scatter))
                ) != "undecided":
                    break
        wrong += verdict != hypothesis
    return wrong / RESAMPLES


def luck():
    pairings = {
        "heuristic against greedy": (heuristic.choose, greedy.choose),
        "greedy against random": (greedy.choose, random.choose),
        "a resigner against heuristic": (resigning, heuristic.choose),
    }
    for name, bots in pairings.items():
        won, lucks = results(replays_of(*bots, ROUNDS, seed=name))
        net, dice = won - lucks, np.random.default_rng(1)
        yield Figure(
            f"{name}: mean luck, in standard errors", abs(lucks.mean()) / lucks.std() * ROUNDS**0.5, at_most=3
        )
        yield Figure("  fall in variance", won.var() / net.var())
        yield Figure(
            "  intervals that hold the mean", coverage(net, net.mean(), dice), at_least=0.93, at_most=0.97
        )
        for hypothesis in ("H0", "H1"):
            yield Figure(
                f"  wrong verdicts under {hypothesis}", wrong_verdicts(net, dice, hypothesis), at_most=0.065
            )


def savings():
    def saving(a, b, matches, rules=ONE_ROUND, *, duplicate=False):
        won, lucks = (
            each.reshape(-1, 1 + duplicate).mean(axis=1)
            for each in results(replays_of(a, b, matches, rules, duplicate=duplicate))
        )
        return won.var() / (won - lucks).var()

    yield Figure("expert against itself", saving(expert.choose, expert.choose, 3000), at_least=2)
    yield Figure("expert against heuristic", saving(expert.choose, heuristic.choose, 2000))
    same = heuristic.choose
    yield Figure("heuristic against itself", saving(same, same, 4000))
    yield Figure("  in matches to three rounds", saving(same, same, 2000, Rules()))
    yield Figure("  in pairs", saving(same, same, 4000, Rules(4, 1)))
    yield Figure(
        "  with 10% noise in one, on duplicate deals", saving(same, noisy(same, 0.1), 4000, duplicate=True)
    )


def strength():
    for name, rules, least in (
        ("with the exchange", ONE_ROUND, 0.54),
        ("without", Rules(2, 1, False), 0.54),
        ("in pairs", Rules(4, 1), 0.53),
    ):
        won, _ = results(
            replays_of(master.choose, expert.choose, 10_000, rules, duplicate=True, seed="ladder")
        )
        yield Figure(f"master's share of 10,000 rounds against expert, {name}", won.mean(), at_least=least)
        yield Figure("  its standard error", won.reshape(-1, 2).mean(axis=1).std() / 5000**0.5)


if __name__ == "__main__":
    parts = {"speed": speed, "order": order, "luck": luck, "savings": savings, "master": strength}
    sys.exit(sum(report([list(parts[name]())]) for name in sys.argv[1:] or parts) > 0)
