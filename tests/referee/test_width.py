import pytest

from brisca.referee.batching import ALLOWANCE, Pace
from brisca.v1 import match_pb2
from tests.referee.harness import Bench, Wire, in_loop


@in_loop
def test_a_quick_bot_doubles_its_width_up_to_what_it_asked_for():
    bench = Bench()
    ana = bench.connect(matches_at_once=12)
    bench.start(ana)
    widths = []
    for _ in range(6):
        widths.append(ana.connection.width.turns)
        bench.exchange(ana)
    assert widths == [1, 2, 4, 8, 12, 12]


@pytest.mark.parametrize(
    ("launched", "seconds", "terms", "width"),
    [
        (True, 0.005, {}, 2),
        (True, 0.007, {}, 1),
        (False, 0.005, {}, 32),
        (False, 0.15, {}, 1),
        (False, 0.15, {"move": None}, 1),
        (False, 0.15, {"lag": 0.2}, 256),
        (False, 0.0, {"move": 0.0, "bank": 60.0}, 1),
    ],
)
@in_loop
def test_width_goes_only_as_far_as_a_batch_stays_short(launched, seconds, terms, width):
    bench = Bench(**terms)
    ana = bench.connect(launched=launched, matches_at_once=256)
    bench.start(ana)
    for _ in range(12):
        bench.exchange(ana, seconds)
    assert ana.connection.width.turns == width


@pytest.mark.parametrize(
    ("message", "thinking", "parallel_turns", "matches", "width"),
    [
        (0.0005, 0.0, 1, 64, 64),
        (0.003, 0.0, 1, 64, 64),
        (0.006, 0.0, 1, 64, 64),
        (0.005, 0.001, 1, 64, 64),
        (0.0005, 0.003, 1, 64, 4),
        (0.0005, 0.005, 1, 64, 2),
        (0.0005, 0.008, 1, 64, 1),
        (0.0005, 0.005, 32, 1, 32),
    ],
)
@in_loop
def test_slow_messages_are_not_taken_for_a_slow_bot(message, thinking, parallel_turns, matches, width):
    bench = Bench()
    ana = bench.connect(launched=True, matches_at_once=64, parallel_turns=parallel_turns)
    bench.start(ana, matches)
    for _ in range(12):
        bench.exchange(ana, message + thinking * len(ana.turns))
    assert ana.connection.width.turns == width


@pytest.mark.parametrize("threaded", [False, True])
@in_loop
def test_only_a_threaded_bot_gets_turns_while_one_is_open(threaded):
    bench = Bench()
    ana = bench.connect(matches_at_once=4, parallel_turns=4, threaded=threaded)
    bench.start(ana)
    bench.start(ana)
    assert len(ana.turns) == 1 + threaded


@in_loop
def test_a_bot_that_turns_slow_after_widening_is_pinned_and_not_charged():
    bench = Bench(move=0.4)
    ana = bench.connect(matches_at_once=16)
    bench.widen(ana, 16)
    for _ in range(16):
        bench.wait(0.2)
        ana.answer(1)
        bench.other.answer()
    assert not bench.failures
    assert ana.connection.width.turns == 1
    for _ in range(20):
        bench.exchange(ana)
        assert len(ana.turns) == 1


@in_loop
def test_a_timeout_during_a_batch_is_free_once_and_the_backlog_is_not_charged():
    bench = Bench()
    ana = bench.connect(matches_at_once=8)
    bench.widen(ana, 8)
    bench.wait(1.5)
    for left in range(8, 0, -1):
        assert (len(ana.turns), bench.failures) == (left, [])
        bench.wait(0.9)
        ana.answer(1)
    assert [turn.clock.move_ms for turn in ana.turns] == [1000]
    bench.wait(1.1)
    assert [fault.kind for fault in bench.faults] == [match_pb2.FAULT_KIND_TIMEOUT]


@in_loop
def test_a_crash_during_a_batch_is_free_and_the_next_costs_one_match():
    bench = Bench()
    ana = bench.connect(launched=True, matches_at_once=8)
    bench.widen(ana, 8)
    for faults in (0, 1):
        bench.wait(0.5)
        ana.bot.process_ended("exited with status 3")
        bench.wait(3)
        assert len(bench.faults) == faults
        ana = Wire(bench, ana.bot, matches_at_once=8)
        assert [turn.clock.move_ms for turn in ana.turns] == [1000]
        assert len(ana.connection.matches) == 8 - faults
    assert (bench.faults[0].kind, bench.faults[0].detail) == (
        match_pb2.FAULT_KIND_CRASH,
        "ana exited with status 3",
    )


@in_loop
def test_a_model_is_charged_once_for_its_batch_and_its_timeout_is_one_setback():
    bench = Bench(move=0.4)
    ana = bench.connect(matches_at_once=256, parallel_turns=32)
    bench.start(ana, 32)
    for _ in range(5):
        bench.exchange(ana, 0.25)
    assert (bench.failures, ana.connection.width.turns) == ([], 32)
    bench.wait(0.5)
    assert len(bench.failures) > 1
    assert sum(failure.setback for failure in bench.failures) == 1


@in_loop
def test_a_launched_bot_waits_for_a_core_with_its_clock_stopped():
    bench = Bench(cores=1)
    ana, cy = bench.connect(launched=True), bench.connect("cy", launched=True)
    bench.start(ana)
    bench.start(cy)
    bench.wait(0.9)
    assert not cy.turns
    ana.answer()
    bench.wait(0.9)
    assert (len(cy.turns), bench.failures) == (1, [])


@in_loop
def test_a_match_that_is_called_off_costs_the_bot_that_was_thinking_on_it_nothing():
    bench = Bench(bank=2.0)
    ana = bench.connect(launched=True, matches_at_once=2)
    bench.widen(ana, 2)
    next(iter(ana.connection.matches)).call_off()
    for _ in range(2):
        bench.wait(2.8)
        ana.answer(1)
    assert (bench.failures, ana.bot.supervisor.replaced, len(bench.other.turns)) == ([], 0, 1)


@in_loop
def test_a_process_that_hangs_in_a_batch_is_replaced_once_however_long_the_next_takes_to_start():
    bench = Bench()
    ana = bench.connect(launched=True, matches_at_once=2)
    bench.widen(ana, 2)
    bench.wait(1.1)
    ana.bot.close("UNAVAILABLE", "its process is being replaced")
    bench.wait(30)
    assert (bench.failures, ana.bot.supervisor.replaced) == ([], 1)


@in_loop
def test_a_bot_that_always_has_more_to_do_still_gives_up_its_core():
    bench = Bench(cores=1)
    ana, cy = bench.connect(launched=True, matches_at_once=3), bench.connect("cy", launched=True)
    bench.start(ana, 3)
    bench.start(cy)
    ana.answer()
    assert (len(ana.turns), len(cy.turns)) == (0, 1)


def seconds_until_batches_return(bench, wire):
    began = bench.time
    bench.start(wire, 8)
    while wire.connection.width.turns == 1 and bench.time < began + 100:
        bench.wait(0.5)
        bench.start(wire)
        bench.exchange(wire)
        bench.exchange(wire)
    return bench.time - began


@pytest.mark.parametrize("bank", [0.0, 10.0])
@in_loop
def test_batches_return_after_a_stall_and_the_wait_doubles_each_time(bank):
    bench = Bench(bank=bank)
    ana = bench.connect(matches_at_once=999)
    bench.widen(ana, 8)
    waits = []
    for _ in range(3):
        bench.exchange(ana, 1.5)
        assert ana.connection.width.turns == 1
        waits.append(seconds_until_batches_return(bench, ana))
        for _ in range(3):
            bench.exchange(ana)
    assert (waits, bench.failures) == (pytest.approx([2, 4, 8], abs=0.6), [])


@in_loop
def test_a_bot_that_has_used_up_its_allowance_gets_no_more_batches():
    bench = Bench(bank=60.0)
    ana = bench.connect(matches_at_once=999)
    bench.widen(ana, 8)
    bench.exchange(ana, ALLOWANCE + 1.1)
    assert seconds_until_batches_return(bench, ana) >= 100
    ana.bot.pace.pardon()
    assert seconds_until_batches_return(bench, ana) < 1


@pytest.mark.parametrize("used", [0, 25])
@in_loop
def test_a_launched_bot_cannot_think_over_a_batch_for_longer_than_its_allowance(used):
    bench = Bench()
    ana = bench.connect(launched=True, matches_at_once=256)
    bench.widen(ana, 256)
    ana.bot.pace.forgiven, began = used, bench.time
    while not ana.bot.supervisor.replaced:
        bench.wait(0.9)
        ana.answer(1)
        bench.other.answer()
    assert bench.time - began == pytest.approx(1 + ALLOWANCE - used, abs=1)
    assert (bench.failures, ana.connection.width.turns) == ([], 1)


def test_jobs_that_share_a_process_report_its_lateness_once():
    pace, total = Pace(), 0.0
    pace.forgiven += 1
    for _ in range(3):  # One job reports and another begins, while a third is still running.
        total += pace.take_unreported()
        pace.take_total(total)
        total += pace.take_unreported()
    assert (total, pace.forgiven) == (1, 1)
