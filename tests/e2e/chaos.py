"""Kills a referee at random moments, and resumes it each time: `python -m tests.e2e.chaos [KILLS]`."""

import random
import signal
import sys
import tempfile
import time
from pathlib import Path

from tests.e2e.referee import Referee, faults_of, is_alive
from tests.e2e.support import brisca, run_json, wait_for

STORED = "SELECT first || '-' || second || '-' || deal || char(96 + leg), digest FROM matches"


def chaos(folder, kills, matches, seed=0, flags=("--rounds-to-win", 1, "--concurrency", 1)):
    """Returns how many kills fell before the tournament's end, and how many child workers it killed."""
    event = ("house:random", "house:greedy", "twin=house:random", "--seed", "chaos", "--matches", matches)
    event += flags
    rng, out = random.Random(seed), folder / "chaos"
    known, landed, others = {}, 0, 0
    for kill in range(kills):
        with Referee(out, *(() if kill else event)) as referee:
            wait_for((out / "brisca.db").exists)
            if rng.random() < 0.7:  # The rest fall in start-up.
                wait_for(
                    lambda r=referee, k=known: r.process.poll() is not None or len(r.query(STORED)) > len(k)
                )
                time.sleep(rng.uniform(0, 0.15))
            else:
                time.sleep(rng.uniform(0, 1))
            if referee.process.poll() is not None:
                break
            processes = referee.descendants()
            if (further := referee.further_processes()) and rng.random() < 0.5:
                rng.choice(further).kill()
                others += 1
                time.sleep(rng.uniform(0, 1))
            referee.process.send_signal(signal.SIGSTOP)
            processes += referee.descendants()
            referee.process.kill()
            referee.process.wait()
        wait_for(lambda processes=processes: not any(map(is_alive, processes)))
        rows = referee.query(STORED)
        stored = dict(rows)
        assert len(stored) == len(rows), "a match is stored twice"
        assert known.items() <= stored.items(), "a stored match was lost or changed"
        reported = [event["match"] for event in referee.events("match")]
        assert len(set(reported)) == len(reported), "a match was reported twice"
        assert set(reported) <= set(stored), "a reported match was lost"
        known = stored
        landed += len(stored) < 3 * matches
    with Referee(out) as referee:
        resumed = referee.result(900)
    assert resumed["matches"] == 3 * matches
    assert not any(faults_of(resumed).values())
    assert resumed["fingerprint"] == run_json(*event, "--out", folder / "calm")["fingerprint"]
    brisca("verify", out)
    return landed, others


if __name__ == "__main__":
    half = (int(sys.argv[1]) if sys.argv[1:] else 50) // 2
    seed = random.randrange(10**6)
    print(f"Seed {seed}")
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as several:
        assert chaos(Path(one), half, 120 * half, seed) == (half, 0)
        landed, others = chaos(Path(several), half, max(120 * half, 2000), seed, ("--concurrency", 2))
    assert landed == half and others, f"{landed} kills fell before the end, and {others} on child workers"
    print(f"{2 * half} kills, and {others} of child workers.")
    print("No match was lost or doubled, no process was left, and the fingerprints are those of calm runs.")
