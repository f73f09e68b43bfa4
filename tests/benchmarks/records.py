"""Reading a large tournament: `python -m tests.benchmarks.records`. It exits 1 if a target is missed."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from brisca.results.summary import summary_of
from brisca.results.tally import Tally
from brisca.stats.ratings import Ratings
from tests.benchmarks.measuring import Figure, report
from tests.e2e.support import BRISCA
from tests.records.sample import make_big_folder, make_folder

MATCHES = 200_000
RUNS = 5
DUEL = {"duel": {"sprt": None, "alpha": 0.05, "beta": 0.05}}

# A child's peak memory starts from its parent's, so the parent has to be a small process.
PEAK = """
import os, subprocess, sys
with open(sys.argv[1], "w") as output:
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[2:], stdout=output).pid, 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""


def median_seconds(work):
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def standings_seconds(folder):
    return median_seconds(lambda: subprocess.check_output([BRISCA, "standings", folder.path]))


def rate(store):
    tally = Tally(1)
    tally.update(store)
    Ratings(tally.deals())
    return tally


def peak_memories(path):
    """Of exporting a new tournament, and of verifying that export and the folder."""
    export, report = path / "replays.jsonl", path / "report"
    commands = [(export, "export", path), (report, "verify", export), (report, "verify", path)]
    return [
        int(subprocess.check_output([sys.executable, "-c", PEAK, output, BRISCA, *command]))
        for output, *command in commands
    ]


def figures(scratch):
    folder = make_big_folder(scratch / "class", 60, MATCHES)
    with folder.open() as store:
        yield Figure(
            "rating 60 bots from 200,000 stored matches, s", whole := median_seconds(lambda: rate(store))
        )
        tally = rate(store)
        refresh = median_seconds(lambda: (tally.update(store), summary_of(store, tally, running=True)))
        yield Figure("  refreshing their summary, as a share of that", refresh / whole, at_most=0.25)
    yield Figure("brisca standings, 60 bots, s", standings_seconds(folder))
    folder = make_big_folder(scratch / "duel", 2, MATCHES, DUEL)
    yield Figure("brisca standings, a duel, s", standings_seconds(folder))
    small, large = (peak_memories(make_folder(scratch / str(n), "ab", matches=n).path) for n in (500, 5000))
    for name, before, after in zip(("export", "verify FILE", "verify DIR"), small, large, strict=True):
        yield Figure(f"brisca {name}: memory for ten times the matches, times", after / before, at_most=1.3)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(report([list(figures(Path(scratch)))]) > 0)


if __name__ == "__main__":
    main()
