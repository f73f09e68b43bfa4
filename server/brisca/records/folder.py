"""A tournament's folder, or an arena's."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from brisca.errors import BriscaError, UsageError
from brisca.filenames import safe_file_name
from brisca.records.store import Store


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "brisca.db"
        self.log = path / "referee.log"
        self.logs = path / "logs"
        self.address = path / "address"
        self._lock = path / ".lock"

    def token_file(self, name: str) -> Path:
        return self.path / "tokens" / f"{safe_file_name(name)}.token"

    def open(self, *, write: bool = False) -> Store:
        self.require_database()
        return Store(self.database, write=write)

    def require_database(self) -> None:
        if not os.path.isfile(self.database):
            raise UsageError(
                f"{self.path} holds no tournament: give the folder that has brisca.db in it, "
                "such as one under runs/"
            )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be this folder's one referee.

        The lock is SQLite's, on a file of its own: that works everywhere, is not inherited by bots, and
        ends with the process however it dies.
        """
        try:
            db = sqlite3.connect(self._lock, timeout=1, isolation_level=None)
        except sqlite3.OperationalError:
            raise UsageError(f"cannot write in {self.path}: check its permissions") from None
        with closing(db):
            try:
                db.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise UsageError(f"cannot lock {self._lock}: {error}") from None
                raise UsageError(f"another referee is running in {self.path}: stop it first") from None
            yield

    def has_referee(self) -> bool:
        try:
            uri = f"{self._lock.resolve().as_uri()}?mode=ro"
            with closing(sqlite3.connect(uri, uri=True, timeout=0)) as db:
                db.execute("PRAGMA user_version")
        except sqlite3.DatabaseError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        return False


def write_whole(path: Path, text: str, *, private: bool = False) -> None:
    """Write a small file that a reader sees whole or not at all."""
    try:
        _write_whole(path, text, private)
    except OSError as error:
        raise BriscaError(f"cannot write {path}: {error.strerror}") from None


def _write_whole(path: Path, text: str, private: bool) -> None:
    path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}.new")
    draft.unlink(missing_ok=True)
    draft.touch(mode=0o600 if private else 0o666)
    with draft.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
