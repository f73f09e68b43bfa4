"""A bot that plays at random and gives up lost matches is never rated above a twin that plays them out."""

import asyncio

import pytest

from brisca.config.settings import settings_from
from brisca.results.league import League
from brisca.results.league_results import LeagueResults
from brisca.results.tally import Tally
from brisca.stats.ratings import Z_95, Ratings
from tests.simulation.bots import Script
from tests.simulation.world import World
from tests.simulation.wound_time import run_wound

WAYS = pytest.mark.parametrize(
    "way", ["leave", *(pytest.param(way, marks=pytest.mark.slow) for way in ("silent", "crash", "illegal"))]
)
WIDTHS = pytest.mark.parametrize("width", [1, 256])


def field(way, width, *, remote):
    # It comes back only after `join`, when what it left has been settled.
    quitter = Script("quitter", remote, width=width, when_lost=way, away=30.0)
    return [quitter, Script("twin", remote, width=width)]


def settings(width, **faults):
    clock = {"move": 1, "bank": 0, "join": 5}
    matches = 40 if width == 1 else 120
    return settings_from(
        {"matches": matches, "seed": "x", "rules": {"rounds_to_win": 1}, "clock": clock, "faults": faults}
    )


def tallies(world):
    found = [Tally(tournament.id) for tournament in world.store.tournaments()]
    for tally in found:
        tally.update(world.store)
    return found


def played(tmp_path, scripts, chosen, **options):
    async def main():
        async with World(tmp_path, scripts, 1) as world:
            await world.play(world.enter(chosen, world.scripts, **options))
            return tallies(world)[0]

    return run_wound(main())


@WAYS
@WIDTHS
@pytest.mark.parametrize(("remote", "faults"), [(False, {"strikes": 3}), (True, {})])
def test_in_a_tournament(tmp_path, way, width, remote, faults):
    tally = played(tmp_path, field(way, width, remote=remote), settings(width, **faults))
    lead, error = Ratings(tally.deals()).gap("quitter", "twin")
    assert lead < 3 * error


@WAYS
@WIDTHS
def test_in_a_duel(tmp_path, way, width):
    tally = played(tmp_path, field(way, width, remote=False), settings(width), duel={"sprt": None})
    lead = tally.duel.lead()
    assert lead.elo < 3 * (lead.high - lead.low) / (2 * Z_95)
    assert tally.duel.forfeits["quitter"] > 0 == tally.duel.forfeits["twin"]


@WAYS
@WIDTHS
def test_in_a_league(tmp_path, way, width):
    async def main():
        async with (
            World(tmp_path, field(way, width, remote=True), 1) as world,
            world.arena() as (tournaments, played_out),
        ):
            for _ in range(2):
                await asyncio.sleep(40)
                await tournaments.create(settings(width), world.specs(world.scripts), league=True)
                await played_out()
            return {row.bot: row for row in League(list(map(LeagueResults, tallies(world)))).rows}

    rows = run_wound(main())
    quitter, twin = rows["quitter"], rows["twin"]
    # Two ratings around 0 mirror each other, so the gap's error is twice that of one.
    assert quitter.elo - twin.elo < 3 * (quitter.elo_high - quitter.elo_low) / Z_95
    assert quitter.forfeits > 0 == twin.forfeits
