import signal
import sqlite3
from contextlib import closing

import pytest

from tests.e2e.chaos import chaos
from tests.e2e.referee import Referee, faults_of, is_alive
from tests.e2e.support import brisca, replays, run_json, wait_for

HOUSE = ("house:random", "house:greedy", "--rounds-to-win", 1)


@pytest.mark.slow
def test_kills_at_random_moments_change_nothing(tmp_path):
    assert chaos(tmp_path, kills=5, matches=600) == (5, 0)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.slow
def test_a_remote_bot_plays_on_at_the_same_address_with_the_same_token(tmp_path, stop):
    out = tmp_path / "out"
    with Referee(out, "far=remote", "house:greedy", "--matches", 1200, "--rounds-to-win", 1) as first:
        bot = first.remote("far")
        wait_for(lambda: first.query("SELECT 1 FROM matches LIMIT 1"))
        first.process.send_signal(signal.SIGSTOP)
        processes = first.descendants()
        assert "another referee is running" in brisca("resume", out, status=2).stderr
        first.process.send_signal(stop)
        first.process.send_signal(signal.SIGCONT)
        status = first.process.wait(60)
        if stop != signal.SIGKILL:
            assert (status, "Traceback" in first.said, f"brisca resume {out}" in first.said) == (
                130,
                False,
                True,
            )
        wait_for(lambda: not any(map(is_alive, processes)))
        assert "interrupted" in brisca("standings", out).stdout
        with Referee(out) as second:
            summary = second.result()
        assert bot.wait(30) == 0
    assert (summary["matches"], any(faults_of(summary).values())) == (1200, False)
    assert [event["epoch"] for event in second.events("started")][-1] == 2


@pytest.mark.slow
def test_a_full_disk_stops_the_run_and_it_resumes(tmp_path):
    out = tmp_path / "out"
    event = (*HOUSE, "--matches", 1000, "--seed", "x")
    said = brisca("run", *event, "--out", out, status=1, ulimit="-f 1000").stderr
    assert "a limit on a file's size" in said and f"go on with: brisca resume {out}" in said
    assert len(replays(out)) < 1000
    with Referee(out) as referee:
        assert referee.result()["fingerprint"] == run_json(*event, cwd=tmp_path)["fingerprint"]


@pytest.mark.slow
def test_a_newer_or_damaged_database_is_refused_untouched(tmp_path):
    out = tmp_path / "out"
    run_json(*HOUSE, "--matches", 100, "--out", out)
    path = out / "brisca.db"
    whole = path.read_bytes()
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    damaged = whole[:-16384] + b"\xff" * 16384
    for content, words in [
        (path.read_bytes(), "newer version"),
        (damaged, "damaged"),
        (whole[: len(whole) // 2], "damaged"),
        (b"not a database" * 99, "damaged"),
        (b"", "damaged"),
    ]:
        path.write_bytes(content)
        assert words in brisca("resume", out, status=2).stderr
        assert path.read_bytes() == content
