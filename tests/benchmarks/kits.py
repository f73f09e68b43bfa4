"""Each gRPC kit's starter against house:random: `python -m tests.benchmarks.kits [LANGUAGE...]`.

It exits 1 if a target is missed. Rates are by the wall clock over the whole command, so they include the
start of the referee and of the bots, but not the build.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.client.scripted import ScriptedReferee
from tests.e2e.support import run_json
from tests.kits.projects import GRPC_KITS, build, new_project, start, words
from tests.kits.wayward import build_wayward, turn

RUNS = 3
MATCHES = 3000
NARROW_MATCHES = 100
LEAST_RATE = 10_000
LONGEST_HOLD_MS = 10


def moves_a_second(folder, *settings):
    with tempfile.TemporaryDirectory() as scratch:
        began = time.perf_counter()
        summary = run_json(folder, "house:random", *settings, "--out", Path(scratch, "out"))
        seconds = time.perf_counter() - began
    assert not any(sum(row["faults"].values()) for row in summary["standings"]), summary
    return summary["moves"] / seconds


def hold_ms(folder):
    """From sending a quick turn and a slow one together, to the reply to the quick one."""
    waits = []
    with ScriptedReferee() as referee, start(folder, **referee.environment) as bot:
        stream = referee.accept()
        stream.welcome()
        for number in range(1, 30, 2):
            began = time.perf_counter()
            stream.send(turns=[turn(number), turn(number + 1, "slow")])
            assert len(stream.replies(1)) == 1
            waits.append(1000 * (time.perf_counter() - began))
            stream.replies(1)
        stream.end()
        bot.wait()
    return statistics.median(waits)


def measure(language, scratch):
    folder = new_project(language, scratch)
    hold = None
    if language in GRPC_KITS:
        hold = hold_ms(build_wayward(language, folder, scratch / "wayward"))
    build(folder)
    (folder / "bot.toml").write_text(f"run = {json.dumps(words(folder, 'run'))}\n")
    wide = statistics.median(moves_a_second(folder, "--matches", MATCHES) for _ in range(RUNS))
    narrow = moves_a_second(folder, "--matches", NARROW_MATCHES, "--matches-at-once", 1)
    return wide, narrow, hold


def main():
    missed = False
    print(f"{'kit':<12}{'moves/s':>9}{'at width 1':>12}{'hold, ms':>10}")
    for language in sys.argv[1:] or ("python", *GRPC_KITS):
        with tempfile.TemporaryDirectory() as scratch:
            wide, narrow, hold = measure(language, Path(scratch))
        # Only wider batches can make a bot this much faster than it is with one match at a time.
        met = wide >= max(LEAST_RATE, 2 * narrow) and (hold or 0) <= LONGEST_HOLD_MS
        missed |= not met
        held = f"{hold:.1f}" if hold else "-"
        print(f"{language:<12}{wide:>9,.0f}{narrow:>12,.0f}{held:>10}{'' if met else '  MISSED'}", flush=True)
    return missed


if __name__ == "__main__":
    sys.exit(main())
