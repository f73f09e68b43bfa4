"""A format may wait for results before it gives more pairings."""

import asyncio
import contextlib

import pytest

from brisca.config.settings import settings_from
from brisca.formats import FORMATS
from brisca.formats.base import Format
from brisca.records.search import find_matches
from brisca.results.summary import summarise
from tests.simulation.bots import Script
from tests.simulation.world import World
from tests.simulation.wound_time import run_wound


class Challengers(Format):
    """Each entrant in turn meets the winner so far."""

    waits_for_results = True

    def scheduled_matches(self):
        return self.matches * (len(self.entrants) - 1)

    def phases(self, wins):
        holder, *challengers = self.entrants
        for challenger in challengers:
            yield [(holder, challenger)]
            if wins()[challenger.number, holder.number] > self.matches / 2:
                holder = challenger


@pytest.mark.parametrize("interrupted_after", [None, 6])
def test_later_pairings_follow_from_stored_results(tmp_path, monkeypatch, interrupted_after):
    async def main():
        scripts = [
            Script(name, False, think=0.1, slips={"illegal": float(name != "bo")})
            for name in ("al", "bo", "cy", "di")
        ]
        for script in scripts:
            script.arrives = 2
        async with World(tmp_path, scripts, 1) as world:
            tournament = world.enter(settings_from({"matches": 2}), world.scripts)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(world.play(tournament), interrupted_after)
            assert (len(world.stored_at) < 6) == bool(interrupted_after)
            await world.play(tournament)
            assert summarise(world.store, world.store.tournament(), running=False).state == "finished"
            return [(result.first, result.second) for result in find_matches(world.store, tournament)]

    monkeypatch.setitem(FORMATS, "round-robin", Challengers)
    assert run_wound(main()) == sorted([(1, 2), (2, 3), (2, 4)] * 2)
