"""The lock that gives a folder one referee.

It is SQLite's exclusive lock on an empty file. Bots do not inherit it, and it ends with its process however
that dies. Every release takes this same lock, so that none upgrades a database under another.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from brisca.errors import UsageError
from brisca.records.database import uri


@contextmanager
def held(path: Path) -> Iterator[None]:
    try:
        db = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    except sqlite3.OperationalError:
        raise UsageError(f"cannot write in {path.parent}: check its permissions") from None
    with closing(db):
        try:
            db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise UsageError(f"cannot lock {path}: {error}") from None
            raise UsageError(f"another referee is running in {path.parent}: stop it first") from None
        yield


def is_held(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{uri(path.resolve())}?mode=ro", uri=True, timeout=0)) as db:
            db.execute("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
