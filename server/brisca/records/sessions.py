"""A small database for the web pages, which records who is signed in and which forms have been handled.

It is separate from brisca.db, because the referee is the only writer of that file.
"""

import sqlite3
import time
from pathlib import Path
from typing import Any, NamedTuple

from brisca.records.database import explained

SESSION_SECONDS = 14 * 86_400
_MOST_SESSIONS_OF_ONE = 100
_MOST_FORMS = 100_000
_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS sessions (
    cookie_hash BLOB PRIMARY KEY, team TEXT, token_hash BLOB NOT NULL, expires REAL NOT NULL
);
CREATE TABLE IF NOT EXISTS forms (
    id INTEGER PRIMARY KEY, digest BLOB UNIQUE NOT NULL, location TEXT NOT NULL
);
"""


class SignIn(NamedTuple):
    """The identity with which one browser is signed in."""

    team: str | None
    """The team's name, or None for the organiser."""
    token_hash: bytes
    """The hash of the token that was used to sign in. The sign-in ends when that token stops being valid.

    The hash is empty for an organiser who has no token.
    """


class Sessions:
    """Stores the web pages' sign-ins, and a record of each submitted form so that none is acted on twice.

    If `path` is None, they are kept only in memory.
    """

    def __init__(self, path: Path | None) -> None:
        self._path = path or Path(":memory:")
        if path:
            path.touch(mode=0o600)
        with explained(self._path):
            self._db = sqlite3.connect(self._path, isolation_level=None, check_same_thread=False)
            self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        with explained(self._path):
            return self._db.execute(sql, parameters).fetchall()

    def begin(self, cookie_hash: bytes, sign_in: SignIn) -> None:
        """Store a sign-in, and forget those that have expired and the oldest of a team that has too many."""
        now = time.time()
        self._run(
            "INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)",
            cookie_hash,
            *sign_in,
            now + SESSION_SECONDS,
        )
        surplus = "SELECT rowid FROM sessions WHERE team IS ? ORDER BY expires DESC LIMIT -1 OFFSET ?"
        self._run(
            f"DELETE FROM sessions WHERE expires < ? OR rowid IN ({surplus})",
            now,
            sign_in.team,
            _MOST_SESSIONS_OF_ONE,
        )

    def find(self, cookie_hash: bytes) -> SignIn | None:
        sql = "SELECT team, token_hash FROM sessions WHERE cookie_hash = ? AND expires > ?"
        return next(map(SignIn._make, self._run(sql, cookie_hash, time.time())), None)

    def end(self, cookie_hash: bytes) -> None:
        self._run("DELETE FROM sessions WHERE cookie_hash = ?", cookie_hash)

    def form_outcome(self, digest: bytes) -> str | None:
        """Return the location of the page that a form led to when it was first sent.

        The result is "" if the handling of the form never finished, and None if the form has not been sent
        before.
        """
        return next(
            (row[0] for row in self._run("SELECT location FROM forms WHERE digest = ?", digest)), None
        )

    def record_form(self, digest: bytes, location: str) -> None:
        self._run("INSERT OR REPLACE INTO forms (digest, location) VALUES (?, ?)", digest, location)
        self._run("DELETE FROM forms WHERE id <= (SELECT max(id) FROM forms) - ?", _MOST_FORMS)

    def forget_form(self, digest: bytes) -> None:
        self._run("DELETE FROM forms WHERE digest = ?", digest)
