"""Timing the installed command, and reporting medians against targets."""

import contextlib
import json
import os
import re
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.e2e.referee import further_referees
from tests.e2e.support import BRISCA


@dataclass
class Measured:
    seconds: float
    """From the command's start to its exit."""
    cpu: float
    """Of the command's own process, all threads."""
    all_cpu: float
    """With that of every process under it."""
    peak_mib: float
    """Summed over the referee's processes."""
    all_mib: float
    """The peak of the proportional memory of every process, with the bots', sampled every five seconds."""
    printed: str
    said: str

    @property
    def summary(self):
        return json.loads(self.printed)

    @property
    def rate(self):
        return self.summary["moves"] / self.seconds


def peak_mib(pid):
    with contextlib.suppress(OSError):
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) / 1024
    return 0


def _proportional_mib(process):
    with contextlib.suppress(OSError):
        if found := re.search(r"Pss:\s*(\d+)", Path(f"/proc/{process.pid}/smaps_rollup").read_text()):
            return int(found[1]) / 1024
    return 0


def measure(*arguments, command=BRISCA):
    with tempfile.TemporaryFile("w+") as printed, tempfile.TemporaryFile("w+") as said:
        began, peaks, all_mib = time.perf_counter(), {}, 0
        with subprocess.Popen([command, *map(str, arguments)], stdout=printed, stderr=said) as process:
            watched, ticks = psutil.Process(process.pid), 0
            # It is left unreaped, so that its own CPU time can be read apart from its children's.
            while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
                time.sleep(0.01)
                ticks += 1
                if ticks % 200 == 0:
                    peaks = {each.pid: 0 for each in further_referees(process.pid)} | peaks
                if ticks % 500 == 0:
                    all_mib = max(all_mib, sum(map(_proportional_mib, [watched, *watched.children(True)])))
                if ticks % 10 == 0:
                    peaks = {pid: max(peaks.get(pid, 0), peak_mib(pid)) for pid in (process.pid, *peaks)}
            seconds, cpu = time.perf_counter() - began, watched.cpu_times()
        printed.seek(0)
        said.seek(0)
        own, peak = cpu.user + cpu.system, sum(peaks.values())
        measured = Measured(seconds, own, sum(cpu[:4]), peak, all_mib, printed.read(), said.read())
    assert process.returncode == 0, measured.said
    return measured


def tournament(out, *arguments, command=BRISCA):
    measured = measure("run", *arguments, "--out", out, "--json", command=command)
    faults = [row["bot"] for row in measured.summary["standings"] if any(row["faults"].values())]
    assert (measured.summary["state"], faults) == ("finished", [])
    return measured


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    at_least: float | None = None
    at_most: float | None = None


def report(runs):
    """Print the median of each figure over `runs`, and return how many miss their target."""
    misses = 0
    for figures in zip(*runs, strict=True):
        first, values = figures[0], [figure.value for figure in figures]
        median = float(statistics.median(values))
        target = (
            f">= {first.at_least:g}"
            if first.at_least
            else ""
            if first.at_most is None
            else f"<= {first.at_most:g}"
        )
        missed = median < (first.at_least or 0) or (first.at_most is not None and median > first.at_most)
        misses += missed
        spread = f"({_short(min(values))} to {_short(max(values))})"
        print(f"{first.name:<58}{_short(median):>10}  {spread:<26}{target}{'  MISSED' * missed}", flush=True)
    return misses


def _short(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
