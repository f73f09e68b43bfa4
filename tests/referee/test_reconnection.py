import pytest

from brisca.v1 import match_pb2
from tests.referee.harness import Bench, Wire, in_loop


@pytest.mark.parametrize("half_open", [False, True])
@in_loop
def test_the_same_instance_gets_its_seats_and_turns_with_the_clock_still_running(half_open):
    bench = Bench(bank=1.0)
    old = bench.connect(instance_id="x")
    bench.start(old)
    if not half_open:
        old.cut()
    bench.wait(1.25)
    new = Wire(bench, old.bot, instance_id="x")
    assert old.status == ("ABORTED" if half_open else None)
    assert new.notices == old.notices
    (turn,) = new.turns
    assert turn.id != old.turns[0].id
    assert turn.observation == old.turns[0].observation
    assert (turn.clock.move_ms, turn.clock.bank_ms) == (0, 750)
    bench.wait(0.8)
    assert [fault.kind for fault in bench.faults] == [match_pb2.FAULT_KIND_TIMEOUT]


@in_loop
def test_another_copy_inherits_seats_only_from_a_stream_that_has_ended():
    bench = Bench()
    first = bench.connect(instance_id="x")
    bench.start(first)
    second = Wire(bench, first.bot, instance_id="y")
    bench.wait(0.2)
    assert not second.turns
    first.cut()
    bench.wait(0.5)
    assert second.turns[0].observation == first.turns[0].observation
    assert second.turns[0].clock.move_ms < 500
    while not bench.replays:
        bench.exchange(second)
    assert not bench.faults


@in_loop
def test_an_heir_takes_no_more_matches_than_it_can_keep_apart():
    bench = Bench()
    first = bench.connect(matches_at_once=4)
    bench.widen(first, 4)
    first.cut()
    second = Wire(bench, first.bot)
    while len(bench.replays) < 4:
        assert len(second.connection.matches) == 1
        bench.exchange(second)
    assert not bench.faults
    assert first.bot.connections == [second.connection]


@in_loop
def test_an_outage_costs_a_wide_bot_one_match_and_the_rest_wait_for_it():
    bench = Bench(join=20.0)
    ana = bench.connect(matches_at_once=8, instance_id="x")
    bench.widen(ana, 8)
    ana.cut()
    bench.wait(15)
    assert [(failure.kind, failure.setback) for failure in bench.failures] == [
        (match_pb2.FAULT_KIND_DISCONNECT, True)
    ]
    back = Wire(bench, ana.bot, instance_id="x")
    while len(bench.replays) < 8:
        bench.exchange(back)
    assert len(bench.faults) == 1


@pytest.mark.parametrize("move", [1.0, None])
@in_loop
def test_begun_matches_are_forfeited_once_the_wait_for_an_absent_bot_is_over(move):
    bench = Bench(join=3.0, move=move)
    ana = bench.connect(matches_at_once=4)
    bench.widen(ana, 4)
    ana.cut()
    bench.wait(6)
    endings = [replay.result.ending for replay in bench.replays]
    assert endings == [match_pb2.MATCH_ENDING_FORFEIT] * 4
    assert sum(fault.abandoned for fault in bench.faults) == (3 if move else 4)
    assert {replay.result.winning_side for replay in bench.replays} == {1}
    assert not bench.other.connection.matches


@in_loop
def test_a_launched_bot_that_dies_as_its_clock_runs_out_has_crashed():
    bench = Bench(move=0.1)
    ana = bench.connect(launched=True)
    bench.start(ana)
    ana.cut()
    bench.wait(0.5)
    ana.bot.process_ended("exited with status 1")
    assert [fault.kind for fault in bench.faults] == [match_pb2.FAULT_KIND_CRASH]


@in_loop
def test_a_launched_bot_that_lives_on_without_a_stream_is_charged_and_replaced():
    bench = Bench(move=0.1)
    ana = bench.connect(launched=True)
    bench.start(ana)
    ana.cut()
    bench.wait(1.1)
    assert [fault.kind for fault in bench.faults] == [match_pb2.FAULT_KIND_DISCONNECT]
    assert ana.bot.supervisor.replaced == 1


@in_loop
def test_calling_again_does_not_hide_how_long_a_batch_has_taken():
    bench = Bench()
    ana = bench.connect(matches_at_once=4, instance_id="x")
    bench.widen(ana, 4)
    for _ in range(2):
        bench.wait(0.9)
        ana.answer(1)
        bench.other.answer()
        ana = Wire(bench, ana.bot, instance_id="x")
    assert (ana.bot.pace.late_batches, bench.failures) == (1, [])


@in_loop
def test_seats_that_no_copy_will_ever_have_room_for_are_given_up():
    bench = Bench(move=None, join=3.0)
    a1, b1 = bench.connect("a"), bench.connect("b")
    a2, b2 = Wire(bench, a1.bot), Wire(bench, b1.bot)
    for gone, staying in ((a1, b2), (b1, a2)):
        bench.other = staying
        bench.start(gone)
    a1.cut()
    b1.cut()
    bench.wait(9)
    assert bench.replays[0].result.ending == match_pb2.MATCH_ENDING_FORFEIT
    while len(bench.replays) < 2:
        assert a2.turns or b2.turns
        a2.answer()
        b2.answer()


@in_loop
def test_a_crowd_at_the_door_holds_up_new_matches_but_not_for_ever():
    bench = Bench()
    rush = []
    for _ in range(300):
        bench.runtime.arrive()
        rush.append(bench.runtime.in_a_rush)
        bench.wait(0.1)
    assert (rush[0], rush[30], rush[-1]) == (False, True, False)
