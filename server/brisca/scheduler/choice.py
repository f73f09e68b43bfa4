"""Chooses which of the waiting matches a free worker plays next. The chosen set is called a job."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from brisca.config.spec import Entrant
from brisca.scheduler.backlog import Backlog
from brisca.scheduler.job import Job
from brisca.scheduler.speeds import Speeds
from brisca.scheduler.usage import Usage
from brisca.scheduler.workers.base import Worker
from brisca.tournament.schedule import Pairing, processes_of_a_bot

CHALLENGES_SHARE = 0.25
"""The fraction of the workers' time that challenges may use while rated matches are also waiting.

A challenge is a set of unrated matches that a team has asked an arena for.
"""
_MOST_MATCHES = 2000
_FIRST_JOBS_OF_A_TEST = 128
"""The most matches that a worker is given at once early in a statistical comparison of two bots.

Such a comparison stops as soon as its result is clear, so matches played far ahead may be wasted. The limit
grows once more matches have been given to the workers.
"""
_SHORTEST_WARM_JOB, _SHORTEST_COLD_JOB = 0.5, 1.0
"""The shortest playing time, in seconds, that is planned for a set of matches given to one worker.

The first value applies if the worker already has the bots running (warm), and the second if it must start
them (cold).
"""
_MATCHES_THAT_FILL_BATCHES, _LONGEST_STRETCH = 32, 8
"""Two numbers that decide how many matches a worker is given at once when fast bots meet only briefly.

`_MATCHES_THAT_FILL_BATCHES` is how many of those matches each bot process should play, so that it can be
asked for many moves in one message. To reach that number, the worker may be given up to `_LONGEST_STRETCH`
times its usual amount of work.
"""
_SMALL_FIELD = 16
"""The number of bots up to which a tournament counts as small.

In a larger one, a worker may be given more matches at once than usual, for efficiency. In a small one it is
not, so that the live standings fill in evenly.
"""
_CRUMB = 0.3
"""The fraction by which a worker may be given more deals than planned, if they are the last for two bots.

This avoids leaving a tiny remainder to be handed out separately.
"""
_OVERRUN_TIMES, _OVERRUN_SECONDS = 2.0, 0.5
"""The factor and the extra seconds that give the time limit for a set of matches handed to a worker.

The limit is their expected duration multiplied by `_OVERRUN_TIMES`, plus `_OVERRUN_SECONDS`.
"""


class Running(NamedTuple):
    """A set of matches that a worker is playing, with the queue that it came from and its start time."""

    backlog: Backlog
    job: Job
    began: float


@dataclass(frozen=True)
class Situation:
    """Everything that `next_job` needs to know to choose which matches one free worker plays next."""

    worker: Worker
    places: int
    """How many workers may be playing matches at the same time."""
    backlogs: Sequence[Backlog]
    running: Sequence[Running]
    speeds: Speeds
    usage: Usage
    now: float


def next_job(situation: Situation) -> tuple[Backlog, Job] | None:
    """Choose the matches that a free worker plays next, and remove them from their tournament's queue.

    The result is that queue (a `Backlog`) and the chosen matches (a `Job`), or None if nothing may start.
    """
    if not (backlog := _whose_turn(situation)):
        return None
    speeds, usual = situation.speeds, situation.worker.job_seconds
    can_hand_back = situation.worker.reports_as_it_goes
    order = _order_of_pairings(situation, backlog)
    first = min(backlog.waiting.values(), key=order)
    longest = _length_of_the_job(situation, backlog, first)
    # Every job ends with half-empty batches, so a pairing gets long jobs if no other pairing is waiting.
    is_alone = len(situation.backlogs) == len(backlog.waiting) == 1 and all(map(speeds.is_quick, first.sides))
    deals = _deals_that_fit(
        situation, backlog, first, longest if is_alone and can_hand_back else min(longest, usual)
    )
    parts = [backlog.cut(first, deals)]
    if first.sides not in backlog.waiting:
        parts += _short_pairings_beside(situation, backlog, first, longest, order)
    expected = speeds.play_seconds(parts, backlog.settings)
    bots = {entrant.spec.identity for part in parts for entrant in part.sides}
    forgiven = {bot: backlog.customer.forgiven.get(bot, 0.0) for bot in bots}
    limit = _OVERRUN_TIMES * expected + _OVERRUN_SECONDS
    if not can_hand_back:
        limit = max(limit, usual)
    return backlog, Job(backlog.settings, tuple(parts), limit, forgiven)


def _whose_turn(situation: Situation) -> Backlog | None:
    """Choose which tournament a free worker plays for next, and return that tournament's waiting matches.

    The result is None if no work may start. The tournament with the fewest busy workers is chosen, and a tie
    goes to the one that has recently used the least time. While rated matches are waiting, the unrated
    matches that teams have asked for (challenges) together get only `CHALLENGES_SHARE` of the time.
    """
    ready = [one for one in situation.backlogs if one.waiting and not one.customer.sink.behind]
    jobs = Counter(running.backlog for running in situation.running)
    half = max(situation.places // 2, 1)
    rated = [one for one in ready if one.customer.kind != "challenge"]
    # A slow job holds its worker for a whole match, so no challenge may hold more than half of the workers.
    challenges = [one for one in ready if one.customer.kind == "challenge" and jobs[one] < half]
    if rated and challenges:
        busy = sum(number for backlog, number in jobs.items() if backlog.customer.kind == "challenge")
        used, by_rated = (situation.usage.of(("challenges", kind), situation.now) for kind in (True, False))
        if busy >= half or used > CHALLENGES_SHARE * (used + by_rated):
            challenges = []
    return min(
        challenges or rated,
        key=lambda one: (jobs[one], situation.usage.of(one.customer.account, situation.now)),
        default=None,
    )


def _order_of_pairings(situation: Situation, backlog: Backlog) -> Callable[[Pairing], tuple[float, ...]]:
    """Return a sort key that puts first the pairing that should be played next.

    Pairings with equal keys are played in the order of the schedule.
    """
    warm = situation.worker.warm

    def in_a_tournament(pairing: Pairing) -> tuple[float, ...]:
        # To keep a live table fair, long pairings take turns, and then bots that have not played come first.
        # Next come the pairings that need no new process, and last those whose bots have played least.
        first, second = pairing.sides
        cold = (first.spec.identity not in warm) + (second.spec.identity not in warm)
        given = backlog.matches_given[first], backlog.matches_given[second]
        return backlog.parts_cut[pairing.sides], -given.count(0), cold, sum(given)

    if backlog.customer.kind != "league":
        return in_a_tournament
    jobs = Counter(entrant.name for running in situation.running for entrant in running.job.bots)
    teams = {entrant.name for sides in backlog.waiting for entrant in sides}
    used = {team: situation.usage.of(("team", team), situation.now) for team in teams}

    def in_a_league(pairing: Pairing) -> tuple[float, ...]:
        # A league may be cut short, so a slow team must not take the time that quick ones need. Times that
        # differ by under a factor of four count as level, which leaves room to prefer bots that are running.
        first, second = (entrant.name for entrant in pairing.sides)
        level = math.floor(math.log(1 + max(used[first], used[second]), 4))
        return level, jobs[first] + jobs[second], *in_a_tournament(pairing)

    return in_a_league


def _length_of_the_job(situation: Situation, backlog: Backlog, first: Pairing) -> float:
    """Return the most seconds of play that a free worker may be given in its next set of matches.

    The time shrinks as the tournament's waiting matches run out, so that all the workers finish together.
    """
    worker, left = situation.worker, math.inf if backlog.has_unread else 0.0
    longest = worker.job_seconds * _LONGEST_STRETCH
    left += sum(_seconds_left(situation, one) for one in situation.running if one.backlog is backlog)
    for pairing in backlog.waiting.values():
        if left >= situation.places * longest:
            return longest
        left += pairing.matches * situation.speeds.match_seconds(pairing, backlog.settings)
    is_warm = all(entrant.spec.identity in worker.warm for entrant in first.sides)
    shortest = _SHORTEST_WARM_JOB if is_warm else _SHORTEST_COLD_JOB
    return min(max(left / situation.places, shortest), longest)


def _seconds_left(situation: Situation, running: Running) -> float:
    whole = situation.speeds.play_seconds(running.job.pairings, running.job.settings)
    return max(whole - (situation.now - running.began) / running.backlog.slowness, 0)


def _deals_that_fit(situation: Situation, backlog: Backlog, pairing: Pairing, seconds: float) -> int:
    speeds, deals = situation.speeds, sum(map(len, pairing.deals))
    if not situation.worker.reports_as_it_goes and not all(map(speeds.knows, pairing.sides)):
        return 1  # If the bots proved slow, no other worker could take over the rest of a large job.
    matches = min(seconds / speeds.match_seconds(pairing, backlog.settings), _MOST_MATCHES)
    if backlog.customer.may_stop_early:
        # The test counts a deal only once all the earlier ones are in, so no worker may get far ahead.
        given = backlog.matches_given[pairing.sides[0]]
        matches = min(matches, max(given / situation.places, _FIRST_JOBS_OF_A_TEST))
    fitting = max(math.floor(matches * deals / pairing.matches), speeds.parallel_turns(pairing))
    return deals if deals <= fitting * (1 + _CRUMB) else fitting


def _short_pairings_beside(
    situation: Situation,
    backlog: Backlog,
    first: Pairing,
    longest: float,
    order: Callable[[Pairing], tuple[float, ...]],
) -> list[Pairing]:
    """Choose more pairs of bots for a worker to play, because the pair `first` has too few matches to occupy
    it.

    The chosen pairs are removed from `backlog`, the queue of waiting matches, and returned. Only pairs of
    fast bots are chosen, with all their matches, for at most `longest` seconds of play in total. Bots are
    added one at a time, taking the bot that has the most opponents among those already chosen. A bot then
    plays many matches on the same worker, and can be asked for many moves in one message.
    """
    speeds, settings, usual = situation.speeds, backlog.settings, situation.worker.job_seconds
    processes = processes_of_a_bot(settings.rules.players, first.duplicate)
    most_bots = situation.worker.most_processes // processes
    if not all(map(speeds.is_quick, first.sides)) or most_bots <= 2:
        return []
    quick = set(filter(speeds.is_quick, {entrant for sides in backlog.waiting for entrant in sides}))
    pairings_of: defaultdict[Entrant, list[tuple[Entrant, Pairing]]] = defaultdict(list)
    for (one, other), pairing in backlog.waiting.items():
        if one in quick and other in quick:
            pairings_of[one].append((other, pairing))
            pairings_of[other].append((one, pairing))
    is_small = len(backlog.matches_given) <= _SMALL_FIELD
    inside: set[Entrant] = set()
    links: defaultdict[Entrant, list[Pairing]] = defaultdict(list)
    """Maps each bot not yet chosen for this worker to its waiting matches against the chosen bots."""

    def admit(bot: Entrant) -> None:
        inside.add(bot)
        for other, pairing in pairings_of[bot]:
            if other not in inside:
                links[other].append(pairing)

    def rank(bot: Entrant) -> tuple[float, ...]:
        # A bot that is already running needs no start, so its pairings count double.
        is_warm = bot.spec.identity in situation.worker.warm
        return -len(links[bot]) * (2 if is_warm else 1), not is_warm, *order(links[bot][0])

    for bot in first.sides:
        admit(bot)
    parts: list[Pairing] = []
    matches = first.matches
    seconds = first.matches * speeds.match_seconds(first, settings)
    while links and len(inside) < most_bots:
        newcomer = min(links, key=rank)
        for pairing in links.pop(newcomer):
            is_full = 2 * matches >= _MATCHES_THAT_FILL_BATCHES * processes * len(inside)
            seconds += pairing.matches * speeds.match_seconds(pairing, settings)
            matches += pairing.matches
            if seconds > (min(longest, usual) if is_full or is_small else longest) or matches > _MOST_MATCHES:
                return parts
            parts.append(backlog.cut(pairing, pairing.matches))
        admit(newcomer)
    return parts
