"""Folders that version 0.1.0 wrote open, verify and resume. The files in `released/` are never made again."""

import json
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest

from brisca.records import database
from brisca.records.store import Store
from tests.arena.support import Arena
from tests.e2e.support import brisca, replays

RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text())
FOLDERS = ("finished", "interrupted", "corrected", "arena")
KILLED_WHILE_MIGRATING = """
import os, pathlib, sqlite3, sys
from brisca.records.store import Store

def connect(*arguments, real=sqlite3.connect, **options):
    db = real(*arguments, **options)
    db.set_trace_callback(lambda statement: statement.startswith(sys.argv[2]) and os.kill(os.getpid(), 9))
    return db

sqlite3.connect = connect
Store(pathlib.Path(sys.argv[1]), write=True)
"""


def unpacked(name, tmp_path):
    with tarfile.open(RELEASED / f"{name}.tar.gz") as archive:
        archive.extractall(tmp_path / name, filter="data")
    return tmp_path / name


def with_keys_of(then, now):
    """`now` without the keys that later versions have added."""
    if isinstance(then, dict):
        return {key: with_keys_of(value, now[key]) for key, value in then.items()}
    if isinstance(then, list):
        return [with_keys_of(*pair) for pair in zip(then, now, strict=True)]
    return now


@pytest.mark.parametrize("name", FOLDERS)
def test_reading_gives_the_same_standings_and_changes_nothing(tmp_path, name):
    folder = unpacked(name, tmp_path)
    before = (folder / "brisca.db").read_bytes()
    which = ("--tournament", 2) if name == "arena" else ()
    summary = json.loads(brisca("standings", folder, "--format", "json", *which).stdout)
    assert with_keys_of(EXPECTED[name], summary) == EXPECTED[name]
    assert "Verified" in brisca("verify", folder).stdout
    assert (folder / "brisca.db").read_bytes() == before


def shape_of(path):
    with closing(sqlite3.connect(path)) as db:
        parts = db.execute("SELECT name, type FROM sqlite_master ORDER BY name").fetchall()
        details = [db.execute(f"PRAGMA {kind}_info({name})").fetchall() for name, kind in parts]
        return db.execute("PRAGMA user_version").fetchone()[0], parts, details


@pytest.mark.parametrize("moment", ["CREATE", "PRAGMA user_version =", "COMMIT"])
def test_a_migration_that_is_killed_leaves_the_old_version_and_can_be_made_again(tmp_path, moment):
    path = unpacked("finished", tmp_path) / "brisca.db"
    old = shape_of(path)
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_MIGRATING, path, moment])
    assert (killed.returncode, shape_of(path), old[0]) == (-signal.SIGKILL, old, 1)
    with Store(path, write=True):
        pass
    database.create(tmp_path / "new.db")
    assert shape_of(path) == shape_of(tmp_path / "new.db") != old
    summary = json.loads(brisca("standings", path.parent, "--format", "json").stdout)
    assert summary["fingerprint"] == EXPECTED["finished"]["fingerprint"]


def test_an_export_verifies_and_is_what_its_folder_exports_now(tmp_path):
    export = RELEASED / "finished.jsonl"
    assert EXPECTED["finished"]["fingerprint"] in brisca("verify", export).stdout
    assert replays(unpacked("finished", tmp_path)) == list(map(json.loads, export.read_text().splitlines()))


def test_an_interrupted_tournament_of_all_the_house_bots_ends_as_it_would_have(tmp_path):
    """If a house bot's play has changed, this fails: give it a new entry in HOUSE_PLAY."""
    summary = json.loads(brisca("resume", unpacked("interrupted", tmp_path), "--json").stdout)
    assert (summary["state"], summary["fingerprint"]) == ("finished", EXPECTED["uninterrupted_fingerprint"])


@pytest.mark.slow
def test_a_corrected_tournament_takes_another_correction(tmp_path):
    folder = unpacked("corrected", tmp_path)
    summary = json.loads(brisca("resume", folder, "--replace", "random", "--json").stdout)
    assert summary["fingerprint"] == EXPECTED["corrected"]["fingerprint"]
    assert [made["kind"] for made in summary["corrections"]] == ["add", "replace", "disqualify", "replace"]
    brisca("verify", folder)


def test_an_arena_keeps_its_tokens_and_its_league(tmp_path):
    with Arena(unpacked("arena", tmp_path), "--listen", "127.0.0.1:0") as arena:
        league = arena.call("GetLeague", EXPECTED["tokens"]["dice"])
        assert [(row.bot, row.won, row.lost, round(row.rating.elo)) for row in league.rows] == [
            ("steady", 14, 2, 239),
            ("dice", 9, 7, 54),
            ("erring", 1, 15, -293),
        ]
        arena.tokens.update(EXPECTED["tokens"])
        assert arena.connect("steady").welcomes
        assert len(arena.finish(arena.create("steady", "house:random", matches=2))) == 2


def test_a_folder_is_not_upgraded_under_a_running_referee_of_the_release(tmp_path):
    folder = unpacked("interrupted", tmp_path)
    before = (folder / "brisca.db").read_bytes()
    with closing(sqlite3.connect(folder / ".lock", isolation_level=None)) as lock:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")  # As 0.1.0 holds a folder.
        assert "another referee is running" in brisca("resume", folder, status=2).stderr
        assert json.loads(brisca("standings", folder, "--format", "json").stdout)["state"] == "running"
    assert (folder / "brisca.db").read_bytes() == before
