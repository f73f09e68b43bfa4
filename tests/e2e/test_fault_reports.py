"""A fault is reported as what it was, with its own cause first."""

import pytest

from tests.e2e.support import brisca, replays, rows, run_json

pytestmark = pytest.mark.slow

CRASHES_AFTER_ERRORS = """
import os, sys
from brisca_bot import run

turns = 0

def choose(turn):
    global turns
    turns += 1
    if turns < 3:
        raise KeyError("of another match")
    print("MemoryError: its own cause", file=sys.stderr, flush=True)
    os._exit(1)

run(choose)
"""


def test_a_crash_leads_with_its_own_error_and_quotes_none_of_other_matches(tmp_path):
    (tmp_path / "bot.py").write_text(CRASHES_AFTER_ERRORS)
    options = ("--matches=6", "--matches-at-once=1", "--concurrency=1", "--keep-going", "--out=out")
    brisca("run", "bot.py", "house:random", *options, cwd=tmp_path)
    faults = [fault for replay in replays(tmp_path / "out") for fault in replay["faults"]]
    crashes = [fault["detail"] for fault in faults if fault["kind"] == "FAULT_KIND_CRASH"]
    assert crashes
    for detail in crashes:
        assert (
            detail.partition("\n")[0].endswith(": MemoryError: its own cause")
            and "another match" not in detail
        )


def test_a_stdio_bot_that_overruns_its_clock_has_a_timeout_with_its_real_time(tmp_path):
    (tmp_path / "slow.sh").write_text("while read -r line; do sleep 30; echo 0; done")
    options = ("--matches=2", "--move-time=2s", "--bank=0s", "--keep-going", "--out=out")
    row = rows(run_json("slow=stdio:sh slow.sh", "house:random", *options, cwd=tmp_path))["slow"]
    assert {kind for kind, times in row["faults"].items() if times} == {"timeout"}
    fault = replays(tmp_path / "out")[0]["faults"][0]
    assert fault["elapsed_ms"] >= 2000 and "flush standard output" in fault["detail"]
    assert "leave out the turns that ran out of time" in " ".join(
        brisca("standings", tmp_path / "out").stdout.split()
    )
