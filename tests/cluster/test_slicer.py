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


def slicer_for(bots, matches, benched=()):
    entries = [Entry(number, BotSpec(f"bot{number}", "house")) for number in range(bots)]
    schedule = Schedule(1, Settings(matches=matches), entries, b"secret", 0, {})
    bench = Bench(5, dict.fromkeys(benched, "gone"), lambda *_: None)
    return Slicer(schedule.pairings(), schedule.matches, bench, dict.fromkeys(range(bots), START_UP / 2))


def legs_of(pairing, costs, ending=match_pb2.MATCH_ENDING_PLAYED):
    bots = tuple(entry.number for entry in pairing.sides)
    match = SimpleNamespace(ending=ending, thinking_us=[[int(costs[bot] * 1e6)] for bot in bots])
    return [Leg(None, bots, match)] * pairing.matches


def simulate(costs, matches, cpus):
    """`costs` are each bot's seconds for a match. Returns the slices, and when the last one ends."""
    slicer, slices, running, now, order = slicer_for(len(costs), matches), [], [], 0.0, itertools.count()
    while True:
        while len(running) < cpus and (part := slicer.take(cpus)):
            seconds = START_UP + part.pairing.matches * sum(costs[side.number] for side in part.pairing.sides)
            heapq.heappush(running, (now + seconds, next(order), seconds, part.pairing))
            slices.append(part.pairing)
        if not running:
            return slices, now
        now, _, seconds, pairing = heapq.heappop(running)
        slicer.learn(pairing, legs_of(pairing, costs), seconds)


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


def test_the_first_slices_time_every_bot():
    slicer = slicer_for(4, 100)
    first = [slicer.take(3).pairing for _ in range(3)]
    assert {side.number for part in first for side in part.sides} == {0, 1, 2, 3}
    for part in first:
        slicer.learn(part, legs_of(part, [1] * 4), START_UP + 4)
    assert min(slicer.take(3).pairing.matches for _ in range(8)) > 2


def test_a_quick_forfeit_does_not_make_a_slow_opponent_look_quick():
    slicer, seen = slicer_for(3, 100), set()
    while part := slicer.take(1):
        pairing = part.pairing
        if pairing.sides not in seen:
            assert pairing.matches == 2
        seen.add(pairing.sides)
        slicer.learn(pairing, legs_of(pairing, [0, 0, 0], match_pb2.MATCH_ENDING_FORFEIT), START_UP)
    assert len(seen) == 3


def test_what_a_slice_left_unplayed_is_cut_again_and_smaller():
    slicer = slicer_for(2, 20)
    first = slicer.take(1).pairing
    slicer.learn(first, legs_of(first, [0.01, 0.01]), START_UP)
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
