import pytest

from brisca.arena.backup import back_up
from brisca.arena.folder import ArenaFolder
from brisca.errors import BriscaError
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
