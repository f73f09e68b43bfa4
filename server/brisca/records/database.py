"""Creates, opens and copies the database brisca.db, and turns SQLite's errors into messages for users."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path, PurePath
from urllib.parse import quote

from brisca.errors import BriscaError, UsageError
from brisca.records.migrations import SCHEMA_VERSION, migrate

_APPLICATION_ID = int.from_bytes(b"Brsc")
_BUSY_SECONDS = 30


class DiskFailure(BriscaError):
    """A disk error kept SQLite from reading or writing. Whatever was committed before is safe."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"cannot use {path}: {cause}.")
        self.cause = cause


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that a user can act on."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise _damaged(path, str(error)) from None
        if code == sqlite3.SQLITE_FULL:
            raise DiskFailure(path, "the disk is full") from None
        if code == sqlite3.SQLITE_IOERR:
            raise DiskFailure(path, _why_not(error.sqlite_errorname)) from None
        raise BriscaError(f"cannot use {path}: {error}") from None


def _why_not(name: str) -> str:
    """Return a plain explanation of the SQLite I/O error `name`. See https://sqlite.org/rescode.html."""
    if name in ("SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_FSYNC"):
        return f"a write was refused ({name}), for lack of room, a quota or a limit on a file's size"
    if "LOCK" in name or "SHM" in name or "MMAP" in name:
        return f"its file system lacks locks or shared memory ({name}), as network drives may"
    return f"its disk or network drive failed ({name})"


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Create an empty database under a temporary name, yield its path, and then rename it to `path`.

    The database therefore appears whole or not at all. Only its owner can read it.
    """
    draft = path.with_name(f"{path.name}.draft")
    remove(draft)
    draft.touch(mode=0o600)
    schema = resources.files("brisca.records").joinpath("schema.sql").read_text(encoding="utf-8")
    with explained(path), closing(sqlite3.connect(draft, isolation_level=None)) as db:
        db.executescript(
            f"PRAGMA page_size = 16384; BEGIN; {schema}; PRAGMA application_id = {_APPLICATION_ID};"
            f"PRAGMA user_version = {SCHEMA_VERSION}; COMMIT; PRAGMA journal_mode = WAL"
        )
    yield draft
    draft.replace(path)


def create(path: Path) -> None:
    with drafted(path):
        pass


def remove(path: Path) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        path.with_name(path.name + suffix).unlink(missing_ok=True)


def connect(path: Path, *, write: bool) -> sqlite3.Connection:
    """Open the database in autocommit mode. With `write`, also migrate it to the current schema.

    A file that is damaged, is not a referee's database, or has a newer schema is refused and left unchanged.
    """
    with explained(path):
        db = _reader(path)
        try:
            _check(db, path, thoroughly=write)
        except BaseException:
            db.close()
            raise
        if write:
            db.close()
            db = _open(path, "mode=rw")
            db.execute("PRAGMA synchronous = FULL")
            migrate(db)
        return db


def copy(source: Path, target: Path) -> None:
    """Copy the database at `source` to a new database at `target`.

    The copy is made in one step, from one snapshot. A copy in several steps would start again at every
    commit.
    """
    create(target)
    reading, writing = closing(connect(source, write=False)), closing(connect(target, write=True))
    with reading as original, writing as duplicate, explained(target):
        original.backup(duplicate)


def _open(path: Path, query: str) -> sqlite3.Connection:
    address = f"{uri(path.resolve())}?{query}"
    return sqlite3.connect(
        address, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def uri(path: PurePath) -> str:
    r"""Return the `file:` URI with which SQLite opens `path`.

    `Path.as_uri` would turn a network drive's server into the URI's host, which SQLite refuses.

    >>> from pathlib import PureWindowsPath
    >>> uri(PureWindowsPath(r"\\school\class\brisca.db")), uri(PureWindowsPath(r"C:\a b#1\brisca.db"))
    ('file:////school/class/brisca.db', 'file:///C:/a%20b%231/brisca.db')
    """
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), safe="/:")


def _reader(path: Path) -> sqlite3.Connection:
    db = _open(path, "mode=ro")
    try:
        db.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        # In a read-only folder SQLite cannot create the index of its write-ahead log. If that log is empty,
        # the database can be opened as immutable, which needs no index.
        db.close()
        log = path.with_name(path.name + "-wal")
        if not log.exists() or not log.stat().st_size:
            return _open(path, "immutable=1")
        if error.sqlite_errorcode == sqlite3.SQLITE_CANTOPEN and not os.access(path.parent, os.W_OK):
            raise UsageError(
                f"{path.parent} is read-only, and its last results are still in {log.name}. "
                "Copy the whole folder to a place where you can write."
            ) from None
        raise
    return db


def _check(db: sqlite3.Connection, path: Path, *, thoroughly: bool) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise _damaged(path, "it is not a Brisca referee's database")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise UsageError(
            f"{path} was written by a newer version of the referee (schema {version}; this one reads "
            f"{SCHEMA_VERSION}). Upgrade brisca-referee to open it."
        )
    if thoroughly and (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise _damaged(path, " ".join(verdict.split()))


def _damaged(path: Path, cause: str) -> UsageError:
    return UsageError(f"{path} is damaged ({cause}). It has been left as it is: restore it from a backup.")
