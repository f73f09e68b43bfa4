"""A match that has begun counts, however its bot leaves it."""

import pytest

from brisca.match.audit import WrongStep, audit
from brisca.referee.live_match import Failure
from brisca.v1 import match_pb2
from tests.referee.harness import Bench, in_loop

BENCHED = Failure(match_pb2.FAULT_KIND_TIMEOUT, "was benched")


def begun(**terms):
    bench = Bench(**terms)
    ana = bench.connect()
    bench.start(ana)
    for _ in range(3):
        bench.exchange(ana)
    return bench, ana, next(iter(ana.connection.matches))


def verified(replay):
    replay.match_id = replay.deal_id = "1-2-1"
    return audit(replay)


@pytest.mark.parametrize("strikes", [0, 5])
@in_loop
def test_a_withdrawn_side_forfeits_with_its_moves_kept_whatever_its_strikes(strikes):
    bench, _, match = begun(strikes=strikes)
    match.withdraw({0: BENCHED})
    [replay] = bench.replays
    assert (replay.result.ending, replay.result.winning_side) == (match_pb2.MATCH_ENDING_FORFEIT, 1)
    assert [(fault.seat, fault.abandoned) for fault in replay.faults] == [(0, True)]
    assert (replay.format_version, verified(replay).moves >= 6) == (2, True)


@in_loop
def test_only_an_abandoned_match_may_end_with_strikes_to_spare():
    bench, _, match = begun(strikes=5)
    match.withdraw({0: BENCHED})
    bench.replays[0].faults[0].abandoned = False
    with pytest.raises(WrongStep, match="should have been forgiven"):
        verified(bench.replays[0])


@in_loop
def test_the_forfeit_waits_for_the_withdrawn_sides_turn():
    bench, ana, match = begun()
    match.withdraw({1: BENCHED})
    assert not bench.replays
    bench.exchange(ana)
    assert verified(bench.replays[0]).winning_side == 0


@in_loop
def test_a_side_that_saw_no_card_gives_a_walkover():
    bench = Bench()
    ana = bench.connect()
    bench.start(ana)
    next(iter(ana.connection.matches)).withdraw({1: BENCHED})
    ana.answer()
    assert not bench.other.turns
    result = bench.replays[0].result
    assert (result.ending, result.winning_side) == (match_pb2.MATCH_ENDING_WALKOVER, 0)
