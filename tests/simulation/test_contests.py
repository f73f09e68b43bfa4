import asyncio

import pytest

from brisca.config.settings import settings_from
from brisca.launching import machine
from brisca.referee.connection_clock import ConnectionClock
from brisca.referee.live_match import LiveMatch
from brisca.referee.player import Player
from brisca.results.summary import summarise
from brisca.scheduler.play.pairing_progress import Lane
from tests.simulation import world as world_module
from tests.simulation.bots import Script
from tests.simulation.contests import simulate
from tests.simulation.world import World
from tests.simulation.wound_time import run_wound

SHORT = {"matches": 4, "rules": {"rounds_to_win": 1}}


@pytest.mark.parametrize("seed", [*range(12), 798, 824, 832, 896, 912, 1528])
def test_a_random_contest_is_fair(seed):
    simulate(seed)


@pytest.mark.parametrize(
    ("owner", "name", "unmended", "complaint"),
    [
        (LiveMatch, "_has_begun", lambda *_: False, "was erased"),
        (Player, "arrive", lambda bot: bot.runtime.arrive(), "delayed a pairing"),
        (ConnectionClock, "follow", lambda *_: None, "an honest bot was charged"),
    ],
    ids=["a begun match counts", "one team is no crowd", "waits for a core are free"],
)
@pytest.mark.slow
def test_the_simulation_fails_without_each_safeguard(monkeypatch, owner, name, unmended, complaint):
    monkeypatch.setattr(owner, name, unmended)
    with pytest.raises(AssertionError, match=complaint):
        for seed in range(30):
            simulate(seed)


def states(world):
    return [summarise(world.store, one, running=False).state for one in world.store.tournaments()]


@pytest.mark.parametrize("step", ["take", "finish"])
def test_an_error_in_one_tournament_or_practice_ends_only_that_one(tmp_path, monkeypatch, step):
    real = getattr(Lane, step)

    def faulty(lane, *arguments):
        if lane.progress.pairing.tournament != 2:  # Practice is tournament 0.
            raise KeyError("a bug")
        return real(lane, *arguments)

    async def main():
        pupil = Script("cy", remote=True, practice="random")
        async with (
            World(tmp_path, [Script("ana", remote=True), Script("bo", remote=True), pupil], 1) as world,
            world.arena() as (tournaments, played_out),
        ):
            await asyncio.sleep(5)
            for _ in range(2):
                await tournaments.create(settings_from(SHORT), world.specs(["ana", "bo"]))
            await played_out()
            assert states(world) == ["cancelled", "finished"]
            assert summarise(world.store, world.store.tournament(2), running=False).moves >= 160
            failures = [
                (event, bool(fields["exc_info"])) for event, fields in world.events if "failed" in event
            ]
            assert failures == [("practice_failed", True), ("tournament_failed", True)]
            assert "the arena had an error" in pupil.told[-1]

    monkeypatch.setattr(Lane, step, faulty)
    run_wound(main())


def launched(count, **traits):
    return [Script(f"bot{number}", remote=False, **traits) for number in range(count)]


def test_start_ups_take_turns(tmp_path):
    async def main():
        async with World(tmp_path, launched(4, arrives=3.0), 1, concurrency=1) as world:
            await world.play(world.enter(settings_from(SHORT), world.scripts))
            steps = [event for event, _ in world.events if event in ("launched", "connected")]
            assert steps == ["launched", "connected"] * 8

    run_wound(main())


def test_few_descriptors_mean_few_processes(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "most_processes", lambda: 5)
    alive, peak, real = set(), [], world_module.Process

    def counted(*arguments):
        alive.add(process := real(*arguments))
        process.exited.add_done_callback(lambda _: alive.discard(process))
        peak.append(len(alive))
        return process

    async def main():
        async with World(tmp_path, launched(6), 1, concurrency=8) as world:
            await world.play(world.enter(settings_from(SHORT), world.scripts))
            assert (states(world), max(peak) <= 7) == (["finished"], True)
            assert "benched" not in dict(world.events)

    monkeypatch.setattr(world_module, "Process", counted)
    run_wound(main())


def test_a_shortage_that_lasts_stops_the_run_and_benches_nobody(tmp_path):
    async def main():
        async with World(tmp_path, launched(3), 1, shortages=1.0) as world:
            tournament = world.enter(settings_from(SHORT), world.scripts)
            with pytest.raises(machine.Shortage):
                await world.play(tournament)
            world.shortages = 0
            await world.play(tournament)
            rows = summarise(world.store, world.store.tournament(), running=False).standings
            assert [(row.status, row.played, row.walkovers, row.forfeits) for row in rows] == [
                ("ok", 8, 0, 0)
            ] * 3

    run_wound(main())


def test_a_sequential_test_stops_at_the_bench(tmp_path):
    async def main():
        scripts = [Script("new", remote=False), Script("old", remote=False, slips={"silent": 0.02})]
        async with World(tmp_path, scripts, 1) as world:
            test = {"sprt": [0, 5], "alpha": 0.05, "beta": 0.05}
            settings = settings_from({**SHORT, "matches": 100_000, "faults": {"bench_after": 2}})
            await world.play(world.enter(settings, world.scripts, duel=test))
            summary = summarise(world.store, world.store.tournament(), running=False)
            assert (summary.state, summary.duel.verdict) == ("finished", "undecided")
            assert summary.duel.reason == "old is benched"
            assert summary.matches < 1000

    run_wound(main())
