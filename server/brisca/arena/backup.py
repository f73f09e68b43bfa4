"""A copy of a folder as it was at one commit, taken while its referee runs."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from brisca.arena.folder import ArenaFolder
from brisca.errors import BriscaError, UsageError
from brisca.records import database, search


class Copied(NamedTuple):
    tournaments: int
    matches: int


def back_up(folder: ArenaFolder, destination: Path) -> Copied:
    """The copy appears whole or not at all. It has no address, so a trial of it takes no bot away."""
    folder.require_database()
    try:
        if os.path.lexists(destination) and (not destination.is_dir() or any(destination.iterdir())):
            raise UsageError(f"{destination} is already there. Name a new folder for the backup.")
        destination = destination.resolve()
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=destination.parent) as scratch:
            draft = ArenaFolder(Path(scratch, "draft"))
            draft.path.mkdir(mode=0o700)
            copied = _copy(folder, draft)
            if destination.exists():
                destination.rmdir()
            draft.path.rename(destination)
    except OSError as error:
        raise BriscaError(f"cannot back up to {destination}: {error.strerror or error}") from None
    return copied


def _copy(folder: ArenaFolder, draft: ArenaFolder) -> Copied:
    database.copy(folder.database, draft.database)
    try:
        store = draft.open(write=True)
    except UsageError:
        raise BriscaError(f"{folder.database} is damaged, so no backup was made: keep the last one") from None
    with store:
        store.skip_used_epochs()
        matches = [search.count_matches(store, tournament.id) for tournament in store.tournaments()]
    tokens = folder.token_file("any").parent
    for file in (folder.settings, folder.admin_token, *tokens.glob("*.token")):
        if file.exists():
            target = draft.path / file.relative_to(folder.path)
            target.parent.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(file, target)
    if folder.unpacked.is_dir():
        shutil.copytree(folder.unpacked, draft.unpacked, symlinks=True)
    return Copied(len(matches), sum(matches))
