"""Performs a dry run, which tests every bot that the referee starts itself and estimates the tournament's
length.

A dry run plays a few of the tournament's matches, and stores none of them.
"""

import itertools
import math
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats import FORMATS
from brisca.records.folder import Folder
from brisca.records.log import referee_log
from brisca.results.stages import expected_formats
from brisca.scheduler.play.local_referee import secret_paths
from brisca.scheduler.queue import JobQueue
from brisca.scheduler.sample import of_one_round, play_sample
from brisca.scheduler.speeds import moves_in_a_match
from brisca.scheduler.workers.machine import children_pay, open_machine
from brisca.terminal import say
from brisca.tournament.plan import TournamentPlan
from brisca.tournament.schedule import Pairing, Schedule, new_secret

_PROMPT_SECONDS = 0.005
"""The time for a move, in seconds, below which the dry run treats a bot as fast.

The limit is generous because the bot is timed in its first matches, where each move is requested in a
separate message. Later, a fast bot is asked for many moves in one message, which is cheaper.
"""
_TIMED_MOVES = 120_000
_TIMED_SECONDS = 60
_LONGEST_TIMED_PAIRING = 300


@dataclass(frozen=True)
class DryRun:
    """What a dry run found out about a tournament."""

    name: str
    bots: int
    matches: int
    seconds: float
    """The estimated duration of the real run, in seconds.

    It leaves out the time for builds, and the matches of remote bots and of bots that failed in the dry run.
    """
    broken: dict[str, str]
    """Maps the name of each bot that failed to the reason why it did not start, or else to its first fault.
    """
    untried: list[str]

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "bots"}


async def run_dry(plan: TournamentPlan, options: Options, folder: Folder) -> DryRun:
    settings, hidden = plan.settings, secret_paths(plan.bots, folder.path, options)
    entrants = [Entrant(number, bot) for number, bot in enumerate(plan.bots, 1)]
    # The dry run has its own secret, so that no bot sees a deal of the real run.
    schedule = Schedule(1, _sampled(settings), entrants, new_secret(None), 0, {})
    stages, settings = list(expected_formats(settings, entrants)), schedule.settings
    matches = sum(stage.scheduled_matches() for stage in stages)
    moves = sum(
        one.scheduled_matches() * moves_in_a_match(one.settings.rules.rounds_to_win) for one in stages
    )
    scale = moves / (schedule.matches * moves_in_a_match(settings.rules.rounds_to_win))
    in_children = children_pay(settings, matches)
    with referee_log(folder.log) as log:
        async with open_machine(
            settings, log, folder, bots=plan.bots, hidden=hidden, in_children=in_children, say=say
        ) as workforce:
            tried = await workforce.try_out([entrant for entrant in entrants if not entrant.spec.remote])
            queue = JobQueue(workforce, log)
            working = replace(schedule, entrants=[entrant for entrant, why in tried.items() if not why])
            sample = await play_sample(queue, of_one_round(settings), _one_deal_each(working), None)
            broken = {one.name: why for one in tried if (why := tried[one] or sample.broken.get(one.name))}
            working = replace(working, entrants=[one for one in tried if one.name not in broken])
            seconds = workforce.start_seconds + scale * await _playing_time(queue, workforce.places, working)
    untried = [one.name for one in entrants if one.name not in broken and one.number not in sample.played]
    return DryRun(settings.name, len(entrants), matches, round(seconds, 1), broken, untried)


def _sampled(settings: Settings) -> Settings:
    """Return the settings for the few trial matches that a dry run plays to test the bots.

    They are the settings of the tournament's first stage. If that stage's format lets any two entrants meet,
    it is replaced by a round robin.
    """
    first = settings.of_stage(0)
    return (
        first.model_copy(update={"schedule": "round-robin"})
        if FORMATS[first.schedule].entrants_meet
        else first
    )


def _one_deal_each(schedule: Schedule) -> Iterable[Pairing]:
    met: set[Entrant] = set()
    # Pairings of two bots that have not played come first, so that one slow bot does not have to play
    # everyone.
    for enough in (2, 1):
        for pairing in schedule.pairings():
            if len(set(pairing.sides) - met) >= enough:
                met.update(pairing.sides)
                yield _first(pairing, 2)


def _first(pairing: Pairing, matches: int) -> Pairing:
    return replace(pairing, deals=(pairing.deals[0][: matches // (2 if pairing.duplicate else 1)],))


async def _playing_time(queue: JobQueue, workers: int, schedule: Schedule) -> float:
    """Estimate the seconds needed to play all the scheduled matches on this many workers.

    Matches with a slow bot are estimated from the bots' thinking time. For fast bots the cost of the messages
    matters too, so some of their matches are really played and timed.
    """
    settings, speeds = schedule.settings, queue.speeds
    prompt = [entrant for entrant in schedule.entrants if speeds.move_seconds(entrant) < _PROMPT_SECONDS]
    slow = (pairing for pairing in schedule.pairings() if not {*pairing.sides} <= {*prompt})
    seconds = sum(pairing.matches * speeds.match_seconds(pairing, settings) for pairing in slow) / workers
    quick = replace(schedule, entrants=prompt)
    if not quick.matches:
        return seconds
    each = min(settings.matches, _LONGEST_TIMED_PAIRING * workers)
    # A short pairing is batched with its neighbours in the schedule, so the sample keeps them together.
    wanted = math.ceil(_TIMED_MOVES * workers / moves_in_a_match(settings.rules.rounds_to_win) / each)
    pairings = (_first(pairing, each) for pairing in itertools.islice(quick.pairings(), wanted))
    began = time.monotonic()
    timed = await play_sample(queue, settings, pairings, _TIMED_SECONDS)
    return seconds + quick.matches * (time.monotonic() - began) / max(timed.matches, 1)
