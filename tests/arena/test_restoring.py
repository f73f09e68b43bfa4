import shutil

import pytest

from brisca.arena.backup import back_up
from brisca.arena.folder import ArenaFolder
from brisca.arena.restoring import catch_up_on_tokens

OLD = {"ana": b"ana", "bo": b"bo"}


def new_arena(path):
    folder = ArenaFolder(path)
    folder.make()
    folder.initialise()
    set_tokens(folder, **OLD)
    return folder


def set_tokens(folder, **hashes):
    with folder.open(write=True) as store:
        for name, hashed in hashes.items():
            store.set_token_hash(name, hashed)


def copy_of(folder, name):
    back_up(folder, folder.path.with_name(name))
    return ArenaFolder(folder.path.with_name(name))


def start(folder):
    said = []
    with folder.open(write=True) as store:
        catch_up_on_tokens(folder, store, said.append)
        return store.token_hashes(), " ".join(said)


@pytest.fixture
def original(tmp_path):
    return new_arena(tmp_path / "original")


def test_a_backup_takes_over_later_changes_of_tokens_at_its_first_start_only(original):
    backup = copy_of(original, "backup")
    set_tokens(original, ana=None, bo=b"new", late=b"late")
    original.admin_token.unlink()
    original.initialise()
    tokens, said = start(backup)
    assert tokens == {"bo": b"new"}
    assert "3 changed tokens" in said
    assert backup.read_admin_token() == original.read_admin_token()
    set_tokens(backup, bo=None)
    assert start(backup) == ({}, "")


def test_an_admin_token_that_was_replaced_in_the_backup_stays(original):
    backup = copy_of(original, "backup")
    backup.admin_token.unlink()
    backup.initialise()
    token = backup.read_admin_token()
    start(backup)
    assert backup.read_admin_token() == token


def test_a_copy_of_a_backup_asks_the_first_original(original):
    second = copy_of(copy_of(original, "first"), "second")
    set_tokens(original, ana=None)
    assert start(second)[0] == {"bo": b"bo"}


@pytest.mark.parametrize("in_its_place", ["nothing", "the backup", "an older backup", "another arena"])
def test_the_organiser_is_warned_if_the_original_has_gone(original, in_its_place):
    older = copy_of(original, "older")
    set_tokens(original, ana=None)
    backup = copy_of(original, "backup")
    shutil.rmtree(original.path)
    if in_its_place == "the backup":
        backup = ArenaFolder(backup.path.rename(original.path))
    elif in_its_place == "an older backup":
        start(ArenaFolder(older.path.rename(original.path)))
    elif in_its_place == "another arena":
        new_arena(original.path)
    tokens, said = start(backup)
    assert tokens == {"bo": b"bo"}
    assert said.startswith("Warning: this folder is a backup that was made at 20")
