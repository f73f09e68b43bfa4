"""The lock that allows only one referee at a time to run in a folder.

The lock is SQLite's exclusive lock on an empty file. Bots do not inherit it, and it is released however its
process ends. Every release of the referee takes this same lock, so that none upgrades a database that another
is using.
"""

import socket
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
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


@cache
def _this_host() -> tuple[str, str]:
    """Return an id for this machine, and its host name.

    On Linux the id is the kernel's boot id, because containers with different host names can safely share a
    database if they share a kernel. On other systems the id is the host name.
    """
    name = socket.gethostname()
    try:
        return Path("/proc/sys/kernel/random/boot_id").read_text(encoding="ascii").strip(), name
    except OSError:
        return name, name


@contextmanager
def host_recorded(path: Path) -> Iterator[None]:
    """Keep a file at `path` during the block that says which machine this is. The caller holds the lock."""
    # A full disk is ignored here, because the database reports it with a better message.
    with suppress(OSError):
        path.unlink(missing_ok=True)
        path.write_text("\n".join(_this_host()), encoding="utf-8", errors="replace")
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()


def other_host(path: Path) -> str | None:
    """Return the host name that `host_recorded` wrote at `path`, or None unless it is another machine's."""
    try:
        host_id, name = path.read_text(encoding="utf-8").splitlines()
    except (OSError, ValueError):
        return None
    return None if host_id == _this_host()[0] else name


def is_held(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{uri(path.resolve())}?mode=ro", uri=True, timeout=0)) as db:
            db.execute("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False
