"""A node's work, with real bots and no Ray."""

import asyncio
import subprocess
import sys
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest

from brisca import __version__
from brisca.config.naming import parse_bot
from brisca.config.settings import settings_from
from brisca.config.spec import Entrant
from brisca.executors.ray import parcel
from brisca.executors.ray.depot import Delivery, Depot
from brisca.executors.ray.tasks import Job, Task
from brisca.executors.report import Report
from brisca.executors.slicer import Slice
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


async def play(depot, bots, matches=2, pinned=(), seconds=None, lanes=(0, 1)):
    settings = settings_from({"matches": matches, "rules": {"rounds_to_win": 1}, "clock": {"move": "60s"}})
    entries = [Entrant(number, parse_bot(bot)) for number, bot in enumerate(bots)]
    pairing = next(Schedule(1, settings, entries, b"secret", 0, {}).pairings())
    deliveries = []
    for entry in pairing.sides:
        packed = parcel.pack(entry.spec, (), sandboxed=False)
        deliveries.append(Delivery(entry, packed.roots, memoryview(packed.archive)))
    report = Report("node")
    task = Task(Job(__version__, settings, "key", "run", ()), depot, deliveries, [], report)
    await task.do(lambda task: task.play(Slice(replace(pairing, lanes=lanes), seconds), set(pinned)))
    return report


def folder_bot(folder, build):
    folder.mkdir()
    (folder / "bot.toml").write_text('run = "python -m brisca_bot house random"\nbuild = "sh build.sh"')
    (folder / "build.sh").write_text(build)
    return str(folder)


def test_tasks_that_come_together_build_a_bot_once(depot, tmp_path):
    bots = [folder_bot(tmp_path / "ana", f"echo built >>{tmp_path}/builds; sleep 0.3"), "house:greedy"]

    async def both():
        return await asyncio.gather(play(depot, bots), play(depot, bots))

    assert [len(report.legs) for report in asyncio.run(both())] == [2, 2]
    assert (tmp_path / "builds").read_text() == "built\n"


def test_a_bot_that_cannot_start_on_a_late_node_is_not_blamed(depot):
    report = asyncio.run(play(depot, [f"ana={BOTS}/shelf.py crash_on_start", "house:greedy"]))
    assert report.failure.startswith("ana: exited with status 1")
    assert b"cannot find my weights" in report.logs["ana.seat0.log"]
    assert not report.legs
    assert not report.marks


def test_a_task_can_be_cancelled_on_a_node_that_was_started_in_the_background():
    done = subprocess.run([sys.executable, "-c", CANCELLED], capture_output=True, text=True)
    assert done.stdout == "tidied\n"
    assert "KeyboardInterrupt" in done.stderr


def test_a_slice_of_one_lane_starts_each_bot_in_one_seat(depot):
    bots = ["house:random", "house:greedy"]
    asyncio.run(play(depot, bots))
    report = asyncio.run(play(depot, bots, matches=24, lanes=(1,)))
    assert sorted(report.logs) == ["greedy.seat1.log", "random.seat0.log"]
    assert sorted((leg.match_id.deal, leg.match_id.leg) for leg in report.legs) == [
        (deal, 2) for deal in range(1, 13)
    ]


def test_a_pinned_bot_stays_pinned(depot):
    report = asyncio.run(play(depot, ["house:random", "house:greedy"], pinned=["greedy"]))
    assert "greedy" in report.pinned
    assert "greedy" not in [fields["bot"] for event, fields in report.events if event == "widened"]


def test_a_slice_that_overruns_finishes_the_deals_it_began_and_hands_back_the_rest(depot):
    report = asyncio.run(play(depot, [f"{BOTS}/paced.py always", "house:greedy"], matches=1000, seconds=1))
    deals = [leg.match_id.deal for leg in report.legs]
    assert 0 < len(deals) == 2 * len(set(deals)) < 100
    assert [mark[0] for mark in report.marks] == ["played_out"] * 2 * len(deals)


def test_a_crash_is_reported_only_once_the_node_has_outlived_it(depot):
    report = asyncio.run(play(depot, [f"ana={BOTS}/shelf.py crash_in_play", "house:greedy"]))

    lines = [line for log in report.logs.values() for line in log.decode().splitlines()]
    crashes = [datetime.fromisoformat(line.split()[0]) for line in lines if "status 3" in line]
    assert [mark[0] for mark in report.marks] == ["setback", "setback"]
    assert time.time() - max(crashes).timestamp() > 2.9
