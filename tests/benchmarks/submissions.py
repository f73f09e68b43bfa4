"""Sixty teams submit 200 versions in ten minutes while the league runs.

Run `python -m tests.benchmarks.submissions`. It exits 1 if memory or descriptors peak over 5% higher in the
last third than in the one before, if a version is refused, or if a bot has a fault.
"""

import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil

from tests.arena.hosting import HostingArena, accepted, python_bot
from tests.benchmarks.measuring import Figure, report

TEAMS, VERSIONS, SECONDS = 60, 200, 600
LEAGUE = 'every = "30s"\nmatches = 1'


def sample(arena, samples, stop):
    server = psutil.Process(arena.process.pid)
    while not stop.wait(2):
        samples.append((server.memory_info().rss / 2**20, server.num_fds()))
        if len(samples) % 30 == 0:
            memory, descriptors = map(statistics.median, zip(*samples[-30:], strict=True))
            figures = arena.metrics()
            matches = figures['brisca_matches_total{ending="played"}']
            pending = figures["brisca_submissions_pending"]
            print(f"{memory:.0f} MiB, {descriptors:.0f} descriptors", end=", ")
            print(f"{matches:,.0f} matches, {pending:.0f} pending", flush=True)


def seconds_to_be_active(arena, mark):
    began = time.monotonic()
    arena.host(team0=python_bot(f"# {mark}"))
    return time.monotonic() - began


def soak(arena):
    idle = seconds_to_be_active(arena, "idle")
    # Every team's first version comes at once, so that the field is whole for most of the run.
    due = [0] * TEAMS + [SECONDS * (later + 1) / (VERSIONS - TEAMS) for later in range(VERSIONS - TEAMS)]
    samples, stop, sent, began = [], threading.Event(), [], time.monotonic()
    threading.Thread(target=sample, args=(arena, samples, stop), daemon=True).start()
    for number in range(VERSIONS):
        time.sleep(max(began + due[number] - time.monotonic(), 0))
        sent.append(arena.send(f"team{number % TEAMS}", python_bot(f"# {number}")))
    for number in sent:
        accepted(arena.outcome(number, SECONDS))
    stop.set()
    yield Figure("all versions are accepted after, s", time.monotonic() - began)
    yield Figure("with an empty queue and no league, a bot is active in, s", idle, at_most=20)
    yield Figure(
        "  while the league runs",
        statistics.median(seconds_to_be_active(arena, mark) for mark in "abc"),
        at_most=20,
    )
    third = len(samples) // 3
    for what, values in zip(("MiB", "descriptors"), zip(*samples, strict=True), strict=True):
        before, last = max(values[-2 * third : -third]), max(values[-third:])
        yield Figure(f"most {what} in the last third", last)
        yield Figure("  over the middle third's", last / before, at_most=1.05)
    yield Figure("tournaments", len(arena.events("tournament_started")))
    yield Figure("matches", len(arena.events("match")))
    yield Figure("faults", len(arena.events("fault")), at_most=0)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        HostingArena(Path(scratch, "arena"), "--metrics", "127.0.0.1:0", top=LEAGUE, move="1s") as hosting,
    ):
        sys.exit(report([list(soak(hosting))]) > 0)
