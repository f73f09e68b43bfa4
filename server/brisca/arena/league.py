"""Automatic tournaments."""

import asyncio
import time
from collections.abc import Callable

from brisca.arena.registry import Registry
from brisca.arena.tournaments import Tournaments
from brisca.config.arena_settings import ArenaSettings
from brisca.config.spec import BotSpec
from brisca.referee.runtime import Log
from brisca.text import duration, utc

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


async def hold_league(
    settings: ArenaSettings,
    registry: Registry,
    tournaments: Tournaments,
    log: Log,
    say: Callable[[str], None],
) -> None:
    """Start a tournament of the connected bots at each due time, if `every` is set."""
    if not (every := settings.every):
        return
    due = next_start(time.time(), every)
    say(f"A tournament of the connected bots starts every {duration(every)}, first at {utc(due)}.")
    await asyncio.sleep(_RECONNECT_SECONDS)
    while True:
        while (left := due - time.time()) > 0:
            await asyncio.sleep(min(left, _LONGEST_SLEEP))
        bots = [BotSpec(player.name, "remote") for player in registry.with_tokens() if player.connected]
        if any(each.runner.tournament.options.league for each in tournaments.running.values()):
            log.info("tournament_skipped", reason="the last one is still running")
        elif len(bots) < 2:
            log.info("tournament_skipped", reason="fewer than two bots are connected")
        else:
            await tournaments.create(settings.of_a_tournament(), bots, league=True)
        due = next_start(max(time.time(), due + every / 2), every)
