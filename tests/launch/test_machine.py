import errno
import os
import subprocess
import sys
import time

import psutil
import pytest

from brisca.cpu_time import CoreWait
from brisca.launching import machine
from tests.e2e.support import wait_for

MIB = 2**20
VERSION_2 = {
    "membership": "0::/pod/job\n",
    "pod/cpu.max": "150000 100000",
    "pod/job/cpu.max": "max 100000",
    "pod/job/memory.max": 512 * MIB,
    "pod/job/memory.current": 500 * MIB,
    "pod/job/memory.stat": f"anon 1\nactive_file {40 * MIB}\ninactive_file {60 * MIB}",
    "pod/pids.max": 100,
    "pod/pids.current": 90,
}
# A container sees its own group as the root, whatever the host calls it.
VERSION_1 = {
    "membership": "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n2:pids:/docker/abc\n",
    "cpu/cpu.cfs_quota_us": 150000,
    "cpu/cpu.cfs_period_us": 100000,
    "memory/memory.limit_in_bytes": 512 * MIB,
    "memory/memory.usage_in_bytes": 500 * MIB,
    "memory/memory.stat": f"active_file 1\ntotal_active_file {40 * MIB}\ntotal_inactive_file {60 * MIB}",
    "pids/pids.max": 100,
    "pids/pids.current": 90,
}
UNLIMITED = {
    "membership": VERSION_1["membership"],
    "cpu/cpu.cfs_quota_us": -1,
    "cpu/cpu.cfs_period_us": 100000,
    "memory/memory.limit_in_bytes": 2**63 - 4096,
    "memory/memory.usage_in_bytes": 500 * MIB,
    "pids/pids.max": "max",
    "pids/pids.current": 90,
}
linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports these")


@pytest.fixture
def container(tmp_path, monkeypatch):
    def enter(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(str(content))
        monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
        monkeypatch.setattr(machine, "_MEMBERSHIP", tmp_path / "membership")

    return enter


@pytest.mark.parametrize("files", [VERSION_1, VERSION_2])
def test_a_containers_limits_count(container, files):
    container(files)
    assert (machine.cores(), machine.memory()) == (1, (112 * MIB, 512 * MIB))
    with pytest.raises(machine.Shortage, match="processes and threads"):
        machine.check()


def test_one_kill_for_want_of_memory_excuses_one_exit(container, monkeypatch):
    monkeypatch.setattr(machine, "_claimed_kills", set())
    container({**VERSION_2, "pod/job/memory.events": "oom_kill 4"})
    assert [machine.claim_memory_kill(before) for before in (4, 3, 3)] == [False, True, False]


@linux
def test_without_limits_the_machine_counts(container):
    container(UNLIMITED)
    assert machine.cores() == len(os.sched_getaffinity(0))
    assert machine.memory().total == psutil.virtual_memory().total


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (OSError(errno.EMFILE, ""), "file descriptors"),
        (OSError(errno.EAGAIN, ""), "processes"),
        (OSError(errno.ENOMEM, ""), "memory"),
        (RuntimeError("can't start new thread"), "threads"),
    ],
)
def test_a_failure_to_start_is_traced_to_its_shortage(error, words):
    assert words in str(machine.shortage_behind(error))
    assert machine.shortage_behind(FileNotFoundError(errno.ENOENT, "")) is None


@pytest.fixture
def on_one_core():
    """Starts shell scripts, each in a session of its own, that all share one core."""
    core, started = str(min(os.sched_getaffinity(0))), []

    def start(script):
        started.append(subprocess.Popen(["taskset", "-c", core, "sh", "-c", script], start_new_session=True))
        return started[-1].pid

    yield start
    for process in started:
        os.killpg(process.pid, 9)
        process.wait()


def work_of(pid):
    family = [psutil.Process(pid), *psutil.Process(pid).children()]
    return sum(sum(process.cpu_times()[:2]) for process in family)


def charged_for_some_work(pid, prompt=lambda: None):
    """The seconds left after its waits, and its CPU time in them. They follow some turns with no work."""
    core_wait = CoreWait(pid, 1)
    for _ in range(4):
        core_wait.begin()
    began, before = time.monotonic(), work_of(pid)
    prompt()
    wait_for(lambda: work_of(pid) > before + 0.4)
    elapsed, work = time.monotonic() - began, work_of(pid) - before
    return elapsed - core_wait.seconds(elapsed, finished=True), work, elapsed


SPIN = "while :; do :; done"


@linux
def test_waits_behind_other_processes_are_found(on_one_core):
    pids = [on_one_core(SPIN) for _ in range(4)]
    charged, work, elapsed = charged_for_some_work(pids[0])
    assert 0.8 * work < charged < elapsed / 2


@linux
def test_a_tree_that_keeps_itself_waiting_is_charged_all_its_work(on_one_core):
    charged, work, _ = charged_for_some_work(on_one_core(f"for i in 1 2 3; do {SPIN} & done; {SPIN}"))
    assert charged > 0.8 * work


@linux
def test_helpers_that_start_in_a_later_turn_are_charged(on_one_core, tmp_path):
    os.mkfifo(pipe := tmp_path / "go")
    pid = on_one_core(f"read word < '{pipe}'; for i in 1 2 3; do {SPIN} & done; {SPIN}")
    charged, work, _ = charged_for_some_work(pid, lambda: pipe.write_text("go\n"))
    assert charged > 0.8 * work
