import asyncio
from types import SimpleNamespace

import pytest

from brisca.arena import league
from brisca.config.arena_settings import ArenaSettings

HOUR = 3600


@pytest.mark.parametrize(("set_back", "most"), [(1, HOUR + 1), (HOUR, HOUR), (24 * HOUR, HOUR)])
def test_setting_the_clock_back_neither_pauses_the_league_nor_repeats_a_start(monkeypatch, set_back, most):
    elapsed, starts = 0, []

    async def sleep(seconds):
        nonlocal elapsed
        elapsed += seconds
        if len(starts) == 3:
            raise TimeoutError

    def time_of_day():
        return 100 * HOUR + elapsed - set_back * (elapsed > HOUR)

    monkeypatch.setattr(league, "time", SimpleNamespace(time=time_of_day))
    monkeypatch.setattr(league, "asyncio", SimpleNamespace(sleep=sleep))
    nobody, idle = SimpleNamespace(eligible=list, change=lambda work: work()), SimpleNamespace(running={})
    log = SimpleNamespace(info=lambda *_, **__: starts.append(elapsed))
    with pytest.raises(TimeoutError):
        asyncio.run(league.hold_league(ArenaSettings(every="1h"), nobody, idle, log, print))
    assert HOUR <= starts[1] - starts[0] <= most
    assert starts[2] - starts[1] == HOUR
