import heapq
import itertools
from types import SimpleNamespace

import pytest

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.executors.slicer import MOST_MATCHES, Slicer
from brisca.executors.timings import Timings
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Leg, Schedule
from brisca.v1 import match_pb2

START_UP = 0.75
"""Of one lane."""


class Cutting:
    """A slicer for bots that cost these seconds a match each."""

    def __init__(self, costs, matches, benched=(), **settings):
        entries = [Entrant(number, BotSpec(f"bot{number}", "house")) for number in range(len(costs))]
        schedule = Schedule(1, Settings(matches=matches, **settings), entries, b"secret", 0, {})
        bench = Bench(5, dict.fromkeys(benched, "gone"), lambda *_: None)
        self.costs, self.now, self.timings = costs, 0.0, Timings()
        self.timings.starts = dict.fromkeys(range(len(costs)), START_UP / 2)
        self.slicer = Slicer(schedule.pairings(), schedule.matches, bench, self.timings, lambda: self.now)

    def take(self, cpus, **options):
        part = self.slicer.take(cpus, **options)
        return part and part.pairing

    def seconds(self, part):
        start_ups = min(len(part.lanes), part.matches) * START_UP
        return start_ups + part.matches * sum(self.costs[side.number] for side in part.sides)

    def land(self, part, seconds=None, ending=match_pb2.MATCH_ENDING_PLAYED):
        bots = tuple(entry.number for entry in part.sides)
        match = SimpleNamespace(ending=ending, thinking_us=[[int(self.costs[bot] * 1e6)] for bot in bots])
        self.timings.learn(part, [Leg(None, bots, match)] * part.matches, seconds or self.seconds(part))
        self.slicer.give_back(part, set(itertools.chain(*part.deals)))

    def time_a_deal(self):
        for part in [self.take(1), self.take(1)]:
            self.land(part)


def simulate(costs, matches, cpus, **settings):
    """Returns the slices, and when the last one ends."""
    cutting, slices, running, started = Cutting(costs, matches, **settings), [], [], 0
    while True:
        while (out := len(running) + len(slices) - started) <= 1.25 * cpus:
            if not (part := cutting.take(cpus, to_wait=out >= cpus)):
                break
            slices.append(part)
        for part in slices[started : started + cpus - len(running)]:
            heapq.heappush(running, (cutting.now + cutting.seconds(part), started, part))
            started += 1
        if not running:
            return slices, cutting.now
        cutting.now, _, part = heapq.heappop(running)
        cutting.land(part)


@pytest.mark.parametrize("deals", ["duplicate", "independent"])
@pytest.mark.parametrize(
    ("costs", "matches", "cpus"),
    [
        ([40] * 20, 100, 1000),
        ([0.5] * 10, 200, 16),
        ([0.002, 0.002, 0.3, 5], 2000, 32),
        ([0.003] * 2, 10**6, 8),
    ],
)
def test_every_match_is_cut_once_and_the_cores_are_kept_busy(costs, matches, cpus, deals):
    slices, seconds = simulate(costs, matches, cpus, deals=deals)
    places = [
        (part.sides, lane, deal)
        for part in slices
        for lane in (0, 1)
        for deal in itertools.chain(*part.lane_deals(lane))
    ]
    assert len(places) == len(set(places)) == len(costs) * (len(costs) - 1) // 2 * matches
    assert max(part.matches for part in slices) <= MOST_MATCHES
    ideal = matches * sum(map(sum, itertools.combinations(costs, 2))) / cpus
    assert seconds < 1.2 * ideal


def test_a_short_tournament_spends_little_on_start_ups():
    slices, seconds = simulate([1.75] * 4, 40, 8)
    assert sum(len(part.lanes) for part in slices) <= 50
    assert seconds < 1.08 * 240 * 3.5 / 8


def test_a_pairing_is_cut_into_lanes_only_if_it_is_too_long_for_one_slice():
    cutting = Cutting([0.01] * 2, 100)
    cutting.time_a_deal()
    assert cutting.take(1).lanes == (0, 1)

    cutting = Cutting([0.5] * 2, 2000)
    cutting.time_a_deal()
    parts = [cutting.take(1) for _ in range(4)]
    assert [part.lanes for part in parts] == [(0,), (1,), (0,), (1,)]
    assert parts[0].deals == parts[1].deals != parts[2].deals == parts[3].deals


def test_no_slice_is_cut_to_wait_at_the_start_or_near_the_end():
    cutting = Cutting([0.5] * 2, 400)
    assert cutting.take(1, to_wait=True) is None
    first = [cutting.take(1), cutting.take(1)]
    assert cutting.take(1, to_wait=True) is None
    cutting.land(first[0])
    assert cutting.take(3, to_wait=True) is None
    assert cutting.take(1, to_wait=True).matches == 67


def test_the_last_slices_are_cut_to_end_together():
    cutting = Cutting([0.5] * 2, 194)
    cutting.time_a_deal()
    assert [cutting.take(4).matches for _ in range(2)] == [36, 36]
    cutting.now = 26.75
    # 120 seconds are uncut and 20 are out. A quarter of that, less the margin, is 26.
    assert cutting.take(4).matches == 26


def test_the_first_slices_time_every_bot():
    cutting = Cutting([1] * 4, 100)
    first = [cutting.take(6) for _ in range(6)]
    assert {side.number for part in first for side in part.sides} == {0, 1, 2, 3}
    for part in first:
        cutting.land(part)
    assert min(cutting.take(6).matches for _ in range(8)) > 2


def test_a_slow_first_match_is_outweighed_by_later_ones():
    cutting = Cutting([1] * 3, 2000)
    first = [cutting.take(4) for _ in range(4)]
    for part in first:
        cutting.land(part, START_UP + 4)
    assert cutting.timings.match(first[2]) == pytest.approx(4)
    for _ in range(4):
        cutting.land(cutting.take(4))
    assert cutting.timings.match(first[2]) == pytest.approx(3, abs=0.1)


def test_a_quick_forfeit_does_not_make_a_slow_opponent_look_quick():
    cutting, seen = Cutting([0] * 3, 100), set()
    while part := cutting.take(1):
        if part.sides not in seen:
            assert part.matches == 1
        seen.add(part.sides)
        cutting.land(part, ending=match_pb2.MATCH_ENDING_FORFEIT)
    assert len(seen) == 3


def test_what_a_slice_left_unplayed_is_cut_again_and_smaller():
    cutting = Cutting([0.01] * 2, 20)
    cutting.time_a_deal()
    part = cutting.slicer.take(1)
    assert part.pairing.deals == (range(2, 11),)

    cutting.timings.learn(part.pairing, [], part.seconds)
    cutting.slicer.give_back(part.pairing, {2, 3, 7})
    rest = list(iter(lambda: cutting.slicer.take(1), None))
    assert [(each.pairing.deals, each.pairing.lanes) for each in rest] == [
        ((range(deal, deal + 1),), (lane,)) for deal in (4, 5, 6, 8, 9, 10) for lane in (0, 1)
    ]
    assert not any(each.seconds for each in rest)


def test_what_one_lane_left_unplayed_stays_in_that_lane():
    cutting = Cutting([0.5] * 2, 2000)
    cutting.time_a_deal()
    first, _ = cutting.take(1), cutting.take(1)
    cutting.slicer.give_back(first, {2, 3})
    again = cutting.take(1)
    assert (again.deals, again.lanes) == ((first.deals[0][2:],), (0,))


def test_a_benched_bots_pairings_are_set_aside():
    cutting = Cutting([1] * 3, 2, benched=[0])
    assert [[side.number for side in cutting.take(1).sides] for _ in range(2)] == [[1, 2], [1, 2]]
    assert cutting.take(1) is None
    assert len(cutting.slicer.walkovers) == 2
