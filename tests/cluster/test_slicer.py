import heapq
import itertools
from types import SimpleNamespace

import pytest

from brisca.cluster.slicer import MOST_MATCHES, Slicer
from brisca.launch.spec import BotSpec
from brisca.tournament.desk import Bench
from brisca.tournament.schedule import Entry, Leg, Schedule
from brisca.tournament.settings import Settings
from brisca.v1 import match_pb2

START_UP = 1.5


def slicer_for(bots, matches, benched=(), now=lambda: 0.0):
    entries = [Entry(number, BotSpec(f"bot{number}", "house")) for number in range(bots)]
    schedule = Schedule(1, Settings(matches=matches), entries, b"secret", 0, {})
    bench = Bench(5, dict.fromkeys(benched, "gone"), lambda *_: None)
    starts = dict.fromkeys(range(bots), START_UP / 2)
    return Slicer(schedule.pairings(), schedule.matches, bench, starts, now)


def legs_of(pairing, costs, ending=match_pb2.MATCH_ENDING_PLAYED):
    bots = tuple(entry.number for entry in pairing.sides)
    match = SimpleNamespace(ending=ending, thinking_us=[[int(costs[bot] * 1e6)] for bot in bots])
    return [Leg(None, bots, match)] * pairing.matches


def land(slicer, pairing, costs, seconds, ending=match_pb2.MATCH_ENDING_PLAYED):
    slicer.learn(pairing, legs_of(pairing, costs, ending), seconds)
    slicer.give_back(pairing, {deal for run in pairing.deals for deal in run})


def simulate(costs, matches, cpus):
    """`costs` are each bot's seconds for a match. Returns the slices, and when the last one ends."""
    slices, running, now = [], [], 0.0
    slicer, started = slicer_for(len(costs), matches, now=lambda: now), 0
    while True:
        while (out := len(running) + len(slices) - started) <= 1.25 * cpus:
            if not (part := slicer.take(cpus, to_wait=out >= cpus)):
                break
            slices.append(part.pairing)
        for pairing in slices[started : started + cpus - len(running)]:
            seconds = START_UP + pairing.matches * sum(costs[side.number] for side in pairing.sides)
            heapq.heappush(running, (now + seconds, started, seconds, pairing))
            started += 1
        if not running:
            return slices, now
        now, _, seconds, pairing = heapq.heappop(running)
        land(slicer, pairing, costs, seconds)


@pytest.mark.parametrize(
    ("costs", "matches", "cpus"),
    [
        ([40] * 20, 100, 1000),
        ([0.5] * 10, 200, 16),
        ([0.002, 0.002, 0.3, 5], 2000, 32),
        ([0.003] * 2, 10**6, 8),
    ],
)
def test_every_deal_is_cut_once_and_the_cores_are_kept_busy(costs, matches, cpus):
    slices, seconds = simulate(costs, matches, cpus)
    deals = [(part.sides, deal) for part in slices for run in part.deals for deal in run]
    assert len(deals) == len(set(deals)) == len(costs) * (len(costs) - 1) // 2 * matches // 2
    assert max(part.matches for part in slices) <= MOST_MATCHES
    ideal = matches * sum(map(sum, itertools.combinations(costs, 2))) / cpus
    assert seconds < 1.2 * ideal


def test_a_short_tournament_does_not_end_in_crumbs():
    slices, seconds = simulate([1.75] * 4, 40, 8)
    assert len(slices) <= 4 * 8
    assert seconds < 1.12 * 240 * 3.5 / 8


def test_no_slice_is_cut_to_wait_at_the_start_or_near_the_end():
    slicer = slicer_for(2, 200)
    assert slicer.take(1, to_wait=True) is None
    first = slicer.take(1).pairing
    assert slicer.take(1, to_wait=True) is None
    land(slicer, first, [0.5, 0.5], START_UP + 2)
    assert slicer.take(2, to_wait=True) is None
    assert slicer.take(1, to_wait=True).pairing.matches == 66


def test_the_last_slices_are_cut_to_end_together():
    now = 0.0
    slicer = slicer_for(2, 202, now=lambda: now)
    land(slicer, slicer.take(4).pairing, [0.5, 0.5], START_UP + 2)
    assert [slicer.take(4).pairing.matches for _ in range(2)] == [40, 40]
    now = 30.0
    # 120 seconds are uncut and 23 are out. A quarter of that, less the margin, is 28.6.
    assert slicer.take(4).pairing.matches == 28


def test_the_first_slices_time_every_bot():
    slicer = slicer_for(4, 100)
    first = [slicer.take(3).pairing for _ in range(3)]
    assert {side.number for part in first for side in part.sides} == {0, 1, 2, 3}
    for part in first:
        land(slicer, part, [1] * 4, START_UP + 4)
    assert min(slicer.take(3).pairing.matches for _ in range(8)) > 2


def test_a_quick_forfeit_does_not_make_a_slow_opponent_look_quick():
    slicer, seen = slicer_for(3, 100), set()
    while part := slicer.take(1):
        pairing = part.pairing
        if pairing.sides not in seen:
            assert pairing.matches == 2
        seen.add(pairing.sides)
        land(slicer, pairing, [0, 0, 0], START_UP, match_pb2.MATCH_ENDING_FORFEIT)
    assert len(seen) == 3


def test_what_a_slice_left_unplayed_is_cut_again_and_smaller():
    slicer = slicer_for(2, 20)
    first = slicer.take(1).pairing
    land(slicer, first, [0.01, 0.01], START_UP)
    part = slicer.take(1)
    assert part.pairing.deals == (range(2, 11),)

    slicer.learn(part.pairing, [], part.seconds)
    slicer.give_back(part.pairing, {2, 3, 7})
    rest = list(iter(lambda: slicer.take(1), None))
    assert [each.pairing.deals for each in rest] == [(range(deal, deal + 1),) for deal in (4, 5, 6, 8, 9, 10)]
    assert not any(each.seconds for each in rest)


def test_a_benched_bots_pairings_are_set_aside():
    slicer = slicer_for(3, 2, benched=[0])
    assert [side.number for side in slicer.take(1).pairing.sides] == [1, 2]
    assert slicer.take(1) is None
    assert len(slicer.walkovers) == 2
