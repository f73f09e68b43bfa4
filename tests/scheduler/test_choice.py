"""The rules by which jobs are chosen, tried on imaginary workers."""

import itertools
from collections import Counter

import pytest

from brisca.config.spec import BotSpec, Entrant
from brisca.scheduler.job import TimeTaken
from brisca.scheduler.speeds import Speeds
from tests.scheduler.model import Model, backlog_of, matches_of_each_bot

QUICK = 10e-6
ON_RAY = {"reports_as_it_goes": False, "keeps_bots": False, "most_processes": 0, "job_seconds": 10.0}


def deals_of(model):
    return [
        (part.sides, deal)
        for _, job, *_ in model.jobs
        for part in job.pairings
        for deal in itertools.chain(*part.deals)
    ]


def busy_share(model):
    return sum(seconds for *_, seconds in model.jobs) / (model.now * len(model.workers))


@pytest.mark.parametrize("deals", ["duplicate", "independent"])
@pytest.mark.parametrize(
    ("move_seconds", "matches", "workers", "kind"),
    [
        ([0.25] * 8, 100, 100, ON_RAY),
        ([0.003] * 10, 200, 16, ON_RAY),
        ([QUICK, QUICK, 0.002, 0.03], 2000, 32, ON_RAY),
        ([QUICK] * 2, 200_000, 8, {}),
        ([QUICK] * 30, 4, 2, {}),
    ],
)
def test_every_deal_is_cut_once_and_the_workers_are_kept_busy(move_seconds, matches, workers, kind, deals):
    model = Model([backlog_of(move_seconds, matches, deals=deals)], workers, **kind).run()
    pairings = len(move_seconds) * (len(move_seconds) - 1) // 2
    cut = deals_of(model)
    assert len(cut) == len(set(cut)) == pairings * matches // (2 if deals == "duplicate" else 1)
    assert busy_share(model) > 0.8


def test_two_workers_finish_one_long_pairing_together_in_few_jobs():
    model = Model([backlog_of([QUICK] * 2, 4000)], 2).run()
    assert busy_share(model) > 0.95 and len(model.jobs) <= 8


def test_every_bot_gets_a_first_pairing_before_any_gets_a_second():
    model = Model([backlog_of([0.02] * 12, 2)], 2, **ON_RAY).run()
    assert len({bot for _, job, *_ in model.jobs[:6] for bot in job.bots}) == 12


def test_long_pairings_take_turns():
    model = Model([backlog_of([QUICK] * 4, 20_000)], 2).run(until=120)
    given = Counter(sides for sides, _ in deals_of(model))
    assert len(given) == 6 and min(given.values()) > max(given.values()) / 2


def test_a_gauntlet_starts_each_entry_about_once():
    backlog = backlog_of([QUICK] * 33, 100, references=3, schedule="gauntlet", deals="independent")
    assert Model([backlog], 2).run().starts < 1.5 * 33


def test_short_pairings_of_quick_bots_share_jobs_that_fill_their_batches():
    model = Model([backlog_of([QUICK] * 60, 2, deals="independent")], 2, most_processes=40).run()
    seats = [matches for _, job, *_ in model.jobs for matches in matches_of_each_bot(job).values()]
    assert sum(matches for matches in seats if matches >= 16) > 0.8 * sum(seats)
    assert max(len(job.bots) for _, job, *_ in model.jobs) <= 40


def test_a_slow_bot_never_shares_a_job():
    model = Model([backlog_of([0.01] + [QUICK] * 20, 2)], 2).run()
    shared = [job for _, job, *_ in model.jobs if len(job.pairings) > 1]
    assert shared and all(bot.number for job in shared for bot in job.bots)


def test_a_worker_that_cannot_hand_deals_back_gets_one_deal_of_bots_of_unknown_speed():
    model = Model([backlog_of([QUICK] * 2, 10_000)], 1, **ON_RAY).run()
    first, second = (job.pairings[0].matches for _, job, *_ in model.jobs[:2])
    assert first == 2 and second > 1000


def test_a_sequential_test_begins_with_small_jobs():
    backlog = backlog_of([QUICK] * 2, 100_000, customer={"may_stop_early": True})
    assert Model([backlog], 2).run(until=1).jobs[0][1].pairings[0].matches <= 128


def test_a_benched_bots_pairings_are_set_aside():
    backlog = backlog_of([QUICK] * 4, 10, benched=[2])
    model = Model([backlog], 2).run()
    assert {bot.number for _, job, *_ in model.jobs for bot in job.bots} == {0, 1, 3}
    assert [pairing.matches for pairing in backlog.walkovers] == [10] * 3


def test_deals_that_are_given_back_are_cut_again_before_later_ones():
    backlog = backlog_of([QUICK] * 2, 20, deals="independent")
    backlog.refill()
    [pairing] = backlog.waiting.values()
    backlog.give_back(backlog.cut(pairing, 10), {9, 3, 4})
    [pairing] = backlog.waiting.values()
    assert list(itertools.chain(*backlog.cut(pairing, 4).deals)) == [3, 4, 9, 11]


def test_a_slow_first_match_is_outweighed_and_a_bot_that_turns_slow_is_noticed():
    speeds, bot = Speeds(), Entrant(0, BotSpec("bot"))
    speeds.learn(bot, TimeTaken(1.0, 80, 1))
    assert not speeds.is_quick(bot)
    speeds.learn(bot, TimeTaken(0.5, 50_000, 1))
    speeds.learn(bot, TimeTaken(0.2, 200, 1))  # The last matches of a job have no batches.
    assert speeds.move_seconds(bot) < 50e-6
    speeds.learn(bot, TimeTaken(10.0, 100, 1))
    assert speeds.move_seconds(bot) > 0.05
