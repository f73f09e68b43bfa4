"""Several referee processes keep every promise that one does."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import pytest

import brisca
from brisca import children
from brisca.errors import BriscaError
from brisca.scheduler.workers import machine
from tests.e2e.referee import Referee, events, faults_of, further_referees, is_alive, shelf
from tests.e2e.support import brisca as command
from tests.e2e.support import replays, rows, wait_for
from tests.launch.support import write

HOUSE = ["house:random", "house:greedy", "house:heuristic"]
SHORT = {"rounds_to_win": 1, "seed": "x"}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a tournament in child processes, however short it is, if its concurrency allows them."""
    monkeypatch.setattr(machine, "_WORTH_CHILDREN", 0)
    return lambda name, bots, **settings: brisca.run_tournament(bots, tmp_path / name, **SHORT | settings)


@pytest.mark.parametrize("more", [{}, {"players": 4, "sandbox": True, "seed": "x" * 32}])
@pytest.mark.slow
def test_the_fingerprint_is_the_same_with_one_process_and_with_four(run, tmp_path, more):
    one, four = (run(str(number), HOUSE, matches=2000, concurrency=number, **more) for number in (1, 4))
    assert (four["fingerprint"], four["matches"]) == (one["fingerprint"], 6000)
    assert {event["node"] for event in events(tmp_path / "1", "job")} == {"process 1"}
    assert len({event["node"] for event in events(tmp_path / "4", "job")} - {"process 1"}) == 4
    launches = [
        (event["node"], event["log"]) for event in events(tmp_path / "4", "launched") if "node" in event
    ]
    assert len({log for _, log in launches}) == len(launches), "each bot stays warm, with a log of its own"
    assert not further_referees(os.getpid())
    command("verify", tmp_path / "4")


@pytest.mark.slow
def test_no_more_bots_think_at_once_than_concurrency(run, tmp_path):
    bot = write(
        tmp_path / "timed.py",
        "import time\n"
        "from brisca_bot import run\n"
        "def choose(turn):\n"
        "    began = time.monotonic()\n"
        "    time.sleep(0.002)\n"
        "    turn.note = f'{began} {time.monotonic()}'\n"
        "    return turn.legal_actions[0]\n"
        "run(choose)\n",
    )
    run("out", [bot, bot], matches=100, concurrency=2)
    notes = [
        move["note"].split() for replay in replays(tmp_path / "out") for move in replay["rounds"][0]["moves"]
    ]
    changes = sorted(
        (float(moment), change) for note in notes for moment, change in zip(note, (1, -1), strict=True)
    )
    assert max(accumulate(change for _, change in changes)) == 2


@pytest.mark.slow
def test_a_bot_that_keeps_crashing_is_benched_and_the_rest_are_walkovers(run):
    summary = run("out", [shelf("crash_in_play", "bad"), *HOUSE[:2]], matches=200, concurrency=2)
    bad = rows(summary)["bad"]
    assert (summary["matches"], bad["status"], bad["won"]) == (600, "benched", 0)
    assert bad["walkovers"] > 350
    assert faults_of(summary)["random"] == faults_of(summary)["greedy"] == {}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("mishap", "reason"), [("kill", "died with status -9"), ("suspend", "stopped answering")]
)
def test_a_worker_that_is_lost_costs_no_fault_and_changes_no_result(run, tmp_path, mishap, reason):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, "out", HOUSE[:2], matches=4000, concurrency=2)
        wait_for(lambda: events(tmp_path / "out", "match"))
        victim = further_referees(os.getpid())[0]
        its_bots = victim.children(recursive=True)
        getattr(victim, mishap)()
        summary = running.result()
    assert [event["reason"] for event in events(tmp_path / "out", "worker_lost")] == [reason]
    assert not any(faults_of(summary).values())
    wait_for(lambda: not any(map(is_alive, its_bots)))
    assert summary["fingerprint"] == run("calm", HOUSE[:2], matches=4000, concurrency=1)["fingerprint"]


def test_a_process_that_keeps_dying_ends_the_run_and_charges_nobody(run, tmp_path, monkeypatch):
    monkeypatch.setattr(children, "module_command", lambda _: [sys.executable, "-c", "raise SystemExit(9)"])
    with pytest.raises(BriscaError, match=r"lost 3 times .* it died with status 9"):
        run("out", HOUSE[:2], concurrency=2)
    assert replays(tmp_path / "out") == []


@pytest.mark.slow
def test_a_child_that_cannot_be_started_again_ends_the_run_with_the_cause(run, tmp_path, monkeypatch):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, "out", HOUSE[:2], matches=100_000, concurrency=2)
        wait_for(lambda: events(tmp_path / "out", "match"))
        victim = further_referees(os.getpid())[0]
        monkeypatch.setattr(children, "module_command", lambda _: [tmp_path / "missing"])
        victim.kill()
        with pytest.raises(FileNotFoundError, match="missing"):
            running.result()


@pytest.mark.slow
def test_remote_bots_play_in_the_first_process_meanwhile(run, tmp_path):
    out = tmp_path / "out"
    with ThreadPoolExecutor() as pool:
        running = pool.submit(
            run, "out", [*HOUSE, "twin=house:random", "far=remote"], matches=10, concurrency=4
        )
        wait_for((out / "address").exists)
        files = {"BRISCA_ADDRESS": out / "address", "BRISCA_TOKEN": out / "tokens/far.token"}
        contact = {name: file.read_text() for name, file in files.items()}
        subprocess.run(
            [sys.executable, "-m", "brisca_bot", "house", "greedy"], env=os.environ | contact, check=True
        )
        summary = running.result()
    assert summary["matches"] == 100 and not any(faults_of(summary).values())
    jobs = events(out, "job")
    assert sum(event["matches"] for event in jobs) == 60
    assert "process 1" not in {event["node"] for event in jobs}


@pytest.mark.slow
def test_a_long_sequential_test_has_the_same_pairs_in_any_number_of_processes(tmp_path):
    twin = write(
        tmp_path / "twin.py",
        "from brisca_bot import run\nrun(lambda turn: turn.rng.choice(turn.legal_actions))",
    )
    event = ("duel", twin, "house:random", "--sprt", 0, 25, "--rounds-to-win", 1, "--seed", "long", "--json")
    one, two = (
        json.loads(command(*event, "--concurrency", number, "--out", tmp_path / str(number), status=1).stdout)
        for number in (1, 2)
    )
    assert "process 3" in {event["node"] for event in events(tmp_path / "2", "job")}
    assert (one["duel"], one["fingerprint"]) == (two["duel"], two["fingerprint"])


@pytest.mark.slow
def test_a_long_run_uses_them_by_itself_and_nothing_outlives_its_death(tmp_path):
    with Referee(tmp_path / "out", *HOUSE[:2], "--matches", 100_000, "--concurrency", 2) as referee:
        wait_for(lambda: len({event["node"] for event in referee.events("job")}) == 2)
        processes = referee.descendants()
        referee.process.kill()
    assert len(processes) >= 6
    wait_for(lambda: not any(map(is_alive, processes)))
