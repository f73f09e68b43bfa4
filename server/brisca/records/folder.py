"""A tournament's folder, or an arena's."""

import os
import re
import threading
from contextlib import AbstractContextManager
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

    def refuse_to_overwrite_address(self) -> None:
        """The referee writes its address to a file in the folder, whose name a user's own file may have."""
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

    def locked(self) -> AbstractContextManager[None]:
        """Be this folder's one referee."""
        return lock.held(self.lock)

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
