import fcntl
import signal
import subprocess

import pytest

from brisca.arena.backup import back_up
from brisca.arena.folder import ArenaFolder
from brisca.errors import BriscaError
from tests.e2e.support import command_line, wait_for
from tests.records.sample import make_folder


@pytest.fixture
def home(tmp_path):
    return ArenaFolder(make_folder(tmp_path / "original", ("ana", "bo"), matches=4).path)


def test_a_copy_has_the_commits_that_are_only_in_the_log_and_is_private(home, tmp_path):
    (tmp_path / "copy").mkdir()
    with home.open(write=True) as store:
        store.set_token_hash("late", b"hash")
        assert back_up(home, tmp_path / "copy") == (1, 4)
    assert [path.name for path in (tmp_path / "copy").iterdir()] == ["brisca.db"]
    assert (tmp_path / "copy").stat().st_mode & 0o077 == 0
    with ArenaFolder(tmp_path / "copy").open() as store:
        assert store.token_hashes() == {"late": b"hash"}


@pytest.mark.parametrize(
    ("destination", "words"),
    [
        ("original", "already there"),
        ("original/brisca.db", "already there"),
        ("original/brisca.db/x", "cannot"),
    ],
)
def test_nothing_is_written_over(home, tmp_path, destination, words):
    before = home.database.read_bytes()
    with pytest.raises(BriscaError, match=words):
        back_up(home, tmp_path / destination)
    assert home.database.read_bytes() == before


def test_a_damaged_database_leaves_no_backup(home, tmp_path):
    with home.database.open("r+b") as file:
        file.seek(-16384, 2)
        file.write(b"\xff" * 64)
    with pytest.raises(BriscaError, match=r"original.brisca\.db is damaged"):
        back_up(home, tmp_path / "copy")
    assert [path.name for path in tmp_path.iterdir()] == ["original"]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_killed_backup_is_cleared_away_but_one_under_way_is_not(home, tmp_path, stop):
    def unfinished():
        return list(tmp_path.glob("unfinished*/draft"))

    home.uploads.mkdir()
    with (home.uploads / "endless.upload").open("wb") as upload:
        fcntl.fcntl(upload, fcntl.F_SETLEASE, fcntl.F_WRLCK)  # Whoever opens it must wait.
        previous = signal.signal(signal.SIGIO, signal.SIG_IGN)
        with subprocess.Popen(command_line("backup", home.path, tmp_path / "first")) as first:
            wait_for(unfinished)
            other = ArenaFolder(make_folder(tmp_path / "other", ("ana", "bo"), matches=2).path)
            back_up(other, tmp_path / "second")
            assert unfinished()
            first.send_signal(stop)
    signal.signal(signal.SIGIO, previous)
    assert bool(unfinished()) == (stop == signal.SIGKILL)
    back_up(home, tmp_path / "third")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["original", "other", "second", "third"]
