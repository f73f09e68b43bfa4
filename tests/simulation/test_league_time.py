"""An arena's league keeps its times, and shares the machine."""

import asyncio
import contextlib
import random
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pytest

from brisca.arena import league
from brisca.config.arena_settings import ArenaSettings
from brisca.config.settings import settings_from
from brisca.records.search import find_matches
from brisca.records.verification import Verification
from brisca.results.summary import progress_of
from tests.simulation.bots import Script
from tests.simulation.world import World
from tests.simulation.wound_time import run_wound


def settings(matches, **more):
    return settings_from({"matches": matches, "rules": {"rounds_to_win": 1}, **more})


def pairs(world, tournament):
    names = {entrant.number: entrant.name for entrant in world.store.entrants(tournament)}
    return Counter(
        "".join(sorted((names[one.first], names[one.second])))
        for one in find_matches(world.store, tournament)
    )


@pytest.mark.parametrize("remote", [True, False])
@pytest.mark.parametrize("width", [1, 256])
def test_a_slow_team_blocks_nobody(tmp_path, remote, width):
    scripts = [Script("S", remote, think=0.9, width=width), Script("a", remote), Script("b", remote)]

    async def main():
        async with (
            World(tmp_path, scripts, 1, concurrency=2) as world,
            world.arena() as (tournaments, played_out),
        ):
            await asyncio.sleep(1)
            for _ in range(4):
                number = await tournaments.create(
                    settings(40, deals="independent"), world.specs("Sab"), league=True
                )
                await asyncio.sleep(60)
                tournaments.running[number].finish_begun()
                assert len(tournaments.running) <= 2
            await played_out()
            found = [pairs(world, number) for number in (1, 2, 3, 4)]
            assert [played["ab"] for played in found] == [40] * 4
            assert all(0 < played["Sa"] + played["Sb"] < 10 for played in found)
            assert {(one.stopped, progress_of(world.store, one)[0]) for one in world.store.tournaments()} == {
                ("cut", "finished")
            }
            assert not [fields for event, fields in world.events if event == "fault"]

    run_wound(main())


@pytest.mark.parametrize("concurrency", [2, 8])
@pytest.mark.parametrize(("field", "cores_in_use"), [("STabc", 0), ("STUVW", 0.8)])
@pytest.mark.slow
def test_several_slow_teams_leave_room_for_quick_ones_and_use_what_is_left(
    tmp_path, concurrency, field, cores_in_use
):
    scripts = [Script(name, False, think=0.2 if name.isupper() else 0.0001) for name in field]

    async def main():
        async with (
            World(tmp_path, scripts, 1, concurrency=concurrency) as world,
            world.arena() as (tournaments, played_out),
        ):
            await tournaments.create(settings(40, deals="independent"), world.specs(field), league=True)
            await asyncio.sleep(60)
            tournaments.running[1].finish_begun()
            await played_out()
            return pairs(world, 1)

    played = run_wound(main())
    assert [played[pair] for pair in ("ab", "ac", "bc")] == [40 * ("a" in field)] * 3
    assert played.total() * 40 * 0.2 >= cores_in_use * concurrency * 60


@pytest.mark.parametrize("seed", range(8))
def test_every_match_that_began_before_the_cut_is_stored_and_no_other(tmp_path, seed):
    dice = random.Random(seed)
    scripts = [
        Script(
            name,
            dice.random() < 0.3,
            think=dice.choice([0.001, 0.05]),
            width=dice.choice([1, 256]),
            slips={"crash": dice.choice([0, 0.01])},
        )
        for name in "abcd"
    ]

    async def main():
        async with (
            World(tmp_path, scripts, seed, concurrency=2) as world,
            world.arena() as (tournaments, played_out),
        ):
            number = await tournaments.create(
                settings(2000, clock={"join": 5}), world.specs("abcd"), league=True
            )
            await asyncio.sleep(dice.uniform(2, 6))
            begun = {match.rstrip("ab") for script in scripts for match in script.seen}
            running = tournaments.running[number]
            dealt = {
                match.scheduled.deal_id
                for player in world.keyring.values()
                for connection in player.connections
                for match in connection.matches
            }
            running.finish_begun()
            await played_out()
            assert (
                {one.match_id.deal_id for one in find_matches(world.store, number)} == begun | dealt != set()
            )
            assert list(Verification().of_store(world.store, number)) == []

    run_wound(main())


def test_a_league_plays_on_a_cluster_that_takes_longer_than_the_interval_to_try_its_bots(
    tmp_path, monkeypatch
):
    async def main():
        monkeypatch.setattr(league, "time", SimpleNamespace(time=asyncio.get_running_loop().time))

        async def try_slowly(entrants):
            await asyncio.sleep(150)
            return dict.fromkeys(entrants)

        def slow_cluster(runner):
            workers = tournaments._machine.workers
            return contextlib.nullcontext(SimpleNamespace(workers=workers, places=2, try_out=try_slowly))

        async with (
            World(tmp_path, [Script(name, False) for name in "ab"], 1, concurrency=2) as world,
            world.arena(slow_cluster) as (tournaments, _),
        ):
            bots = {spec.name: spec for spec in world.specs("ab")}
            registry = SimpleNamespace(
                eligible=bots.values, active=bool, entrant=bots.get, change=lambda work: work()
            )
            arena = ArenaSettings(every="60s", matches=4).model_copy(update={"sandbox": True})
            holding = league.hold_league(arena, registry, tournaments, tournaments._log, lambda line: None)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(holding, 420)
            assert [pairs(world, number) for number in (1, 2)] == [{"ab": 4}] * 2

    run_wound(main())


def challenge(tournaments, world, names, matches):
    bots = [replace(spec, in_challenge=True) for spec in world.specs(names)]
    return tournaments.create(settings(matches, deals="independent"), bots, challenge=True)


@pytest.mark.parametrize("concurrency", [1, 2, 4])
@pytest.mark.slow
def test_challenges_get_a_quarter_of_the_time_beside_a_league_that_never_ends(tmp_path, concurrency):
    scripts = [Script(name, False, think=0.1, width=1) for name in "abcdefgh"]

    async def main():
        async with (
            World(tmp_path, scripts, 1, concurrency=concurrency) as world,
            world.arena() as (tournaments, _),
        ):
            await tournaments.create(
                settings(1000, deals="independent"), world.specs("abcdefgh"), league=True
            )
            await asyncio.sleep(30)
            for names in ("ab", "cd"):
                await challenge(tournaments, world, names, 1000)
            world.stored_at.clear()
            await asyncio.sleep(300)
            return Counter(match[:2] for match in world.stored_at)

    played = run_wound(main())
    assert 0.2 < (played["t2"] + played["t3"]) / played.total() < 0.33
    assert abs(played["t2"] - played["t3"]) <= 3


def test_one_teams_slow_challenge_leaves_room_for_anothers(tmp_path):
    scripts = [Script("S", False, think=0.9), *(Script(name, False) for name in "abc")]

    async def main():
        async with World(tmp_path, scripts, 1, concurrency=2) as world, world.arena() as (tournaments, _):
            await challenge(tournaments, world, "Sa", 10)
            await asyncio.sleep(5)
            await challenge(tournaments, world, "bc", 10)
            await asyncio.sleep(5)
            assert pairs(world, 2) == {"bc": 10} and not pairs(world, 1)

    run_wound(main())
