"""A copy of a folder as it was at one commit, taken while its referee runs."""

import os
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from brisca.arena.folder import ArenaFolder
from brisca.errors import BriscaError, UsageError
from brisca.records import database
from brisca.records.store import Store


class Copied(NamedTuple):
    tournaments: int
    matches: int


def back_up(home: ArenaFolder, destination: Path) -> Copied:
    """The copy appears whole or not at all. It has no address, so a trial of it takes no bot away."""
    home.require_database()
    try:
        if os.path.lexists(destination) and (not destination.is_dir() or any(destination.iterdir())):
            raise UsageError(f"{destination} is already there. Name a new folder for the backup.")
        destination = destination.resolve()
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=destination.parent) as scratch:
            draft = ArenaFolder(Path(scratch, "draft"))
            draft.path.mkdir(mode=0o700)
            copied = _copy(home, draft)
            if destination.exists():
                destination.rmdir()
            draft.path.rename(destination)
    except OSError as error:
        raise BriscaError(f"cannot back up to {destination}: {error.strerror or error}") from None
    return copied


def skip_used_epochs(store: Store) -> None:
    """A copy would count through the same epochs as its original, and deal cards that bots have seen."""
    with store.transaction() as db:
        db.execute("UPDATE tournaments SET epoch = max(epoch, ?)", (time.time_ns() // 1_000_000,))


def _copy(home: ArenaFolder, draft: ArenaFolder) -> Copied:
    database.create(draft.database)
    with (
        closing(database.connect(home.database, write=False)) as source,
        closing(database.connect(draft.database, write=True)) as copy,
        database.explained(draft.database),
    ):
        # In one step, which reads one snapshot: a copy made in several starts again at every commit.
        source.backup(copy)
    try:
        store = draft.open(write=True)
    except UsageError:
        raise BriscaError(f"{home.database} is damaged, so no backup was made: keep the last one") from None
    with store:
        skip_used_epochs(store)
        [counts] = store.query("SELECT (SELECT count(*) FROM tournaments), (SELECT count(*) FROM matches)")
    tokens = home.token_file("any").parent
    for file in (home.settings, home.admin_token, *tokens.glob("*.token")):
        if file.exists():
            target = draft.path / file.relative_to(home.path)
            target.parent.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(file, target)
    return Copied(*counts)
