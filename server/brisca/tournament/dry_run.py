"""A dry run: tries every launched bot, plays a sample, stores nothing, and estimates the real run."""

import itertools
import math
import statistics
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from brisca.bots import machine
from brisca.config.options import Options
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats import FORMATS
from brisca.records.folder import Folder
from brisca.records.log import referee_log
from brisca.results.stages import expected_formats
from brisca.tournament.local_referee import LocalReferee, secret_paths, start_referee
from brisca.tournament.payoff import MOVES_IN_A_ROUND, rounds_in_a_match, speed_up
from brisca.tournament.plan import TournamentPlan
from brisca.tournament.preflight import build_all, start_all
from brisca.tournament.sample import Sample, of_one_round, play_sample
from brisca.tournament.schedule import Pairing, Schedule, new_secret

_PROMPT_MICROSECONDS = 5000
_TIMED_ROUNDS = 3000
_TIMED_SECONDS = 60
_LONGEST_TIMED_PAIRING = 300


@dataclass(frozen=True)
class DryRun:
    name: str
    bots: int
    matches: int
    seconds: float
    """Builds apart, and counting no match of a remote or broken bot."""
    broken: dict[str, str]
    """Why each failed to start, or its first fault."""
    untried: list[str]

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "bots"}


async def run_dry(plan: TournamentPlan, options: Options, folder: Folder) -> DryRun:
    settings, hidden = plan.settings, secret_paths(plan.bots, folder.path, options)
    entrants = [Entrant(number, bot) for number, bot in enumerate(plan.bots, 1)]
    # A secret of its own, so that no bot sees a deal of the real run.
    schedule = Schedule(1, _sampled(settings), entrants, new_secret(None), 0, {})
    stages, settings = list(expected_formats(settings, entrants)), schedule.settings
    matches = sum(stage.scheduled_matches() for stage in stages)
    rounds = sum(
        one.scheduled_matches() * rounds_in_a_match(one.settings.rules.rounds_to_win) for one in stages
    )
    scale = rounds / (schedule.matches * rounds_in_a_match(settings.rules.rounds_to_win))
    with referee_log(folder.log) as log:
        async with start_referee(settings, log, folder.logs, bots=plan.bots, hidden=hidden) as referee:
            launched = [entrant for entrant in entrants if not entrant.spec.remote]
            built = await build_all(referee, launched, folder.path, settings.sandbox)
            began = time.monotonic()
            tried = await start_all(referee, built)
            seconds = (time.monotonic() - began) * settings.rules.players
            working = replace(schedule, entrants=[entrant for entrant, why in tried.items() if not why])
            sample = await play_sample(referee, of_one_round(settings), _one_deal_each(working), None)
            broken = {one.name: why for one in tried if (why := tried[one] or sample.broken.get(one.name))}
            working = replace(working, entrants=[one for one in tried if one.name not in broken])
            seconds += scale * await _playing_time(referee, working, sample)
    untried = [entrant.name for entrant in entrants if entrant.name not in broken | sample.thinking]
    return DryRun(settings.name, len(entrants), matches, round(seconds, 1), broken, untried)


def _sampled(settings: Settings) -> Settings:
    """The settings of the sample: those of the first stage, as a round robin if any two entrants may meet."""
    first = settings.of_stage(0)
    return (
        first.model_copy(update={"schedule": "round-robin"})
        if FORMATS[first.schedule].entrants_meet
        else first
    )


def _one_deal_each(schedule: Schedule) -> Iterable[Pairing]:
    met: set[Entrant] = set()
    # Strangers first, so that one slow bot is not made to play everyone.
    for enough in (2, 1):
        for pairing in schedule.pairings():
            if len(set(pairing.sides) - met) >= enough:
                met.update(pairing.sides)
                yield _first(pairing, 2)


def _first(pairing: Pairing, matches: int) -> Pairing:
    return replace(pairing, deals=(pairing.deals[0][: matches // (2 if pairing.duplicate else 1)],))


async def _playing_time(referee: LocalReferee, schedule: Schedule, sample: Sample) -> float:
    """A pairing with a slow bot takes the bots' thinking time. Quick ones are batched, so they are timed."""
    settings, paces = schedule.settings, referee.pool.paces
    rounds = rounds_in_a_match(settings.rules.rounds_to_win)
    thinking = {name: times for name, times in sample.thinking.items() if times}
    move = {
        name: statistics.fmean(times) / 1e6 / paces[name].parallel_turns for name, times in thinking.items()
    }
    # One short deal on a busy machine may not be enough for a quick bot to earn its width.
    prompt = {name for name, times in thinking.items() if statistics.median(times) < _PROMPT_MICROSECONDS}
    slow = (
        pairing for pairing in schedule.pairings() if any(side.name not in prompt for side in pairing.sides)
    )
    a_move_each = sum(
        one.matches * statistics.fmean(move.get(side.name, 0) for side in one.sides) for one in slow
    )
    seconds = a_move_each * rounds * MOVES_IN_A_ROUND / referee.dispatcher.concurrency
    quick = replace(schedule, entrants=[entrant for entrant in schedule.entrants if entrant.name in prompt])
    if not quick.matches:
        return seconds
    each = min(settings.matches, _LONGEST_TIMED_PAIRING)
    # A short pairing is batched with its neighbours in the schedule, so the sample keeps them together.
    pairings = itertools.islice(quick.pairings(), math.ceil(_TIMED_ROUNDS / rounds / each))
    began = time.monotonic()
    timed = await play_sample(
        referee, settings, (_first(pairing, each) for pairing in pairings), _TIMED_SECONDS
    )
    starts = [paces[entrant.spec.identity].start_seconds for entrant in quick.entrants]
    quicker = speed_up(referee.dispatcher.concurrency, machine.cores(), settings, quick.matches, starts)
    return seconds + quick.matches * (time.monotonic() - began) / max(timed.matches, 1) / quicker
