"""A correction cannot spoil the marks."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.e2e.support import brisca, rows, run_json
from tests.launch.archives import ENTRY, zipped
from tests.launch.support import write

SHORT = ("--matches", 2, "--rounds-to-win", 1, "--keep-going")


def entry(folder, version, toml='run = "bot.py"'):
    write(folder / "bot.toml", toml)
    write(
        folder / "bot.py", f"from brisca_bot import run\nrun(lambda turn: turn.hand[0], version='{version}')"
    )


def stored(folder):
    with closing(sqlite3.connect(folder / "brisca.db")) as db:
        return list(db.iterdump())


def versions(course, *arguments):
    summary = json.loads(brisca("resume", "class", *arguments, "--json", cwd=course).stdout)
    return {name: row["version"] for name, row in rows(summary).items() if row["status"] == "ok"}


@pytest.mark.slow
def test_a_bot_that_fails_its_trial_changes_nothing(tmp_path):
    run_json("house:random", "house:greedy", *SHORT, "--out", "class", cwd=tmp_path)
    before = stored(tmp_path / "class")
    write(tmp_path / "crashes.py", "raise SystemExit('no model')")
    entry(tmp_path / "unbuilt", 1, 'run = "bot.py"\nbuild = "false"')
    write(tmp_path / "typo.py", "from brisca_bot import run\nrun(lambda turn: turn.hnad[0])")
    for flags, cause in (
        (("--replace", "greedy=typo.py"), "hnad"),
        (("--replace", "greedy=new/foldr"), "no file or folder"),
        (("--replace", "greedy=unbuilt"), "the build exited"),
        (("--add", "far=remote", "--add", "crashes.py", "--keep-going"), "no model"),
    ):
        said = brisca("resume", "class", *flags, cwd=tmp_path, status=2).stderr
        assert cause in said and "Nothing has been changed" in said
    assert stored(tmp_path / "class") == before and not (tmp_path / "class/tokens").exists()


@pytest.mark.slow
def test_a_course_that_is_copied_or_moved_goes_on_with_the_entries_beside_it(tmp_path):
    course, copy, moved = (tmp_path / name for name in ("course", "a copy", "moved"))
    entry(course / "entries/ana", "v1")
    entry(course / "loose", "v1")
    zipped(course / "entries/cy.zip", ENTRY)
    run_json("entries/ana", "bo=loose/bot.py", "entries/cy.zip", *SHORT, "--out", "class", cwd=course)
    shutil.copytree(course, copy)
    entry(copy / "entries/ana", "v2")
    entry(copy / "loose", "v2")
    assert versions(copy, "--replace", "ana", "--replace", "bo") == {"ana": "v2", "bo": "v2", "cy": ""}

    course.rename(moved)
    assert versions(moved, "--replace", "cy") == {"ana": "v1", "bo": "v1", "cy": ""}

    (moved / "class").rename(tmp_path / "class")
    assert versions(tmp_path, "--replace", "ana") == {"ana": "v1", "bo": "v1", "cy": ""}


@pytest.mark.slow
def test_a_build_during_resume_cannot_bring_in_other_source(tmp_path):
    entry(tmp_path / "ana", "v1", 'run = "bot.py"\nbuild = "sh -c \'cp ../latest/bot.py .\'"')
    entry(tmp_path / "latest", "v1")
    run_json("ana", "house:random", *SHORT, "--out", "class", cwd=tmp_path)
    extra = write(tmp_path / "ana/extra.c")
    late = ("resume", "class", "--add", "house:greedy")
    assert (
        "ana has changed on disk since it entered (extra.c)" in brisca(*late, cwd=tmp_path, status=2).stderr
    )
    extra.unlink()
    entry(tmp_path / "latest", "v2")
    assert "ana has changed on disk since it entered (bot.py)" in brisca(*late, cwd=tmp_path, status=2).stderr
    assert versions(tmp_path, "--replace", "ana")["ana"] == "v2"
