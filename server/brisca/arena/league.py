"""Starts an arena's automatic tournaments at their set times."""

import asyncio
import random
import time
from collections.abc import Callable

from brisca.arena.registry import Registry
from brisca.arena.tournaments import Tournaments
from brisca.config.arena_settings import ArenaSettings
from brisca.referee.runtime import Log
from brisca.text import duration, utc

_RECONNECT_SECONDS = 5.0
"""The time that remote bots get to reconnect after the arena starts.

Without this wait, the first two bots to reconnect would play a tournament alone.
"""
_LONGEST_SLEEP = 30.0
"""The longest wait between two readings of the system clock, which someone may change during the wait."""


async def hold_league(
    settings: ArenaSettings,
    registry: Registry,
    tournaments: Tournaments,
    log: Log,
    say: Callable[[str], None],
) -> None:
    """Start a rated tournament at each interval of the `every` setting, and cut the previous one short.

    The function returns at once if `every` is not set.
    """
    if not (every := settings.every):
        return
    due = settings.next_start(time.time())
    field = (
        "hosted"
        if not settings.rates_remote_bots
        else "hosted and connected"
        if settings.submissions.enabled
        else "connected"
    )

    async def start() -> None:
        present = [bot for bot in registry.eligible() if registry.active(bot) or bot.player.connected]
        # The order of entry decides whose pairings come last, and so are lost if time runs out.
        bots = [registry.entrant(bot.name) for bot in random.SystemRandom().sample(present, len(present))]
        if len(bots) < 2:
            log.info("tournament_skipped", reason=f"fewer than two bots are {field.replace('and', 'or')}")
        else:
            await tournaments.create(settings.of_a_tournament(), bots, league=True)

    say(f"A tournament of the {field} bots starts every {duration(every)}, first at {utc(due)}.")
    await asyncio.sleep(_RECONNECT_SECONDS)
    while True:
        while (left := due - time.time()) > 0:
            await asyncio.sleep(min(left, _LONGEST_SLEEP))
            # If the wait has grown this long, the system clock has been set back.
            if due - time.time() > every + min(every / 2, _LONGEST_SLEEP):
                due = settings.next_start(time.time())
        earlier = [one for one in tournaments.running.values() if one.runner.tournament.options.league]
        if any(running.is_starting for running in earlier):
            # The next tournament would take as long to start, so cutting this one short would mean that no
            # tournament ever plays.
            log.info(
                "tournament_skipped", reason="the previous tournament is still testing that its bots start"
            )
        else:
            for running in earlier:
                if not running.cut:
                    running.finish_begun()
            await registry.change(start)
        due = settings.next_start(max(time.time(), due + every / 2))
