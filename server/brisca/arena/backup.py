"""A copy of a folder as it was at one commit, taken while its referee runs."""

import os
import shutil
import tempfile
import time
from contextlib import closing
from pathlib import Path

from brisca.arena.home import Home
from brisca.errors import BriscaError, UsageError
from brisca.records import database
from brisca.records.store import Store


def back_up(home: Home, destination: Path) -> None:
    """The copy appears whole or not at all. It has no address, so a trial of it takes no bot away."""
    home.require_database()
    try:
        if os.path.lexists(destination) and (not destination.is_dir() or any(destination.iterdir())):
            raise UsageError(f"{destination} is already there. Name a new folder for the backup.")
        destination = destination.resolve()
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=destination.parent) as scratch:
            draft = Home(Path(scratch, "draft"))
            draft.path.mkdir(mode=0o700)
            _copy(home, draft)
            if destination.exists():
                destination.rmdir()
            draft.path.rename(destination)
    except OSError as error:
        raise BriscaError(f"cannot back up to {destination}: {error.strerror or error}") from None


def skip_used_epochs(store: Store) -> None:
    """A copy would count through the same epochs as its original, and deal cards that bots have seen."""
    with store.transaction() as db:
        db.execute("UPDATE tournaments SET epoch = max(epoch, ?)", (time.time_ns() // 1_000_000,))


def _copy(home: Home, draft: Home) -> None:
    database.create(draft.database)
    with (
        closing(database.connect(home.database, write=False)) as source,
        closing(database.connect(draft.database, write=True)) as copy,
        database.explained(draft.database),
    ):
        # In one step, which reads one snapshot: a copy made in several starts again at every commit.
        source.backup(copy)
        verdict = copy.execute("PRAGMA quick_check(1)").fetchone()[0]
    if verdict != "ok":
        raise BriscaError(f"{home.database} is damaged ({' '.join(verdict.split())}), so no backup was made")
    with draft.open(write=True) as store:
        skip_used_epochs(store)
    tokens = home.token_file("any").parent
    for file in (home.settings, home.admin_token, *tokens.glob("*.token")):
        if file.exists():
            target = draft.path / file.relative_to(home.path)
            target.parent.mkdir(mode=0o700, exist_ok=True)
            shutil.copy(file, target)
