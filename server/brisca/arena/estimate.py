"""Estimates how long a tournament would take in an arena, for the organiser's preview."""

from statistics import fmean
from typing import NamedTuple

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.results.stages import expected_formats
from brisca.scheduler.queue import JobQueue
from brisca.scheduler.sample import try_bots
from brisca.scheduler.speeds import match_seconds_at
from brisca.tournament.plan import TournamentPlan

_TIMING_SECONDS = 20
_START_SECONDS = 0.7
"""The approximate seconds that it takes to start a Python bot in the sandbox."""
_UNTIMED_MOVE_SECONDS = 1.0
"""The seconds that a move is assumed to take if the bot's speed is unknown and moves have no time limit."""


class DurationEstimate(NamedTuple):
    """The expected number of matches and duration of a tournament that has not started."""

    matches: int
    seconds: float
    untimed_bots: list[str]
    """The names of the bots whose speed has not been measured.

    The estimate assumes that each of their moves takes the whole time that the clock gives for a move.
    """


async def estimate_tournament(plan: TournamentPlan, queue: JobQueue, workers: int) -> DurationEstimate:
    """Estimate how long the tournament would take, from each bot's measured time per move.

    If the referee runs a bot itself and has not yet measured it, the bot first plays one deal of the cards,
    whose result is not stored.
    """
    speeds, entrants = queue.speeds, [Entrant(number, bot) for number, bot in enumerate(plan.bots, 1)]
    launched = [entrant for entrant in entrants if not entrant.spec.remote]
    if new := [entrant for entrant in launched if not speeds.knows(entrant)]:
        await try_bots(queue, plan.settings.of_stage(0), new, _TIMING_SECONDS)

    def move_seconds(entrant: Entrant, settings: Settings) -> float:
        if speeds.knows(entrant):
            return speeds.move_seconds(entrant)
        return settings.clock.move or _UNTIMED_MOVE_SECONDS

    # The bots that think longest are the likeliest to go on, so they are taken to fill the later stages.
    entrants.sort(key=lambda entrant: -move_seconds(entrant, plan.settings))
    matches, seconds = 0, _START_SECONDS * len(launched)
    for stage in expected_formats(plan.settings, entrants):
        move = fmean(move_seconds(entrant, stage.settings) for entrant in stage.entrants)
        matches += stage.scheduled_matches()
        seconds += stage.scheduled_matches() * match_seconds_at(move, stage.settings)
    untimed = [entrant.name for entrant in entrants if not speeds.knows(entrant)]
    return DurationEstimate(matches, seconds / workers, untimed)
