"""Automatic tournaments."""

import asyncio
import time
from collections.abc import Callable

from brisca.arena.registry import Registry
from brisca.arena.tournaments import Tournaments
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.records.times import utc
from brisca.referee.runtime import Log
from brisca.text import duration

_RECONNECT_SECONDS = 5.0
"""After a start, the bots get this long to come back, or the quickest two would have a tournament alone."""
_LONGEST_SLEEP = 30.0
"""The time of day may be set meanwhile."""


def next_start(now: float, every: float) -> float:
    """Counted from midnight UTC of 1 January 1970, so "1h" is on the hour whenever the arena was started.

    >>> next_start(7300, 3600), next_start(7200, 3600)
    (10800, 10800)
    """
    return (now // every + 1) * every


class League:
    def __init__(self, settings: Settings, registry: Registry, tournaments: Tournaments, log: Log) -> None:
        self._settings = settings
        self._registry = registry
        self._tournaments = tournaments
        self._log = log

    async def run(self, every: float, say: Callable[[str], None]) -> None:
        due = next_start(time.time(), every)
        say(f"A tournament of the connected bots starts every {duration(every)}, first at {utc(due)}.")
        await asyncio.sleep(_RECONNECT_SECONDS)
        while True:
            while (left := due - time.time()) > 0:
                await asyncio.sleep(min(left, _LONGEST_SLEEP))
            await self._start_one()
            due = next_start(max(time.time(), due + every / 2), every)

    async def _start_one(self) -> None:
        bots = [BotSpec(bot.name, "remote") for bot in self._registry.with_tokens() if bot.connected]
        if any(each.runner.tournament.options.get("league") for each in self._tournaments.running.values()):
            self._log.info("tournament_skipped", reason="the last one is still running")
        elif len(bots) < 2:
            self._log.info("tournament_skipped", reason="fewer than two bots are connected")
        else:
            await self._tournaments.create(self._settings, bots, league=True)
