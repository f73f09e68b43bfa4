"""A connection to a folder's database, and the ways to group its reads and writes."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

from brisca.records import database


class Transactor:
    """One connection to a database, with its transactions. Only one thread may use it at a time."""

    def __init__(self, path: Path, *, write: bool = False) -> None:
        self.path = path
        self._db = database.connect(path, write=write)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._db.close()

    def query(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> Iterator[Any]:
        """For this package alone."""
        with database.explained(self.path):
            # Not from the cursor itself: a query that is dropped would close it, perhaps after the store.
            yield from iter(self._db.execute(sql, parameters).fetchone, None)

    def _write(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        with self.transaction():
            return self._db.execute(sql, parameters)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """Writes that are stored together or not at all. An inner one joins the outer."""
        if self._db.in_transaction:
            yield self._db
            return
        with database.explained(self.path), self._db:
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._db

    @contextmanager
    def undone(self) -> Iterator[None]:
        """Writes that only the block itself sees."""
        with self.transaction() as db:
            yield
            db.rollback()

    @property
    def schema(self) -> int:
        """The version of the database's schema, which is an older one only in a store that is read-only."""
        [(version,)] = self.query("PRAGMA user_version")
        return int(version)

    def snapshot(self) -> AbstractContextManager[object]:
        """Several queries that see the same commits."""
        return self.transaction(write=False)
