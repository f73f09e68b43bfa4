"""The layout of a tournament's or an arena's folder, and a safe way to write a file in it."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from brisca.errors import BriscaError, UsageError
from brisca.filenames import safe_file_name
from brisca.records import lock
from brisca.records.store import Store


class Folder:
    """The paths within a tournament's folder, and access to its database and its lock."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / "brisca.db"
        self.log = path / "referee.log"
        self.logs = path / "logs"
        self.unpacked = path / "unpacked"
        self.built = path / "built"
        self.address = path / "address"
        self.lock = path / ".lock"
        self.lock_host = path / "brisca.db.host"
        """The file that says which machine the folder's referee runs on, while the referee is running."""

    def token_file(self, name: str) -> Path:
        return self.path / "tokens" / f"{safe_file_name(name)}.token"

    def open(self, *, write: bool = False) -> Store:
        self.require_database()
        return Store(self.database, write=write)

    def require_database(self) -> None:
        """Raise UsageError if the folder has no database, or if a referee on another machine is using it.

        SQLite's write-ahead log needs memory that all its users share, so a reader on another machine could
        get wrong results or damage the database.
        """
        if not os.path.isfile(self.database):
            raise UsageError(
                f"{self.path} holds no tournament: give the folder that has brisca.db in it, "
                "such as one under runs/"
            )
        if (host := lock.other_host(self.lock_host)) and self.has_referee():
            raise UsageError(
                f"a referee on the machine {host} is using {self.path}, and its database cannot be opened "
                f"safely from another machine. Run this command on {host}, or wait until that referee stops."
            )

    def refuse_to_overwrite_address(self) -> None:
        """Raise UsageError if the folder has a file named `address` that the referee did not write."""
        if os.path.lexists(self.address):
            if self.address.is_file() and re.fullmatch(rb"\S+:\S+\r?\n", self._start_of_address()):
                return
            raise UsageError(
                f"{self.address} was not written by the referee, which needs that name. "
                "Move it, or choose another folder."
            )

    def _start_of_address(self) -> bytes:
        with self.address.open("rb") as file:
            return file.read(1024)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the folder's lock during the block, so that no other referee can run in the folder."""
        with lock.held(self.lock), lock.host_recorded(self.lock_host):
            yield

    def has_referee(self) -> bool:
        return lock.is_held(self.lock)


def write_whole(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Write a file that a reader sees whole or not at all."""
    draft = path.with_name(f".{os.getpid()}-{threading.get_ident()}.new")
    try:
        path.parent.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise BriscaError(f"cannot write {path}: {error.strerror}") from None
