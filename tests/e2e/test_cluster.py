"""Tournaments on a real Ray cluster: a head, and workers that have networks and files of their own."""

import contextlib
import json
import os
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path
from subprocess import PIPE

import psutil
import pytest

from tests.cluster.lab import ADDRESS, Lab, events, finished, inside, missing
from tests.e2e.support import BRISCA, brisca, rows, run_json, wait_for

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("cluster"), pytest.mark.timeout(600)]

ON_CLUSTER = ("--cluster", ADDRESS, "--json")
SHORT = ("--seed", "far" * 11, "--rounds-to-win", "1", "--move-time", "60s", "--startup-time", "120s")
SHELF = Path(__file__).parents[1] / "bots" / "shelf.py"

CONTEST = """
stage = [
    { name = "qualifier", schedule = "gauntlet", advance = 4 },
    { name = "finals", schedule = "knockout", third_place = true },
]
bot = [
    { run = "house:random", reference = true },
    { run = "house:greedy", reference = true },
    { name = "as", run = "house:heuristic" },
    { name = "dos", run = "house:greedy" },
    { name = "tres", run = "house:random" },
    { name = "cuatro", run = "house:heuristic" },
    { name = "cinco", run = "house:greedy" },
]
"""
READER = """
import os
from brisca_bot import run
print("devices:", os.environ.get("CUDA_VISIBLE_DEVICES"), "threads:", os.environ.get("MKL_NUM_THREADS"))
choice = int(open("made.txt").read())
run(lambda turn: turn.legal_actions[choice])
"""
# It has a child, as a bot behind a shell script has, and it waits at each move while a gate is shut.
GATED = """
import os, subprocess, time
from brisca_bot import run
subprocess.Popen(["sleep", "600"])
def choose(turn):
    while os.path.exists("GATE"):
        open(f"GATE-{os.getpid()}", "w").close()
        time.sleep(0.05)
    return turn.legal_actions[-1]
run(choose)
"""


@pytest.fixture(scope="module")
def lab():
    if reason := missing():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)
    with Lab() as lab:
        yield lab


@pytest.fixture(scope="module")
def raylets(lab):
    lab.start_head()
    return [lab.start_worker(cpus=1, gpus=1) for _ in range(2)]


@pytest.fixture
def here(lab, request):
    folder = lab.private / request.node.name[:40]
    folder.mkdir()
    return folder


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def assert_same(done, *arguments):
    summary = json.loads(done.stdout)
    assert summary["state"] == "finished"
    assert summary["fingerprint"] == run_json(*arguments)["fingerprint"]
    assert not any(sum(row["faults"].values()) or row["walkovers"] for row in summary["standings"])


def test_local_starts_ray_on_this_machine(lab, here):
    write(here, {"numpy.py": "raise SystemExit('imported from the working directory')"})
    event = ("house:random", "house:greedy", "--matches", 2, *SHORT)
    words = ("run", *event, "--cluster", "local", "--json")
    done = finished(
        lab.start("env", "-C", here, "-u", "RAY_AUTH_MODE", BRISCA, *words, stdout=PIPE, stderr=PIPE)
    )
    assert_same(done, *event, "--out", here / "alone")


def test_a_contest_with_stages_has_the_result_of_one_machine(lab, raylets, here):
    write(here, {"contest.toml": CONTEST})
    event = (here / "contest.toml", "--matches", 2, *SHORT)
    done = lab.brisca("run", *event, *ON_CLUSTER, "--out", here / "out")
    assert_same(done, *event, "--out", here / "alone")


def test_both_workers_play_and_the_result_is_that_of_one_machine(lab, raylets, here):
    write(
        here,
        {
            "built/bot.toml": 'run = "bot.py"\nbuild = "sh build.sh"\ngpus = 0.5',
            "built/build.sh": "echo building; echo -1 >made.txt",
            "built/bot.py": READER,
            "loose.py": "from brisca_bot import run\nfrom beside import choose\nrun(choose)",
            "beside.py": "def choose(turn):\n    return turn.rng.choice(turn.legal_actions)",
        },
    )
    event = (here / "built", here / "loose.py", "house:greedy", "--matches", 4, *SHORT)
    done = lab.brisca("run", *event, *ON_CLUSTER, "--out", here / "out")

    assert not (here / "built/made.txt").exists()
    assert_same(done, *event, "--out", here / "alone")
    assert len({each["node"] for each in events(here / "out", "job") if each["matches"]}) == 2
    assert (here / "out/logs/built.build.log").read_text().count("building") == 2
    assert "devices: 0 threads: 1" in (here / "out/logs/built.seat1.log").read_text()
    assert not lab.bots()
    assert not list(lab.scratch.glob("*/brisca-*"))


def test_a_request_that_no_node_can_meet_is_refused_before_anything_is_written(lab, raylets, here):
    write(here, {"big/bot.toml": 'run = "bot.py"\ncpus = 2', "big/bot.py": ""})
    done = lab.brisca("run", here / "big", "house:greedy", *ON_CLUSTER, "--out", here / "out", status=2)
    assert "big needs 2 CPUs on one node, and the nodes have: 1 CPU and 1 GPU" in done.stderr
    assert not (here / "out").exists()


def test_an_unreachable_cluster_is_named(lab, here):
    words = ("duel", "house:random", "house:greedy", "--cluster", "127.0.0.1:9", "--out", here / "out")
    assert "No Ray cluster answers at 127.0.0.1:9" in lab.brisca(*words, status=2).stderr
    assert not (here / "out").exists()


def test_all_the_bots_that_fail_to_start_are_listed(lab, raylets, here):
    write(
        here,
        {
            "unbuilt/bot.toml": 'run = "./bot"\nbuild = "sh -c \'echo no compiler; exit 1\'"',
            "reader.py": READER,
            "made.txt": "0",
        },
    )
    bots = (here / "unbuilt", here / "reader.py", "house:greedy")
    errors = lab.brisca("run", *bots, *SHORT, *ON_CLUSTER, "--out", here / "out", status=1).stderr
    assert "2 bots failed to start" in errors
    assert "no compiler" in errors
    assert "made.txt" in errors
    assert "Only its code was sent" in errors


@pytest.mark.parametrize("deals", ["duplicate", "independent"])
def test_a_streak_of_crashes_runs_on(lab, raylets, here, deals):
    write(here, {"empty/notes.txt": ""})
    bots = (f"crasher={SHELF} crash_in_play", "house:greedy", here / "empty", "--keep-going")
    # A first job is one deal, so no task that starts before the bench can see three crashes.
    flags = ("--matches", 40, "--bench-after", 3, "--deals", deals)
    done = lab.brisca("run", *bots, *flags, *SHORT, *ON_CLUSTER, "--out", here / "out")

    table = rows(json.loads(done.stdout))
    crashes = table["crasher"]["faults"]["crash"]
    assert "crasher is benched: 3 failures in a row, the last a crash" in done.stderr
    assert 3 <= crashes == len(events(here / "out", "fault")) <= 9
    assert table["greedy"]["won"] == 80
    assert table["crasher"]["won"] == table["empty"]["won"] == 0
    assert "my last words" in (here / "out/logs/crasher.seat0.log").read_text()
    brisca("verify", here / "out")


def test_a_duel_stops_at_the_same_pair_as_on_one_machine(lab, raylets, here):
    duel = ("duel", "house:heuristic", "house:random", "--sprt", 0, 200, *SHORT)
    far = json.loads(lab.brisca(*duel, *ON_CLUSTER, "--out", here / "out").stdout)
    near = json.loads(brisca(*duel, "--json", "--out", here / "alone").stdout)
    assert far["duel"]["verdict"] == "H1"
    assert (far["duel"], far["fingerprint"]) == (near["duel"], near["fingerprint"])
    assert not lab.bots()


def test_the_sandbox_holds_on_the_nodes(lab, raylets, here):
    if not shutil.which("bwrap"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs bubblewrap")
    spy = (
        "import glob, os, socket\nfrom brisca_bot import run\n"
        f"copies = glob.glob('{lab.scratch}/*/brisca-node-*/*/*')\n"
        f"reaches_ray = socket.socket().connect_ex(('{ADDRESS.partition(':')[0]}', 6379)) == 0\n"
        "print('sees', len(copies), 'RAY_AUTH_TOKEN' in os.environ, reaches_ray, os.access('.', os.W_OK))\n"
        "run(lambda turn: turn.legal_actions[0])"
    )
    write(
        here,
        {
            f"{name}/{file}": text
            for name in "ab"
            for file, text in (("bot.py", spy), ("bot.toml", 'run = "bot.py"'))
        },
    )
    lab.brisca(
        "run", here / "a", here / "b", "--sandbox", "--matches", 2, *SHORT, *ON_CLUSTER, "--out", here / "out"
    )
    lines = [line for log in (here / "out/logs").iterdir() for line in log.read_text().splitlines()]
    assert {line.partition("sees ")[2] for line in lines if "sees" in line} == {"1 False False False"}


class Gated:
    """A tournament that can be held with some matches stored and others being played."""

    def __init__(self, lab, here):
        self.gate, self.out = lab.root / f"gate-{here.name}", here / "out"
        write(here, {"gated.py": GATED.replace("GATE", str(self.gate))})
        bots = (f"{name}={here}/gated.py" for name in ("ana", "bea"))
        self.event = (*bots, "house:random", "--matches", 6, "--strikes", 1, *SHORT)

    def hold(self):
        wait_for(lambda: events(self.out, "match"), 300)
        for mark in self.gate.parent.glob(f"{self.gate.name}-*"):
            mark.unlink()
        self.gate.touch()

    def waiting(self):
        """The process ids, inside the lab, of the bots that are in the middle of a move."""
        return {mark.name.rpartition("-")[2] for mark in self.gate.parent.glob(f"{self.gate.name}-*")}


def test_it_resumes_after_an_interruption_and_after_the_coordinator_is_killed(lab, raylets, here):
    gated = Gated(lab, here)
    run = lab.start_brisca("run", *gated.event, *ON_CLUSTER, "--out", gated.out)
    gated.hold()
    wait_for(gated.waiting, 300)
    inside(run).send_signal(signal.SIGINT)
    assert f"brisca resume {gated.out} --cluster {ADDRESS}" in finished(run, 130).stderr
    assert not lab.bots()

    gated.hold()
    run = lab.start_brisca("resume", gated.out, *ON_CLUSTER)
    wait_for(gated.waiting, 300)
    inside(run).kill()
    run.communicate()
    wait_for(lambda: not lab.bots())

    gated.gate.unlink()
    assert_same(lab.brisca("resume", gated.out, *ON_CLUSTER), *gated.event, "--out", here / "alone")
    assert max(Counter(each["match"] for each in events(gated.out, "match")).values()) == 1
    assert not list(lab.scratch.glob("*/brisca-node-*"))


def thinking_bot(lab, gated):
    """A process of a bot that is in the middle of a move, if there is one."""
    for bot in lab.bots():
        with contextlib.suppress(psutil.Error, OSError):
            status = Path(f"/proc/{bot.pid}/status").read_text()
            if status.split("NSpid:")[1].splitlines()[0].split()[-1] in gated.waiting():
                return bot
    return None


def test_a_stopped_worker_is_replaced_and_costs_no_bot_a_fault(lab, raylets, here):
    gated = Gated(lab, here)
    run = lab.start_brisca("run", *gated.event, *ON_CLUSTER, "--out", gated.out)
    gated.hold()
    bot = wait_for(lambda: thinking_bot(lab, gated), 300)
    next(parent for parent in bot.parents() if parent.name().startswith("ray::")).suspend()
    gated.gate.unlink()

    assert_same(finished(run), *gated.event, "--out", here / "alone")
    assert len(events(gated.out, "worker_lost")) == 1
    assert not lab.bots()


def test_one_of_three_nodes_dies_and_costs_no_bot_a_fault(lab, raylets, here):
    raylets.append(lab.start_worker(cpus=1, gpus=1))
    assert len({os.readlink(f"/proc/{raylet.pid}/ns/net") for raylet in raylets}) == 3
    assert len({raylet.cwd() for raylet in raylets}) == 3
    gated = Gated(lab, here)
    run = lab.start_brisca("run", *gated.event, *ON_CLUSTER, "--out", gated.out)
    gated.hold()
    bot = wait_for(lambda: thinking_bot(lab, gated), 300)
    raylet = next(parent for parent in bot.parents() if parent in raylets)
    # The bot dies first, and the referee beside it has the time to record that and to play on.
    bot.kill()
    time.sleep(0.5)
    doomed = [each for each in lab.bots() if raylet in each.parents()]
    raylet.kill()
    gated.gate.unlink()

    done = finished(run)
    assert_same(done, *gated.event, "--out", here / "alone")
    assert doomed and events(gated.out, "worker_lost")
    assert len({each["node"] for each in events(gated.out, "launched")}) == 3
    assert not lab.bots()
    assert not events(gated.out, "fault")


def test_an_arena_plays_its_hosted_pairings_on_the_workers_and_remote_ones_itself(lab, raylets, here):
    def league():
        table = lab.brisca("arena", "league", "--format", "json", "--dir", arena).stdout
        return {row["bot"]: (row["played"] > 2, row["forfeits"]) for row in json.loads(table)["league"]}

    arena = here / "arena"
    settings = 'every = "20s"\nmatches = 2\nrules.rounds_to_win = 1\nclock.move = "60s"\n'
    write(arena, {"arena.toml": settings + "submissions = { enabled = true, remote = true }"})
    build = 'run = "bot.py"\nbuild = "sh -c \'echo 0 >made.txt\'"'
    write(here, {"ana/bot.py": READER, "ana/bot.toml": build, "ana/requirements.txt": ""})
    write(here, {"bo.py": "from brisca_bot import run\nrun(lambda turn: turn.legal_actions[-1])"})
    serving = lab.start_brisca("serve", arena, "--cluster", ADDRESS)
    wait_for(lambda: (arena / "address").exists() or serving.poll() is not None)
    for name, path in (("ana", "ana"), ("bo", "bo.py")):
        lab.brisca("submit", here / path, "--as", name, "--dir", arena)
    token = lab.brisca("arena", "bot", "add", "afar", "--dir", arena).stdout.split()[1]
    contact = [f"BRISCA_ADDRESS={(arena / 'address').read_text().strip()}", f"BRISCA_TOKEN={token}"]
    remote = lab.start("env", *contact, sys.executable, here / "bo.py")
    wait_for(lambda: league() == dict.fromkeys(("ana", "bo", "afar"), (True, 0)), 300)
    for process in (remote, serving):
        inside(process).terminate()
    finished(serving)
    remote.wait()
    assert {tuple(event["bots"]) for event in events(arena, "job")} == {("ana", "bo")}
