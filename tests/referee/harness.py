"""A referee with a clock that the test winds, and streams that are lists."""

import asyncio
import functools
import math

from brisca.match.settings import MatchSettings, ScheduledMatch
from brisca.referee.clock import BEAT, RefereeClock
from brisca.referee.live_match import LiveMatch
from brisca.referee.player import Player
from brisca.referee.runtime import Runtime
from brisca.rules import Rules
from brisca.v1 import replay_pb2
from brisca.v1.referee_pb2 import Hello, PlayRequest, PlayResponse, Reply


def in_loop(test):
    @functools.wraps(test)
    def run(*arguments, **options):
        async def main():
            test(*arguments, **options)

        asyncio.run(main())

    return run


class Wire:
    def __init__(self, bench, bot, **hello):
        self.bench, self.bot = bench, bot
        self.turns, self.notices, self.status = [], [], None
        self.connection = bot.connect(self, Hello(**hello))
        bench.settle()

    def send(self, data):
        response = PlayResponse.FromString(data)
        self.turns += response.turns
        self.notices += response.notices

    def close(self, status, message):
        self.status = self.status or status

    def answer(self, count=None):
        turns = self.turns[:count]
        del self.turns[: len(turns)]
        if turns:
            self.request(replies=[Reply(turn_id=turn.id, action=turn.legal_actions[0]) for turn in turns])

    def request(self, **fields):
        waste = self.connection.receive(PlayRequest(**fields).SerializeToString())
        self.bench.settle()
        return waste

    def cut(self):
        self.bot.disconnect(self.connection, "the test cut it")
        self.bench.settle()


class Supervisor:
    replaced = 0
    core_wait = None

    def output(self):
        return "last words"

    def cure_for(self, error):
        return ""

    def pause_others(self):
        pass

    def resume(self):
        pass

    def replace(self):
        self.replaced += 1


class Bench:
    def __init__(self, cores=8, **terms):
        self.time = 100.0
        self.runtime = Runtime(self, cores, RefereeClock(lambda: self.time))
        clock = {"move": 1.0, "bank": 0.0, "lag": 0.0}
        self.terms = MatchSettings("test", Rules(rounds_to_win=1), **clock | terms)
        self.replays, self.failures, self.events = [], [], []

    def info(self, event, **fields):
        self.events.append((event, fields))

    def faulted(self, match, side, failure):
        self.failures.append(failure)

    def finished(self, match, result):
        self.replays.append(replay_pb2.Replay.FromString(result.replay))

    def failed(self, error):
        raise error

    def settle(self):
        self.runtime.settle()
        if self.runtime.broken.done():
            self.runtime.broken.result()

    def wait(self, seconds):
        beats = math.ceil(seconds / BEAT)
        for _ in range(beats):
            self.time += seconds / beats
            self.runtime.clock.beat()
            self.settle()

    def connect(self, name="ana", launched=False, **hello):
        return Wire(self, Player(self.runtime, name, supervisor=Supervisor() if launched else None), **hello)

    def start(self, wire, count=1):
        """Matches against instant opponents, each brought to the first turn of `wire`, in seat 0."""
        self.other = getattr(self, "other", None) or self.connect(
            "bo", matches_at_once=999, parallel_turns=999
        )
        for _ in range(count):
            number = next(self.runtime.serials)
            fixture = ScheduledMatch(f"m{number}", (wire.bot.name, "bo"), "b" * 64)  # Seat 0 leads this deal.
            LiveMatch(self.runtime, self.terms, fixture, [wire.connection, self.other.connection], self)
        self.settle()

    def exchange(self, wire, seconds=0.0):
        self.wait(seconds)
        wire.answer()
        while self.other.turns:
            self.other.answer()

    def widen(self, wire, matches):
        """Play a match at once, which earns the width, and then open a turn in each of many."""
        self.start(wire)
        while not self.replays:
            self.exchange(wire)
        self.replays.clear()
        self.start(wire, matches)
        assert len(wire.turns) == matches

    @property
    def faults(self):
        return [fault for replay in self.replays for fault in replay.faults]
