"""Twenty teams submit to an arena while its builders and the arena itself are killed and its disk fills.

Run `python -m tests.benchmarks.hostile_machine [SECONDS]`. It exits with 1 if a submission that the arena
acknowledged ends otherwise than its bot deserves, or if a hosted bot loses a match by a fault or a walkover.
"""

import contextlib
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import grpc
import psutil

from brisca.v1 import arena_pb2
from tests.arena.hosting import HostingArena, built_by, python_bot, reason
from tests.arena.small_disk import SmallDisk
from tests.benchmarks.measuring import Figure, report

TEAMS = [f"team{number}" for number in range(20)]
KINDS = [
    (lambda mark: python_bot(f"# {mark}"), None),
    (
        lambda mark: built_by(f"import time; time.sleep(2); open('pad', 'wb').write(bytes(2**23)) # {mark}"),
        None,
    ),
    (lambda mark: python_bot(f"# {mark}", requirements__txt=""), None),
    (lambda mark: built_by(f"raise SystemExit('does not compile') # {mark}"), "does not compile"),
    (lambda mark: python_bot(f"# {mark}", move="1 / 0"), "ZeroDivisionError"),
]
"""Each kind of bot, with the words that its refusal must have, or None if it is to be accepted."""
CHANCES = {"submit": 0.3, "kill a builder": 0.12, "kill the arena": 0.02, "change the disk": 0.04}
"""How likely each event is in any second."""


class Soak:
    def __init__(self, arena, disk):
        self.arena, self.disk = arena, disk
        self.chance = random.Random(1)
        self.events = Counter()
        self.acknowledged = {}

    def submit(self):
        make, refusal = self.chance.choice(KINDS)
        team = TEAMS[self.events["submit"] % len(TEAMS)]
        try:
            self.acknowledged[self.arena.send(team, make(self.events["submit"]))] = refusal
        except grpc.RpcError:
            self.events["uploads turned away at once"] += 1

    def kill_a_builder(self):
        with contextlib.suppress(psutil.Error, IndexError):
            self.chance.choice(self.arena.descendants("brisca.arena.builder")).kill()
            self.events["builders killed"] += 1

    def kill_the_arena(self):
        self.arena.process.kill()
        self.events["times that the arena was killed"] += 1

    def change_the_disk(self):
        """Leave room for everything, or only for uploads, or only for results, or for nothing at all."""
        leaving = [500, None, 0, None, 50, None][self.events["change the disk"] % 6]
        self.disk.empty() if leaving is None else self.disk.fill(leaving)
        self.events["times that the disk was filled"] += leaving is not None

    def keep_the_arena_up(self):
        """An arena stops when it cannot store a result, so its organiser frees the disk and starts it."""
        if (status := self.arena.process.poll()) is not None:
            self.events["times that a full disk stopped the arena"] += status > 0
            self.disk.empty()
            self.arena.channel.close()
            self.arena.start()

    def run(self, seconds):
        self.arena.register(*TEAMS)
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for event, chance in CHANCES.items():
                self.keep_the_arena_up()
                if self.chance.random() < chance:
                    getattr(self, event.replace(" ", "_"))()
                    self.events[event] += 1
            time.sleep(1)
        self.disk.empty()
        time.sleep(2)
        self.keep_the_arena_up()

    def figures(self):
        outcomes = {number: self.arena.outcome(number, 1200) for number in self.acknowledged}
        refused = {
            n for n, outcome in outcomes.items() if outcome.state == arena_pb2.SUBMISSION_STATE_REFUSED
        }
        wrong = [
            number
            for number, words in self.acknowledged.items()
            if (number in refused) != bool(words) or (words and words not in reason(outcomes[number]))
        ]
        for number in wrong:
            print(outcomes[number])
        for name in sorted(self.events.keys() - CHANCES.keys()):
            yield Figure(name, self.events[name])
        yield Figure("submissions acknowledged", len(outcomes))
        yield Figure("  accepted", len(outcomes) - len(refused))
        yield Figure("  refused", len(refused))
        yield Figure("  with a verdict that the bot did not deserve", len(wrong), at_most=0)
        league = self.arena.call("GetLeague").rows
        yield Figure("matches in the league", sum(row.won for row in league), at_least=1)
        yield Figure(
            "  forfeits and walkovers", sum(row.forfeits + row.walkovers for row in league), at_most=0
        )


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as scratch,
        SmallDisk(Path(scratch, "arena"), 3000) as small,
        HostingArena(
            Path(scratch, "arena"), top='every = "90s"\nmatches = 1', move="1s", disk=small
        ) as hosting,
    ):
        soak = Soak(hosting, small)
        soak.run(int(sys.argv[1]) if sys.argv[1:] else 600)
        sys.exit(report([list(soak.figures())]) > 0)
