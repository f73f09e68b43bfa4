"""A node's work, with real bots and no Ray."""

import asyncio
import subprocess
import sys
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

from brisca import __version__
from brisca.config.bot_argument import parse_bot
from brisca.config.settings import settings_from
from brisca.config.spec import Entrant
from brisca.referee.batching import ALLOWANCE
from brisca.scheduler.job import Job
from brisca.scheduler.workers.ray import parcel
from brisca.scheduler.workers.ray.depot import Delivery, Depot
from brisca.scheduler.workers.ray.tasks import Run, Task, TaskOutcome
from brisca.tournament.schedule import Schedule

pytestmark = pytest.mark.slow

BOTS = Path(__file__).parents[1] / "bots"
CANCELLED = """
import _thread, asyncio, signal
from brisca.event_loop import run_loop

async def work():
    try:
        await asyncio.sleep(0.1)
        _thread.interrupt_main()
        await asyncio.sleep(60)
    except asyncio.CancelledError:
        print("tidied")

signal.signal(signal.SIGINT, signal.SIG_IGN)
run_loop(work(), ["SIGINT"])
"""


@pytest.fixture
def depot(tmp_path):
    return Depot(tmp_path / "node", "run")


async def play(depot, bots, matches=2, forgiven=None, seconds=None, deals="auto"):
    settings = settings_from(
        {"matches": matches, "deals": deals, "rules": {"rounds_to_win": 1}, "clock": {"move": "60s"}}
    )
    entries = [Entrant(number, parse_bot(bot)) for number, bot in enumerate(bots)]
    pairing = next(Schedule(1, settings, entries, b"secret", 0, {}).pairings())
    deliveries = []
    for entry in pairing.sides:
        packed = parcel.pack(entry.spec, (), sandboxed=False)
        deliveries.append(Delivery(entry, packed.roots, memoryview(packed.archive)))
    outcome = TaskOutcome("node")
    task = Task(Run(__version__, settings, "key", "run", ()), depot, deliveries, [], outcome)
    await task.do(lambda task: task.play(Job(settings, (pairing,), seconds, forgiven or {})))
    outcome.matches = [match for report in outcome.reports for match in report.matches]
    outcome.marks = [mark.kind for report in outcome.reports for mark in report.marks]
    return outcome


def folder_bot(folder, build):
    folder.mkdir()
    (folder / "bot.toml").write_text('run = "python -m brisca_bot house random"\nbuild = "sh build.sh"')
    (folder / "build.sh").write_text(build)
    return str(folder)


def test_tasks_that_come_together_build_a_bot_once(depot, tmp_path):
    bots = [folder_bot(tmp_path / "ana", f"echo built >>{tmp_path}/builds; sleep 0.3"), "house:greedy"]

    async def both():
        return await asyncio.gather(play(depot, bots), play(depot, bots))

    assert [len(report.matches) for report in asyncio.run(both())] == [2, 2]
    assert (tmp_path / "builds").read_text() == "built\n"


def test_a_bot_that_cannot_start_on_a_late_node_is_not_blamed(depot):
    report = asyncio.run(play(depot, [f"ana={BOTS}/shelf.py crash_on_start", "house:greedy"]))
    assert report.failure.startswith("ana: exited with status 1")
    assert b"cannot find my weights" in report.logs["ana.seat0.log"]
    assert not report.matches
    assert not report.marks


def test_a_task_can_be_cancelled_on_a_node_that_was_started_in_the_background():
    done = subprocess.run([sys.executable, "-c", CANCELLED], capture_output=True, text=True)
    assert done.stdout == "tidied\n"
    assert "KeyboardInterrupt" in done.stderr


def test_with_independent_deals_one_process_plays_both_seats(depot):
    report = asyncio.run(play(depot, ["house:random", "house:greedy"], matches=24, deals="independent"))
    assert sorted(report.logs) == ["greedy.seat0.log", "random.seat0.log"]
    assert Counter(match.result.bot0 for match in report.matches) == {0: 12, 1: 12}


def test_a_bot_that_has_used_up_its_allowance_elsewhere_gets_no_batches(depot):
    report = asyncio.run(play(depot, ["house:random", "house:greedy"], 40, forgiven={"greedy": ALLOWANCE}))
    assert {fields["bot"] for event, fields in report.events if event == "widened"} == {"random"}


def test_a_job_that_overruns_finishes_the_deals_it_began_and_hands_back_the_rest(depot):
    report = asyncio.run(play(depot, [f"{BOTS}/paced.py always", "house:greedy"], matches=1000, seconds=1))
    deals = [match.result.deal for match in report.matches]
    assert 0 < len(deals) == 2 * len(set(deals)) < 100
    [unbegun] = [one.unbegun[0] for one in report.reports if one.unbegun]
    assert sorted({*deals}) + unbegun == list(range(1, 501))


def test_a_crash_is_reported_only_once_the_node_has_outlived_it(depot):
    report = asyncio.run(play(depot, [f"ana={BOTS}/shelf.py crash_in_play", "house:greedy"]))

    lines = [line for log in report.logs.values() for line in log.decode().splitlines()]
    crashes = [datetime.fromisoformat(line.split()[0]) for line in lines if "status 3" in line]
    assert report.marks == ["setback", "setback"]
    assert time.time() - max(crashes).timestamp() > 2.9
