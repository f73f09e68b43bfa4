"""Neither another bot's appetite nor the machine's trouble costs a bot a match."""

import contextlib
import json
import os
import re
import signal
import socket
import sys
import time

import psutil
import pytest

from tests.e2e.referee import BOTS, Referee, events, faults_of, paced
from tests.e2e.support import brisca, replays, rows, run_json, wait_for
from tests.launch.support import needs_bubblewrap, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports waits for a core")
ONE_ROUND = ("--rounds-to-win", 1, "--bank", 0)
CORES = """
import os
from brisca_bot import run
def choose(turn):
    os.sched_setaffinity(0, range(os.cpu_count()))
    raise RuntimeError(f"cores: {len(os.sched_getaffinity(0))}")
run(choose)
"""
SLOW = """
import time
from brisca_bot import run
def choose(turn):
    began = time.monotonic()
    time.sleep(0.1)
    turn.note = str([began, time.monotonic()])
    return turn.legal_actions[0]
run(choose)
"""
TICKING = """
import os, time
if not os.fork():
    os.setsid()
    while True:
        print("TICK", time.monotonic())
        time.sleep(0.005)
from brisca_bot import run
def choose(turn):
    turn.note = "0"
    return turn.legal_actions[0]
run(choose)
"""
# Its helper has the kernel send it SIGCONT every 20 ms for a minute.
SELF_WAKING = """
import ctypes, os, signal
if not os.fork():
    libc, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    event = (ctypes.c_int * 16)(0, 0, signal.SIGCONT, 0)
    for step in range(1, 3000):
        when = (ctypes.c_long * 4)(0, 0, *divmod(step * 20 * 10**6, 10**9))
        assert libc.timer_create(1, event, ctypes.byref(timer)) == 0
        assert libc.timer_settime(timer, 0, when, None) == 0
    while True:
        pass
from brisca_bot import run
run(lambda turn: turn.legal_actions[0])
"""


@needs_bubblewrap
@pytest.mark.parametrize(
    ("flag", "cores"),
    [((), {"plain": 1, "greedy": 1, "modest": 1}), (("--cpus", 2), {"plain": 2, "greedy": 2, "modest": 1})],
)
@pytest.mark.slow
def test_a_sandboxed_bot_cannot_widen_its_share_of_the_cores(tmp_path, flag, cores):
    for name, line in (("plain", ""), ("greedy", "cpus = 64"), ("modest", "cpus = 1")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "bot.toml").write_text(f'run = "bot.py"\n{line}')
        (tmp_path / name / "bot.py").write_text(CORES)
    # With a strike, a bot gets a turn even where its opponent moves first and fails.
    run_json(*cores, "--sandbox", *flag, "--matches", 2, "--strikes", 1, "--out", "out", cwd=tmp_path)
    details = [fault["detail"] for replay in replays(tmp_path / "out") for fault in replay["faults"]]
    usable = len(os.sched_getaffinity(0))
    assert {detail.split()[0]: int(detail.rpartition("cores: ")[2].split()[0]) for detail in details} == {
        name: min(number, usable) for name, number in cores.items()
    }


@pytest.mark.slow
@pytest.mark.parametrize("sandbox", [(), pytest.param(("--sandbox",), marks=needs_bubblewrap)])
@pytest.mark.parametrize(("work", "faults"), [(0.04, {}), (0.25, {"timeout": 2})])
def test_busy_helpers_neither_time_out_an_honest_bot_nor_save_a_slow_one(tmp_path, sandbox, work, faults):
    bots = (f"worker={BOTS / 'fixed_work.py'} {work}", f"hog={BOTS / 'hog.py'} 12")
    summary = run_json(
        *bots, *sandbox, "--matches", 2, "--move-time", "150ms", *ONE_ROUND, "--strikes", 0, cwd=tmp_path
    )
    assert faults_of(summary)["worker"] == faults


def play_against_a_slow_bot(folder, code, matches=2, toml=""):
    """Returns the replays of a sandboxed entry's matches against a bot that sleeps for 0.1 s at each move."""
    write(folder / "slow/bot.py", SLOW)
    write(folder / "entry/bot.py", code)
    write(folder / "slow/bot.toml", 'run = "bot.py"')
    write(folder / "entry/bot.toml", f'run = "bot.py"\n{toml}')
    flags = ("--sandbox", "--matches", matches, "--concurrency", 1, "--move-time", "30s", *ONE_ROUND)
    run_json("slow", "entry", *flags, "--out", "out", cwd=folder)
    return replays(folder / "out")


@needs_bubblewrap
@pytest.mark.slow
def test_a_sandboxed_bots_helper_does_not_run_during_its_opponents_turn(tmp_path):
    played = play_against_a_slow_bot(tmp_path, TICKING)
    moves = [move for replay in played for move in replay["rounds"][0]["moves"]]
    notes = [json.loads(move["note"]) for move in moves]
    naps = [note for note in notes if isinstance(note, list)]
    ticks = [float(tick) for tick in re.findall(r"TICK (\S+)", read_logs(tmp_path / "out", "entry"))]
    assert len(naps) >= 40 and ticks
    # The helper would tick about ten times in the second half of each nap.
    disturbed = [any((began + ended) / 2 < tick < ended for tick in ticks) for began, ended in naps]
    assert sum(disturbed) <= len(naps) / 10


@needs_bubblewrap
@pytest.mark.slow
@pytest.mark.parametrize(
    ("hiding", "toml"),
    [
        ("", ""),
        ("import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)", ""),
        ("", 'memory = "100MiB"'),
    ],
    ids=["plainly", "with its CPU time unreadable", "near its memory limit"],
)
def test_a_sandboxed_bot_that_wakes_itself_to_run_on_is_killed(tmp_path, hiding, toml):
    play_against_a_slow_bot(tmp_path, hiding + SELF_WAKING, matches=10, toml=toml)
    reasons = [json.dumps(event) for event in events(tmp_path / "out", "exited") if event["bot"] == "entry"]
    assert "killed for continuing to run while it was paused" in " ".join(reasons)


def read_logs(folder, bot):
    return "".join(log.read_text() for log in folder.glob(f"logs/{bot}.*.log"))


@pytest.mark.parametrize("descriptors", [30, 48])
@pytest.mark.slow
def test_a_shortage_of_descriptors_benches_nobody(tmp_path, descriptors):
    out, bots = tmp_path / "out", ("a=house:random", "b=house:random", "c=house:greedy")
    event = ("run", *bots, "--matches", 4, *ONE_ROUND, "--concurrency", 4, "--keep-going", "--out", out)
    first = brisca(*event, ulimit=f"-n {descriptors}", status=None)
    if first.returncode:
        assert first.returncode == 1
        assert "run out of file descriptors" in first.stderr and "brisca resume" in first.stderr
    summary = json.loads(brisca("resume", out, "--json").stdout)
    assert [
        (row["status"], row["played"], row["walkovers"], row["forfeits"]) for row in summary["standings"]
    ] == [("ok", 8, 0, 0)] * 3


def test_a_crowd_of_idle_connections_leaves_the_referee_descriptors(tmp_path):
    with Referee(tmp_path / "out", "far=remote", "house:random", ulimit="-n 200") as referee:
        host, port = referee.address.split(":")
        crowd = [referee.enter_context(socket.create_connection((host, port), 60)) for _ in range(250)]
        for connection in crowd:
            with contextlib.suppress(ConnectionError):
                connection.recv(1)  # The server's greeting, or its refusal.
        assert psutil.Process(referee.process.pid).num_fds() < 170


@pytest.mark.slow
def test_a_pause_of_the_whole_machine_costs_a_stdio_bot_nothing(tmp_path):
    script = tmp_path / "bot.sh"
    script.write_text("while read -r turn; do sleep 0.02; sleep 0.02; sleep 0.02; echo 0; done")
    with Referee(
        tmp_path / "out", f"lines=stdio:sh {script}", "house:random", "--matches", 4, *ONE_ROUND
    ) as referee:
        wait_for(lambda: len(referee.events("connected")) == 4)
        for _ in range(2):
            everyone = [psutil.Process(referee.process.pid), *referee.descendants()]
            for number, seconds in ((signal.SIGSTOP, 2), (signal.SIGCONT, 0.3)):
                for process in everyone:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        process.send_signal(number)
                time.sleep(seconds)
        assert faults_of(referee.result()) == {"lines": {}, "random": {}}


@pytest.mark.slow
def test_a_bot_that_gives_up_on_a_stopped_referee_is_started_again_uncharged(tmp_path):
    with Referee(tmp_path / "out", paced("always"), "house:random", "--matches", 2, *ONE_ROUND) as referee:
        wait_for(lambda: len(referee.events("connected")) == 4)
        referee.process.send_signal(signal.SIGSTOP)
        for event in referee.events("launched"):
            os.kill(event["pid"], signal.SIGTERM)
        time.sleep(6)
        referee.process.send_signal(signal.SIGCONT)
        summary = referee.result()
    assert faults_of(summary) == {"always": {}, "random": {}}
    assert rows(summary)["always"]["walkovers"] == 0
