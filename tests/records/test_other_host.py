import pytest

from brisca.arena.backup import back_up
from brisca.arena.folder import ArenaFolder
from brisca.errors import UsageError
from tests.records.sample import make_folder


@pytest.fixture
def folder(tmp_path):
    return ArenaFolder(make_folder(tmp_path / "cup", ("ana", "bo"), matches=2).path)


def test_only_another_machine_is_refused_while_a_referee_runs(folder, tmp_path, monkeypatch):
    with folder.locked():
        with folder.open() as store:
            assert store.tournaments()
        monkeypatch.setattr("brisca.records.lock._this_host", lambda: ("another id", "login"))
        with pytest.raises(UsageError, match="from another machine"):
            folder.open()
        with pytest.raises(UsageError, match="from another machine"):
            back_up(folder, tmp_path / "copy")
    assert not folder.lock_host.exists()


def test_a_referee_that_was_killed_on_another_machine_keeps_nobody_out(folder):
    folder.lock_host.write_text("another id\nnode7")
    with folder.open() as store:
        assert store.tournaments()
    with folder.locked(), folder.open(write=True) as store:
        assert store.tournaments()
