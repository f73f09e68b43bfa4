"""Opening brisca.db, and its failures as messages."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import resources
from pathlib import Path

from brisca.errors import BriscaError, UsageError
from brisca.records.migrations import SCHEMA_VERSION, migrate

_APPLICATION_ID = int.from_bytes(b"Brsc")
_BUSY_SECONDS = 30


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ones that a user can act on."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise _damaged(path, str(error)) from None
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            cause = "the disk is full" if code == sqlite3.SQLITE_FULL else "the disk is full or failing"
            raise BriscaError(
                f"cannot write {path}: {cause}. Every result shown so far is stored: make room, then resume."
            ) from None
        raise BriscaError(f"cannot use {path}: {error}") from None


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """A new database to fill. It reaches `path` whole or not at all, and only its owner can read it."""
    draft = path.with_suffix(".new")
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
    """A connection in autocommit mode. A file that is damaged, foreign or too new is refused untouched."""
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
    """In one step, which reads one snapshot: a copy made in several starts again at every commit."""
    create(target)
    reading, writing = closing(connect(source, write=False)), closing(connect(target, write=True))
    with reading as original, writing as duplicate, explained(target):
        original.backup(duplicate)


def _open(path: Path, query: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?{query}"
    return sqlite3.connect(
        uri, uri=True, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _reader(path: Path) -> sqlite3.Connection:
    db = _open(path, "mode=ro")
    try:
        db.execute("PRAGMA user_version")
    except sqlite3.OperationalError:
        # In a read-only folder SQLite cannot make the WAL's index. With no WAL, there is no writer to mind.
        db.close()
        if path.with_name(path.name + "-wal").exists():
            raise
        return _open(path, "immutable=1")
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
