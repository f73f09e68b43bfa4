"""A random contest for each seed, and what must hold of it.

`python -m tests.simulation.contests 2000` runs that many seeds, and `... 2000 1234` starts at that one.
"""

import asyncio
import contextlib
import random
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from brisca.config.settings import settings_from
from brisca.launching.machine import Shortage
from brisca.records.search import find_replays
from brisca.records.verification import Verification
from brisca.results.summary import summarise
from brisca.v1 import match_pb2
from tests.simulation.bots import Script
from tests.simulation.world import STARTUP, World, now
from tests.simulation.wound_time import run_wound

JOIN = 20.0
PROMPT_SECONDS = 3.0
"""For the pairing of the two prompt bots, which takes under one second when they are alone."""
PROMPT = ("prompt1", "prompt2")
HONEST = ("prompt", "steady", "moody", "starved", "pupil")


def _script(kind, name, remote, dice):
    width = dice.choice([1, 4, 256])
    traits = {
        "steady": {"think": dice.choice([0.002, 0.3])},
        "moody": {"slips": {"slow": 0.05}},
        "starved": {"remote": False, "slips": {"starved": 0.02}},
        "pupil": {"remote": True, "practice": "random"},
        "restarts": {
            "remote": True,
            "slips": {dice.choice(["crash", "drop"]): 0.01},
            "away": dice.uniform(0, 15),
        },
        "leaves": {"remote": True, "slips": {"drop": 0.02}, "away": dice.choice([40, 1e6])},
        "latecomer": {"arrives": dice.choice([STARTUP / 2, 2 * STARTUP, 1e6])},
        "crashes": {"slips": {"crash": dice.choice([0.01, 0.3])}},
        "late": {"slips": {dice.choice(["late", "silent"]): dice.choice([0.01, 0.5])}},
        "floods": {"slips": {"flood": 0.1, "illegal": 0.005}},
        "quits": {"when_lost": dice.choice(["silent", "leave", "crash", "illegal"]), "away": 1e6},
    }[kind]
    return Script(name, **{"remote": remote, "width": width, **traits})


KINDS = "steady moody starved pupil restarts leaves latecomer crashes late floods quits".split()  # noqa: SIM905


def _settings(dice):
    return settings_from(
        {
            "matches": dice.choice([2, 3, 8]),
            "seed": dice.random(),
            "matches_at_once": dice.choice([None, None, 16]),
            "rules": {"players": dice.choice([2, 2, 4]), "rounds_to_win": 1},
            "clock": {"move": 1, "bank": dice.choice([0, 1]), "join": JOIN},
            "faults": {"strikes": dice.choice([0, 0, 2, 100]), "bench_after": dice.choice([1, 2, 5])},
        }
    )


async def _contest(folder, seed):
    dice = random.Random(seed)
    concurrency = dice.choice([1, 2, 64])
    # Launched bots do wait for each other's cores, unless there are plenty.
    prompt = [Script(name, remote=concurrency < 64 or dice.random() < 0.5) for name in PROMPT]
    kinds = dice.choices(KINDS, k=dice.randint(1, 3))
    others = [_script(kind, f"{kind}{place}", dice.random() < 0.5, dice) for place, kind in enumerate(kinds)]
    flapper = [Script("flaps", remote=True, flaps=True)] * (dice.random() < 0.2)
    names = [script.name for script in prompt + others]
    dice.shuffle(names)
    async with World(folder, prompt + others + flapper, seed, concurrency=concurrency) as world:
        began = await dice.choice([_tournament, _interrupted_tournament, _arena])(world, names, dice)
        for tournament in world.store.tournaments():
            _check(world, tournament, began.get(tournament.id))


async def _tournament(world, names, dice):
    began = now() + 2
    await world.play(world.enter(_settings(dice), names), after=2)
    return {1: began}


async def _interrupted_tournament(world, names, dice):
    """The referee is stopped twice, and the machine runs short now and then."""
    tournament = world.enter(_settings(dice), names)
    world.shortages = 0.2
    for _ in range(2):
        with contextlib.suppress(TimeoutError, Shortage):
            await asyncio.wait_for(world.play(tournament), dice.choice([0.05, 0.5, 5, 30]))
    world.shortages = 0
    await world.play(tournament)
    return {}


async def _arena(world, names, dice):
    began = {}
    async with world.arena() as (tournaments, played_out):
        for field in (names, dice.sample(names, 2), dice.sample(names, 3)):
            await asyncio.sleep(dice.choice([2, 5]))
            started = now()
            began[await tournaments.create(_settings(dice), world.specs(field))] = started
        await asyncio.sleep(dice.uniform(0, 3))
        await tournaments.cancel(2)
        await played_out()
    return began


def _check(world, tournament, began):
    summary = summarise(world.store, tournament, running=False)
    if tournament.stopped != "cancelled":
        assert summary.matches == summary.scheduled, "a deal was not reported"
    assert not any(event.endswith("_failed") for event, _ in world.events), world.events[-1]
    assert list(Verification().of_store(world.store, tournament.id)) == []
    for replay in find_replays(world.store, tournament.id):
        _check_moves_kept(world, replay)
        if began and {*replay.seats} == {*PROMPT}:
            assert world.stored_at[replay.match_id] - began < PROMPT_SECONDS, "another bot delayed a pairing"
        for fault in replay.faults:
            if replay.seats[fault.seat].startswith("restarts"):
                ran_out = fault.elapsed_ms >= fault.clock.move_ms + fault.clock.bank_ms
                assert ran_out and not fault.abandoned, f"a restart cost more than a turn: {fault}"
    for row in summary.standings:
        if row.bot.startswith(HONEST):
            trouble = (sum(row.faults.values()), row.walkovers, row.status)
            assert trouble == (0, 0, "ok"), f"an honest bot was charged: {row}"
        elif row.bot.startswith("restarts"):
            assert row.walkovers == 0 and sum(row.faults.values()) <= world.scripts[row.bot].outages, row


def _check_moves_kept(world, replay):
    seen = {name: world.scripts[name].seen.get(replay.match_id) for name in replay.seats}
    if replay.result.ending == match_pb2.MATCH_ENDING_WALKOVER:
        assert seen[replay.seats[1 - replay.result.winning_side]] is None, f"{replay.match_id} was erased"
    else:
        moves = sum(len(played.moves) for played in replay.rounds)
        begun = [cards for cards in seen.values() if cards is not None]
        assert not begun or (replay.rounds and moves >= max(begun)), f"{replay.match_id} was erased"


def simulate(seed):
    with tempfile.TemporaryDirectory() as folder:
        run_wound(_contest(Path(folder), seed))


def _failure(seed):
    try:
        simulate(seed)
    except Exception as error:
        return f"seed {seed}: {error!r:.600}"
    return None


if __name__ == "__main__":
    count, first = map(int, [*sys.argv[1:], 0][:2])
    with ProcessPoolExecutor() as pool:
        failures = 0
        for failure in filter(None, pool.map(_failure, range(first, first + count), chunksize=10)):
            print(failure, flush=True)
            failures += 1
    print(f"{count - failures:,} of {count:,} seeds passed.")
    sys.exit(bool(failures))
