"""What the machine does to a bot is not charged, and what the bot does to itself is."""

import pytest

from brisca.cpu_time import MOST_WAIT
from brisca.referee.clock import RefereeClock
from brisca.v1 import match_pb2
from brisca.v1.referee_pb2 import Reply
from tests.referee.harness import Bench, Supervisor, Wire, in_loop


class Waits:
    """A process that is ready to run throughout, and gets a core for `ran` seconds of that."""

    def __init__(self, ran):
        self.ran = ran

    def begin(self):
        pass

    def seconds(self, elapsed, *, finished):
        return max(elapsed - self.ran, 0)


def starved(bench, ran, monkeypatch):
    monkeypatch.setattr(Supervisor, "core_wait", Waits(ran))
    ana = bench.connect(launched=True)
    bench.start(ana)
    return ana


def times_of_seat_0(bench, ana):
    while not bench.replays:
        bench.exchange(ana)
    return [move.elapsed_us / 1e6 for move in bench.replays[0].rounds[0].moves if move.seat == 0]


@in_loop
def test_a_wait_for_a_core_is_not_charged(monkeypatch):
    bench = Bench(move=0.1)
    ana = starved(bench, 0.04, monkeypatch)
    bench.exchange(ana, 1.0)
    assert times_of_seat_0(bench, ana)[0] == pytest.approx(0.04)
    assert not bench.faults


@in_loop
def test_a_reply_is_late_if_the_work_was_too_long_even_so(monkeypatch):
    bench = Bench(move=0.1)
    ana = starved(bench, 0.04, monkeypatch)
    bench.wait(1.0)
    Supervisor.core_wait.ran = 0.15
    ana.answer()
    [fault] = bench.faults
    assert (fault.kind, fault.elapsed_ms, fault.credited_ms) == (match_pb2.FAULT_KIND_TIMEOUT, 150, 850)


@in_loop
def test_a_bot_that_never_gets_a_core_cannot_hold_up_its_match_for_ever(monkeypatch):
    bench = Bench(move=0.1)
    starved(bench, 0.0, monkeypatch)
    bench.wait(0.1 * MOST_WAIT)
    assert not bench.faults
    bench.wait(0.2)
    assert len(bench.faults) == 1


@in_loop
def test_ignored_replies_do_not_lower_the_recorded_time():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    bench.wait(0.5)
    turn = ana.turns.pop()
    answer = Reply(turn_id=turn.id, action=turn.legal_actions[0])
    ana.request(replies=[answer] * 50 + [Reply(turn_id=10**6)] * 50)
    assert times_of_seat_0(bench, ana)[0] == pytest.approx(0.5, abs=1e-4)


@in_loop
def test_a_stream_lost_while_the_referee_was_stopped_costs_no_time():
    bench = Bench(move=0.1)
    ana = bench.connect(instance_id="x")
    bench.start(ana)
    bench.time += 400
    ana.cut()
    bench.wait(3)
    back = Wire(bench, ana.bot, instance_id="x")
    assert back.turns[0].clock.move_ms >= 90
    assert not bench.failures


@pytest.mark.parametrize("ticks", [1, 2])
def test_the_coarse_timers_of_windows_are_no_stall(monkeypatch, ticks):
    now = 0.0
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        clock = RefereeClock(lambda: now)
    while now < 1:
        now += ticks / 64
        clock.beat()
    assert (clock.now(), clock.stalled()) == (1, 0)
    now += 1
    assert clock.stalled() > 0.95
