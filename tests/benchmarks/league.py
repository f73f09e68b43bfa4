"""How often each way of gaming an arena's league ends first: `python -m tests.benchmarks.league [SEASONS]`.

The seasons are seeded. `tests/results/seasons.py` describes them.
"""

import sys

import numpy as np

from tests.results.seasons import STRATEGIES, ends_first, gain, honest, tournaments_to_the_top

if __name__ == "__main__":
    seasons = int(sys.argv[1]) if sys.argv[1:] else 1000
    honest_firsts = ends_first(honest, seasons)
    print(f"{honest_firsts.mean():6.1%}  plays honestly")
    for name, strategy in STRATEGIES.items():
        firsts = ends_first(strategy, seasons)
        print(
            "{:6.1%}  {} (gain {:+.1%}, standard error {:.1%})".format(
                firsts.mean(), name, *gain(firsts, honest_firsts)
            ),
            flush=True,
        )
    for tournaments, share in enumerate(np.bincount(tournaments_to_the_top(seasons)).cumsum() / seasons):
        print(f"{share:6.1%}  of teams that gain 100 Elo have been first within {tournaments} tournaments")
