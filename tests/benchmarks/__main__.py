"""The referee's speed and size: `python -m tests.benchmarks [--runs N] [CASE...]`. It exits 1 on a miss."""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.cases import CASES
from tests.benchmarks.measuring import report


def run_once(case):
    with tempfile.TemporaryDirectory() as folder:
        return list(case(Path(folder)))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--runs", type=int, default=5)
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"of: {', '.join(CASES)}")
asked = parser.parse_args()
misses = sum(report([run_once(CASES[name]) for _ in range(asked.runs)]) for name in asked.cases or CASES)
sys.exit(misses > 0)
