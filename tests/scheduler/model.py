"""Runs the choice of jobs against imaginary workers, whose time is calculated and not spent."""

import heapq
import itertools
from collections import Counter
from dataclasses import dataclass, field

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.scheduler.backlog import Backlog, Customer
from brisca.scheduler.choice import Running, Situation, next_job
from brisca.scheduler.job import TimeTaken
from brisca.scheduler.speeds import Speeds, moves_in_a_match
from brisca.scheduler.usage import Usage
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Schedule, processes_of_a_bot
from brisca.tournament.sink import ResultSink

START_SECONDS = 0.17
"""The time that it takes to start one process of a bot."""
REFEREE_MOVE_SECONDS, MESSAGES_SECONDS = 30e-6, 1500e-6
"""A move costs the first, and also the second divided by the number of matches that its process has."""


@dataclass
class ImaginaryWorker:
    most_processes: int = 60
    job_seconds: float = 4.0
    reports_as_it_goes: bool = True
    keeps_bots: bool = True
    warm: dict = field(default_factory=dict)
    """The bots that are running, beginning with the one that was used longest ago."""


def backlog_of(move_seconds, matches, *, benched=(), prefix="bot", references=0, customer=None, **settings):
    """A backlog with a bot for each of `move_seconds`. The model reads that time from the bot's name."""
    entrants = [
        Entrant(number, BotSpec(f"{prefix}{number}:{seconds}", "house", reference=number < references))
        for number, seconds in enumerate(move_seconds)
    ]
    schedule = Schedule(1, Settings(matches=matches, **settings), entrants, b"secret", 0, {})
    sink = ResultSink()
    sink.bench = Bench(5, dict.fromkeys(benched, "gone"), lambda *_: None)
    return Backlog(Customer(sink, **customer or {}), schedule.settings, schedule.pairings())


class Model:
    def __init__(self, backlogs, workers, **of_a_worker):
        self.backlogs = backlogs
        self.workers = [ImaginaryWorker(**of_a_worker) for _ in range(workers)]
        self.speeds, self.usage = Speeds(), Usage()
        self.now, self.starts = 0.0, 0
        self.jobs = []
        """Each job that was handed out, with its backlog, its start and its length."""
        self._running = []

    def run(self, until=float("inf")):
        free, serials = list(self.workers), itertools.count()
        while self.now < until:
            while free and (chosen := self.choose(free[-1])):
                worker = free.pop()
                seconds = self._seconds(worker, chosen[1])
                self.jobs.append((*chosen, self.now, seconds))
                heapq.heappush(self._running, (self.now + seconds, next(serials), worker, seconds, *chosen))
            if not self._running:
                break
            self.now, _, worker, seconds, backlog, job = heapq.heappop(self._running)
            for account in (backlog.customer.account, ("challenges", backlog.customer.kind == "challenge")):
                self.usage.charge(account, seconds, self.now)
            for bot, matches in matches_of_each_bot(job).items():
                moves = round(matches * moves_in_a_match(job.settings.rules.rounds_to_win) / 2)
                self.speeds.learn(bot, TimeTaken(moves * move_seconds(bot), moves, 1))
                self.usage.charge(("team", bot.name), moves * move_seconds(bot), self.now)
            free.append(worker)
        return self

    def choose(self, worker):
        for backlog in self.backlogs:
            backlog.refill()
        running = [Running(backlog, job, end - seconds) for end, _, _, seconds, backlog, job in self._running]
        places = len(self.workers)
        return next_job(Situation(worker, places, self.backlogs, running, self.speeds, self.usage, self.now))

    def _seconds(self, worker, job):
        processes = processes_of_a_bot(job.settings.rules.players, job.pairings[0].duplicate)
        seconds, moves = 0.0, moves_in_a_match(job.settings.rules.rounds_to_win) / 2
        for bot, matches in matches_of_each_bot(job).items():
            if not worker.warm.pop(bot.spec.identity, False):
                self.starts += processes
                seconds += processes * START_SECONDS
            if worker.keeps_bots:
                worker.warm[bot.spec.identity] = True
            messages = MESSAGES_SECONDS / max(matches / processes, 1)
            seconds += matches * moves * (move_seconds(bot) + REFEREE_MOVE_SECONDS + messages)
        while len(worker.warm) > worker.most_processes // processes:
            del worker.warm[next(iter(worker.warm))]
        return seconds


def move_seconds(bot):
    return float(bot.name.partition(":")[2])


def matches_of_each_bot(job):
    matches = Counter()
    for pairing in job.pairings:
        matches.update(dict.fromkeys(pairing.sides, pairing.matches))
    return matches
