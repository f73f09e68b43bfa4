"""Whether the review's advice makes bots stronger, by as much as it says.

    OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.advice

Each bot is reviewed on its rounds against house:heuristic, and the advice is pasted in as it is. The old and
the new bot then play that opponent on the same fresh deals, and also each other. It is seeded, and exits with
1 on a miss.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from brisca.review.summary import review
from brisca_bot import play
from brisca_bot.house import heuristic, master
from tests.kit.test_pages import blocks
from tests.review.playing import ONE_ROUND, STARTER, bot_from, calling, never_exchanging, noisy, replays_of

REVIEWED, FRESH = 2000, 10_000
STANDARD_ERROR = (0.5 / FRESH) ** 0.5
"""The largest that it can be for a difference of two shares of independent rounds."""
FIRST_BOT, RULES_BOT = blocks("tutorial.md", "python")[:2]
BOTS = {
    "the tutorial's first bot": partial(bot_from, FIRST_BOT),
    "the starter": partial(bot_from, STARTER),
    "the starter with 10% random moves": partial(calling, noisy(bot_from(STARTER), 0.1)),
    "heuristic with 15% random moves": partial(calling, noisy(heuristic.choose, 0.15)),
    "the tutorial's rules": partial(bot_from, RULES_BOT),
    "heuristic without the exchange": partial(calling, never_exchanging),
    "heuristic": partial(calling, heuristic.choose),
}
"""For each bot, a function that makes it with the given advice pasted in."""


def advice_for(choose, rounds, seed):
    return review("a", replays_of(choose, heuristic.choose, rounds, duplicate=True, seed=seed), rounds).advice


def share_won(bot, opponent):
    return play(bot, opponent, matches=FRESH, seed="fresh", rules=ONE_ROUND).won / FRESH


def row_of(name):
    """The bot's row of the table, and whether it meets every target."""
    make = BOTS[name]
    before, cells, passes = share_won(make(), heuristic.choose), [], True
    for rounds in (REVIEWED, 400):
        advice = advice_for(make(), rounds, name)
        predicted = sum(one.gain for one in advice)
        gain, lead = share_won(make(advice), heuristic.choose) - before, share_won(make(advice), make()) - 0.5
        cells += [len(advice), *(f"{100 * figure:+.1f}" for figure in (predicted, gain, lead))]
        passes &= min(gain, lead) > -2 * STANDARD_ERROR and min(gain, lead) >= predicted / 2
        passes &= name != "the starter" or min(gain, lead) >= 0.1
    return f"| {name} | {before:.1%} | {' | '.join(map(str, cells))} |", passes


def masters_row():
    advice = advice_for(master.choose, REVIEWED, "master")
    predicted = sum(one.gain for one in advice)
    return f"house:master gets {len(advice)} changes, for {100 * predicted:+.1f} points.", predicted < 0.01


if __name__ == "__main__":
    print("| bot | won before | changes | predicted | gained | against its old self | from 400 rounds")
    with ProcessPoolExecutor(2) as pool:
        masters, results = pool.submit(masters_row), []
        for line, passes in [*pool.map(row_of, BOTS), masters.result()]:
            print(line + "  MISSED" * (not passes), flush=True)
            results.append(passes)
    sys.exit(not all(results))
