"""Makes a consistent copy of a tournament's or an arena's folder, even while its referee is running."""

import contextlib
import os
import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import filelock

from brisca.arena.folder import ArenaFolder
from brisca.arena.restoring import record_origin
from brisca.config.arena_settings import read_settings
from brisca.errors import BriscaError, UsageError
from brisca.records import database, search, teams
from brisca.records.folder import Folder

_UNFINISHED = "unfinished-brisca-backup-"


class Copied(NamedTuple):
    """The number of tournaments and the number of matches in a backup."""

    tournaments: int
    matches: int


def back_up(folder: ArenaFolder, destination: Path) -> Copied:
    """Copy `folder` to `destination`, and return how many tournaments and matches were copied.

    The copy appears whole or not at all. The file that records the arena's network address is left out, so
    that an arena started from the copy does not take over the original's address.
    """
    folder.require_database()
    try:
        if os.path.lexists(destination) and (not destination.is_dir() or any(destination.iterdir())):
            raise UsageError(f"{destination} is already there. Name a new folder for the backup.")
        destination = destination.resolve()
        destination.parent.mkdir(parents=True, exist_ok=True)
        _clear_unfinished(destination.parent)
        with (
            tempfile.TemporaryDirectory(prefix=_UNFINISHED, dir=destination.parent) as scratch,
            Folder(Path(scratch)).locked(),
        ):
            draft = ArenaFolder(Path(scratch, "draft"))
            draft.path.mkdir(mode=0o700)
            has_sources = folder.sources.is_dir()
            with filelock.FileLock(folder.removing_lock) if has_sources else contextlib.nullcontext():
                copied = _copy(folder, draft)
            if destination.exists():
                destination.rmdir()
            draft.path.rename(destination)
    except OSError as error:
        raise BriscaError(f"cannot back up to {destination}: {error.strerror or error}") from None
    except database.DiskFailure as error:
        raise BriscaError(f"cannot back up to {destination}: {error.cause}") from None
    return copied


def _clear_unfinished(place: Path) -> None:
    """Remove the temporary folders that killed backup processes left in the directory `place`.

    A backup that is still running holds the lock of its temporary folder, so that folder is left alone.
    """
    for draft in place.glob(f"{_UNFINISHED}*/draft"):
        if not Folder(draft.parent).has_referee():
            shutil.rmtree(draft.parent, ignore_errors=True)


def _copy(folder: ArenaFolder, draft: ArenaFolder) -> Copied:
    began = time.time()
    # The uploads are copied both before and after the database. An upload's file appears before its row does
    # and is deleted once it has been built, so a single pass could miss a file that the copy needs.
    _copy_uploads(folder, draft)
    database.copy(folder.database, draft.database)
    _copy_uploads(folder, draft)
    try:
        store = draft.open(write=True)
    except UsageError:
        raise BriscaError(f"{folder.database} is damaged, so no backup was made: keep the last one") from None
    with store:
        store.skip_used_epochs()
        matches = [search.count_matches(store, tournament.id) for tournament in store.tournaments()]
        versions, is_arena = teams.versions(store), store.is_arena()
    tokens = folder.token_file("any").parent
    for file in (folder.settings, folder.admin_token, *tokens.glob("*.token"), *_about(folder)):
        if file.exists():
            target = draft.path / file.relative_to(folder.path)
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copy(file, target)
    if is_arena:
        record_origin(draft, folder, began)
    for version in versions:
        _copy_version(version, folder, draft)
    if not is_arena and folder.unpacked.is_dir():
        shutil.copytree(folder.unpacked, draft.unpacked, symlinks=True)
    return Copied(len(matches), sum(matches))


def _copy_version(version: teams.Version, folder: ArenaFolder, draft: ArenaFolder) -> None:
    """Copy one uploaded version of a team's bot from the arena's `folder` to the unfinished backup `draft`.

    The source archive is copied, and so are the built files if the arena has them.
    """
    if (source := folder.source(version.team, version.number)).exists():
        draft.sources.mkdir(mode=0o700, exist_ok=True)
        shutil.copy(source, draft.sources)
    built, copy = folder.unpacked / version.digest, draft.unpacked / version.digest
    try:
        shutil.copytree(built, copy, symlinks=True)
    except OSError:
        if built.exists():
            raise
        # The version is not built, or its rebuild failed during the copy. Half a copy must not be kept.
        shutil.rmtree(copy, ignore_errors=True)


def _copy_uploads(folder: ArenaFolder, draft: ArenaFolder) -> None:
    for upload in folder.uploads.glob("*.upload"):
        draft.uploads.mkdir(mode=0o700, exist_ok=True)
        with contextlib.suppress(FileNotFoundError):
            shutil.copy(upload, draft.uploads)


def _about(folder: ArenaFolder) -> list[Path]:
    """Return the path of the file that the arena's `about` setting names, as a list of one item.

    The list is empty if the setting is not set, or if its path is absolute or contains "..". It is also empty
    if the settings are invalid, so that a mistake in them cannot prevent a backup.
    """
    with contextlib.suppress(UsageError):
        if (about := read_settings(folder.settings).about) and not os.path.isabs(about) and ".." not in about:
            return [folder.path / about]
    return []
