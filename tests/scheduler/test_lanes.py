"""When the two lanes of a pairing may begin matches."""

import pytest

from brisca.scheduler.play.pairing_progress import PairingProgress
from brisca.tournament.sink import ResultSink
from tests.scheduler.model import backlog_of


def lanes_of(deals, matches_at_once):
    backlog = backlog_of([0, 0], 1000, deals=deals)
    backlog.refill()
    (pairing,) = backlog.waiting.values()
    return PairingProgress(pairing, ResultSink(), matches_at_once).lanes


@pytest.mark.parametrize(("matches_at_once", "full"), [(1, 1), (8, 8), (256, 100), (None, 100)])
def test_a_lane_of_duplicate_deals_waits_while_the_other_is_full(matches_at_once, full):
    first, second = lanes_of("duplicate", matches_at_once)
    for _ in range(full):
        assert second.may_take
        first.take()
    assert not second.may_take


def test_the_lanes_of_independent_deals_share_their_processes_and_so_do_not_wait():
    first, second = lanes_of("independent", 1)
    first.take()
    assert second.may_take
