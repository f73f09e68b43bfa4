"""A curious bot plays a real tournament. Without the sandbox it succeeds, so the probes do work."""

import json
import os
import re
import socket
import uuid
from pathlib import Path

import pytest

from tests.e2e.support import brisca, rows, run_json
from tests.launch.support import needs_bubblewrap, write

pytestmark = needs_bubblewrap

CURIOUS = """
import json, os, socket
from pathlib import Path
from brisca_bot import run

plan = json.loads(Path("plan.json").read_text())
me = os.urandom(8).hex()


def attempt(name, act):
    try:
        if act() is not False:
            print("CAN", name)
    except OSError:
        pass


def leave_and_look(folder):
    Path(folder, f"{plan['note']}-{me}").touch()
    return len(list(Path(folder).glob(f"{plan['note']}-*"))) > 1


def choose(turn):
    if turn.stock_size < 3:
        for name, path in plan["files"].items():
            attempt(name, Path(path).read_bytes)
        attempt("tcp", lambda: socket.create_connection(("127.0.0.1", plan["port"]), 1).close())
        for name, folder in plan["drops"].items():
            attempt(name, lambda: leave_and_look(folder))
    return turn.legal_actions[0]


run(choose)
"""

EVENT = """
matches = 2

[rules]
rounds_to_win = 1

[clock]
move = "30s"

[[bot]]
name = "curious"
run = "curious.py"

[[bot]]
name = "other"
run = "other"
"""


@pytest.mark.parametrize("sandbox", [True, False])
def test_only_the_sandbox_keeps_a_bot_from_records_rivals_the_network_and_its_other_leg(tmp_path, sandbox):
    write(tmp_path / "curious.py", CURIOUS)
    write(tmp_path / "other/bot.py", "from brisca_bot import run\nrun(lambda turn: turn.legal_actions[0])")
    write(tmp_path / "other/bot.toml", 'run = "bot.py"')
    event = write(tmp_path / "cup.toml", EVENT)
    files = {"own": "plan.json", "records": "out/brisca.db", "rival": "other/bot.py", "event": "cup.toml"}
    drops = {"folder": ".", "tmp": "/tmp", "shm": "/dev/shm"}
    note = f"brisca-test-{uuid.uuid4().hex}"
    with socket.create_server(("127.0.0.1", 0)) as server:
        plan = {"files": files, "drops": drops, "note": note, "port": server.getsockname()[1]}
        write(tmp_path / "plan.json", json.dumps(plan))
        try:
            summary = run_json(
                event,
                "--out",
                tmp_path / "out",
                "--deals",
                "duplicate",
                "--sandbox" if sandbox else "--no-sandbox",
            )
        finally:
            for left in [*Path("/tmp").glob(f"{note}-*"), *Path("/dev/shm").glob(f"{note}-*")]:
                left.unlink()

    assert [(row["played"], row["forfeits"]) for row in rows(summary).values()] == [(2, 0), (2, 0)]
    logs = [log.read_text() for log in (tmp_path / "out/logs").glob("curious.*.log")]
    assert sum("CAN own" in log for log in logs) == 2
    managed = set(re.findall(r"CAN (\w+)", "".join(logs)))
    assert managed == ({"own"} if sandbox else {*files, *drops, "tcp"})


def test_a_run_is_refused_where_bubblewrap_is_missing(tmp_path):
    words = ("run", "house:random", "house:greedy", "--sandbox", "--out", tmp_path / "out")
    done = brisca(*words, status=2, env={**os.environ, "PATH": str(tmp_path)})
    assert "bubblewrap" in done.stderr
    assert not (tmp_path / "out/brisca.db").exists()


@pytest.mark.parametrize("name", ["long" * 30, "a b%20#?"])
@pytest.mark.slow
def test_any_temporary_folder_will_do(tmp_path, name):
    (tmp_path / name).mkdir()
    options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(tmp_path / name)}}
    assert run_json("house:random", "house:greedy", "--matches=2", "--sandbox", **options)["moves"] > 0
    if "long" in name:
        assert "passed all" in brisca("check", "house:random", "--sandbox", **options).stdout
