"""Stages, rounds and passes, through the real scheduler."""

import asyncio
import contextlib
import random
from collections import Counter
from dataclasses import replace

import pytest

from brisca.config.settings import settings_from
from brisca.errors import UsageError
from brisca.records.disqualification import disqualify
from brisca.records.folder import Folder
from brisca.records.search import find_matches, find_replays
from brisca.records.verification import Verification
from brisca.referee import limits
from brisca.results.stages import Stages
from brisca.results.summary import summarise
from brisca.scheduler.workers.base import Worker
from brisca.tournament.corrections import Corrections, Corrector
from brisca.tournament.phases import settle_later_pairings
from tests.simulation.bots import Script
from tests.simulation.world import World
from tests.simulation.wound_time import run_wound

QUICK = {"matches": 2, "seed": 1, "rules": {"rounds_to_win": 1}, "clock": {"join": 5}}
CUP = [
    {"name": "league", "advance": 4},
    {"name": "cup", "schedule": "knockout", "third_place": True, "rules": {"exchange": False}},
]


def summary(world):
    return summarise(world.store, world.store.tournament(), running=False)


def assert_sound(world):
    found = summary(world)
    assert (found.state, found.matches) == ("finished", found.scheduled)
    assert list(Verification().of_store(world.store, 1)) == []
    assert list(Stages(world.store, world.store.tournament()).problems()) == []
    return found


def deal_keys(world):
    return {replay.deal_id: replay.deal_key for replay in find_replays(world.store, 1) if replay.deal_key}


def contest(tmp_path, scripts, settings, then=lambda world: asyncio.sleep(0)):
    async def main():
        async with World(tmp_path, scripts, 1) as world:
            await world.play(world.enter(settings_from(QUICK | settings), world.scripts))
            found = assert_sound(world)
            await then(world)
            return found

    return run_wound(main())


def ladder(bots):
    """The later a bot is entered, the more often it forfeits."""
    return [Script(f"bot{place}", False, slips={"illegal": place / 40}) for place in range(bots)]


@pytest.mark.parametrize(
    "seed", [*range(2), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 30))]
)
def test_a_random_contest_that_is_interrupted_at_random_ends_sound(tmp_path, seed):
    dice = random.Random(seed)
    slips = [{}, {}, {"illegal": 0.05}, {"crash": 0.05}, {"silent": 0.02}]
    scripts = [
        Script(
            f"bot{number}",
            dice.random() < 0.4,
            slips=dice.choice(slips),
            arrives=dice.choice([0] * 5 + [1e6]),
        )
        for number in range(dice.randint(4, 7))
    ]
    stages = [
        {"schedule": dice.choice(["round-robin", "swiss", "knockout"]), **advance}
        for advance in ({"advance": dice.randint(2, len(scripts))}, {})
    ]

    async def main():
        async with World(tmp_path, scripts, seed) as world:
            world.enter(settings_from(QUICK | {"stage": stages, "faults": {"bench_after": 2}}), world.scripts)
            for _ in range(3):
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(world.play(1), dice.choice([0.1, 1, 10]))
            await world.play(1)
            first, last = assert_sound(world).stages
            assert {row.bot for row in last.standings} == {*first.advanced}
            assert len(keys := deal_keys(world)) == len({*keys.values()})

    run_wound(main())


def test_an_absent_bot_gets_no_bye_whatever_its_seed(tmp_path):
    scripts = [Script("gone", True, arrives=1e6), Script("far", True), Script("near", False)]
    found = contest(tmp_path, scripts, {"schedule": "knockout", "seeding": "listed"})
    assert [pairing.bots for one in found.stages[0].rounds for pairing in one.pairings] == [["far", "near"]]
    assert [(row.bot, row.rank, row.status) for row in found.standings][2] == ("gone", 3, "benched")


def test_a_bot_that_connects_late_keeps_its_bye(tmp_path):
    scripts = [Script("late", True, arrives=3), Script("far", True), Script("near", False)]
    bye = (
        contest(tmp_path, scripts, {"schedule": "knockout", "seeding": "listed"})
        .stages[0]
        .rounds[0]
        .pairings[0]
    )
    assert (bye.winner, bye.decided_by) == ("late", "bye")


def test_absent_bots_that_meet_each_other_are_placed_below_all_that_played(tmp_path):
    scripts = [Script(name, True, arrives=0 if name in "ad" else 1e6) for name in "abcd"]
    found = contest(tmp_path, scripts, {"schedule": "knockout", "seeding": "listed", "third_place": True})
    assert found.stages[0].rounds[0].pairings[1].bots == ["b", "c"]
    assert {row.bot: row.rank for row in found.standings[2:]} == {"b": 3, "c": 3}


@pytest.mark.parametrize("place", [0, 6])
def test_an_absent_bot_scores_nothing_in_a_swiss_and_takes_no_bye_once_it_has_been_missed(tmp_path, place):
    scripts = ladder(6)
    scripts.insert(place, Script("gone", True, arrives=1e6))
    [stage] = contest(tmp_path, scripts, {"schedule": "swiss", "seeding": "listed"}).stages
    byes = [one.bots[0] for round in stage.rounds for one in round.pairings if not one.bots[1]]
    assert len(byes) == 3 and "gone" not in byes[1:] and (byes[0] == "gone") == (place == 6)
    assert (stage.scores["gone"], stage.standings[-1].bot, stage.standings[-1].rank) == (0, "gone", 7)


def test_an_absent_bot_is_below_one_that_forfeits_everything_and_does_not_advance(tmp_path):
    scripts = [Script("absent", True, arrives=1e6), Script("clumsy", False, slips={"illegal": 1})]
    scripts += [Script("good", False), Script("fine", False)]

    async def main():
        async with World(tmp_path, scripts, 1) as world:
            stages = [{"schedule": "round-robin"}, {"schedule": "knockout"}]
            await world.play(world.enter(settings_from(QUICK | {"stage": stages}), world.scripts))
            return assert_sound(world)

    found = run_wound(main())
    assert [row.bot for row in found.standings][2:] == ["clumsy", "absent"]
    assert set(found.stages[0].advanced) == {"good", "fine", "clumsy"}


@pytest.mark.parametrize("schedule", ["knockout", "swiss"])
def test_the_first_stage_is_seeded_by_the_secret_and_not_by_the_order_of_entry(tmp_path, schedule):
    def seeds(seed, names, **more):
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        scripts = [Script(name, False) for name in names]
        first = contest(folder, scripts, {"schedule": schedule, "seed": seed, **more}).stages[0].rounds[0]
        seeded = sorted(
            (seed, bot) for one in first.pairings for seed, bot in zip(one.seeds, one.bots, strict=True)
        )
        return "".join(bot for _, bot in seeded)

    assert seeds(1, "abcd") == seeds(1, "dcba")
    assert len({seeds(seed, "abcd")[0] for seed in range(1, 5)}) > 1
    assert seeds(1, "dcba", seeding="listed") == "dcba"


def test_level_bots_are_ordered_by_the_secret_and_not_by_name(tmp_path):
    orders = set()
    for seed in range(3):
        (tmp_path / str(seed)).mkdir()
        level = [Script(name, False, slips={"illegal": 1}) for name in "abcde"]
        first = contest(tmp_path / str(seed), level, {"stage": CUP, "seed": seed}).stages[0]
        assert first.drawn == [row.bot for row in first.standings] and first.drawn[:4] == first.advanced
        assert [row.rank for row in first.standings] == [1, 2, 3, 4, 5]
        orders.add(tuple(first.drawn))
    assert len(orders) == 3


def test_a_correction_that_could_change_who_advanced_needs_the_later_stages_played_again(tmp_path):
    async def correct(world):
        store, before = world.store, summary(world)
        keys, champion = deal_keys(world), int(before.standings[0].bot[3:]) + 1

        def strike(**asked):
            with store.transaction():
                disqualify(store, 1, champion, "copied")
                settle_later_pairings(store, 1, **asked)

        with pytest.raises(UsageError, match=r"would advance from league in place of bot.*--redo-later"):
            strike(redo_later=False)
        with pytest.raises(UsageError, match="league has matches to play"):
            Corrector(store, Folder(tmp_path), Corrections(replace=["bot4"]), keep_going=False).apply()
        assert summary(world).to_json() == before.to_json()

        strike(redo_later=True)
        assert (summary(world).state, summary(world).stages[1].state) == ("interrupted", "waiting")
        world.stored_at.clear()
        await world.play(1)
        after = assert_sound(world)
        assert before.standings[0].bot not in after.stages[0].advanced
        assert not {*keys.values()} & {key for deal, key in deal_keys(world).items() if len(deal) > 7}
        [(set_aside,)] = store.query("SELECT count(*) FROM matches WHERE superseded")
        assert set_aside == sum(row.won for row in before.stages[1].standings)

    contest(tmp_path, ladder(5), {"stage": CUP}, correct)


@pytest.mark.parametrize("schedule", ["swiss", "knockout"])
def test_disqualifying_the_last_bot_upsets_no_round(tmp_path, schedule):
    async def strike(world):
        disqualify(world.store, 1, int(summary(world).standings[-1].bot[3:]) + 1, "copied")
        assert settle_later_pairings(world.store, 1, redo_later=False) == []
        assert assert_sound(world).standings[-1].status == "disqualified"

    contest(tmp_path, ladder(4), {"schedule": schedule}, strike)


@pytest.mark.parametrize(
    ("forgery", "problem"),
    [
        ("SET place = -1 WHERE round = 0 AND place = 1", "would have other seeds"),
        ("SET first = second, second = first WHERE round = 2", "round 2 of cup would have other pairings"),
        ("SET superseded = 1 WHERE round = 2", "have matches in cup, but no pairing"),
    ],
)
def test_verification_finds_pairings_that_do_not_follow(tmp_path, forgery, problem):
    async def forge(world):
        with world.store.transaction() as db:
            db.execute(f"UPDATE pairings {forgery}")
        assert problem in next(Stages(world.store, world.store.tournament()).problems())

    contest(tmp_path, ladder(4), {"stage": CUP}, forge)


@pytest.mark.parametrize(("think", "remote"), [(0.0001, False), (0.05, False), (0.0001, True)])
def test_halfway_through_a_round_robin_every_bot_has_played_about_half(tmp_path, monkeypatch, think, remote):
    # This tournament is tiny, so its jobs are made short enough for it to have as many as a real one.
    monkeypatch.setattr(Worker, "job_seconds", 0.15)

    async def main():
        scripts = [
            Script(f"bot{number}", remote, think=think, slips={"illegal": 0.3}) for number in range(12)
        ]
        async with World(tmp_path, scripts, 1, concurrency=2) as world:
            await world.play(world.enter(settings_from(QUICK | {"matches": 8}), world.scripts))
            matches = {str(result.match_id): result for result in find_matches(world.store, 1)}
            half = [matches[match_id] for match_id in world.stored_at][: len(matches) // 2]
            return Counter(bot for result in half for bot in (result.first, result.second))

    played = run_wound(main())
    assert len(played) == 12 and all(88 / 3 <= matches <= 2 * 88 / 3 for matches in played.values())


@pytest.mark.slow
def test_a_reference_gets_full_batches_however_many_entries_are_kept_warm(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SEATED_MATCHES", 512)
    scripts = [Script(f"bot{number}", False) for number in range(30)]

    async def main():
        async with World(tmp_path, scripts, 1, concurrency=2) as world, world.arena() as (tournaments, _):
            bots = [replace(bot, reference=bot.name == "bot0") for bot in world.specs(world.scripts)]
            settings = settings_from({"schedule": "gauntlet", "matches": 100, "rules": {"rounds_to_win": 1}})
            number, most = await tournaments.create(settings, bots), 0
            runtime = tournaments._referee.runtime
            while number in tournaments.running:
                late = tournaments.running[number].runner.progress.stored > 2000
                most = max(most, runtime.seated * late)
                await asyncio.sleep(0.002)
            assert (sum(event == "launched" for event, _ in world.events) <= 66, runtime.seated) == (True, 0)
            return most

    # An even share among 60 streams would give each of the reference's four processes 8 matches.
    assert 2 * 4 * 8 < run_wound(main()) <= 512 * 1.5
