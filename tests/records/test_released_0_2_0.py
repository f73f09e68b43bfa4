"""Folders that version 0.2.0 wrote open, verify and resume.

The archives in `released-0.2.0/` are never made again. Each holds a course: the entries, and beside them the
tournament's or the arena's folder, `out`.
"""

import json
import tarfile
from pathlib import Path

import pytest

from brisca.records import teams
from brisca.records.folder import Folder
from brisca.records.past_ratings import ratings_of
from tests.arena.hosting import HostingArena, accepted, python_bot
from tests.arena.support import ADMIN, Arena
from tests.e2e.support import brisca
from tests.launch.support import needs_bubblewrap
from tests.records.test_released import with_keys_of

RELEASED = Path(__file__).with_name("released-0.2.0")
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


def unpacked(name, tmp_path):
    with tarfile.open(RELEASED / f"{name}.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "out"


@pytest.mark.parametrize("name", EXPECTED)
def test_reading_gives_the_same_standings_and_changes_nothing(tmp_path, name):
    folder = unpacked(name, tmp_path)
    before = (folder / "brisca.db").read_bytes()
    summary = json.loads(brisca("standings", folder, "--format", "json", "--tournament", 1).stdout)
    assert with_keys_of(EXPECTED[name]["summary"], summary) == EXPECTED[name]["summary"]
    assert "Verified" in brisca("verify", folder).stdout
    assert (folder / "brisca.db").read_bytes() == before


@pytest.mark.parametrize("name", ["stages", pytest.param("gauntlet", marks=needs_bubblewrap)])
def test_a_half_finished_tournament_ends_as_it_would_have(tmp_path, name):
    """`stages` has a Swiss with a broken bot, and `gauntlet` has sandboxed builds and a short seed."""
    folder = unpacked(name, tmp_path)
    summary = json.loads(brisca("resume", folder, "--json").stdout)
    assert summary["fingerprint"] == EXPECTED[name]["uninterrupted_fingerprint"]
    assert [row["bot"] for row in summary["standings"]] == EXPECTED[name]["uninterrupted_order"]
    brisca("verify", folder)


@needs_bubblewrap
@pytest.mark.slow
def test_an_arena_plays_the_versions_that_it_had_built(tmp_path):
    folder = unpacked("arena", tmp_path)
    settings = "rules.rounds_to_win = 1\nclock.move = '20s'\n[submissions]\nenabled = true\n"
    with Arena(folder, "--listen", "127.0.0.1:0", settings=settings) as arena:
        [match] = arena.finish(arena.create(matches=1))
    assert dict(zip(match.sides, match.versions, strict=True)) == {"ana": 2, "bo": 1}
    assert (list(match.faults), match.moves >= 40) == ([0, 0], True)


@needs_bubblewrap
def test_an_arena_keeps_its_teams_and_history_and_the_versions_that_have_no_source(tmp_path):
    def stored():
        with Folder(folder).open() as store:
            ratings = [ratings_of(store, team) for team in ("ana", "bo")]
            return (
                teams.versions(store),
                teams.submissions_of(store, "ana", 10),
                ratings,
                store.token_hashes(),
            )

    folder = unpacked("arena", tmp_path)
    versions, submissions, ratings, tokens = stored()
    assert (len(versions), len(submissions), all(ratings)) == (3, 2, True)
    with HostingArena(folder, "--listen", "127.0.0.1:0") as arena:
        assert accepted(arena.outcome(arena.send("ana", python_bot(), ADMIN))) == 3
        assert not arena.call("ActivateVersion", bot="ana", version=1).HasField("submission")
        [match] = arena.finish(arena.create(matches=1))
        assert (dict(zip(match.sides, match.versions, strict=True)), list(match.faults)) == (
            {"ana": 1, "bo": 1},
            [0, 0],
        )
        assert sorted(row.bot for row in arena.call("GetLeague").rows) == ["ana", "bo"]
    now = stored()
    assert set(map(str, versions)) < set(map(str, now[0])) and (now[1][1:], now[3]) == (submissions, tokens)
    assert [later[: len(earlier)] for earlier, later in zip(ratings, now[2], strict=True)] == ratings


@needs_bubblewrap
@pytest.mark.slow
def test_the_organiser_can_download_the_versions_that_have_no_source(tmp_path):
    with HostingArena(unpacked("arena", tmp_path), "--listen", "127.0.0.1:0") as arena:
        arena.command("version", "download", "-o", tmp_path / "code")
    assert {file.parent.name for file in (tmp_path / "code").glob("*/*.py")} == {"ana", "bo"}
