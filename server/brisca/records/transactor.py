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
        """Run an SQL query and yield its rows. Only the `records` package may call this."""
        with database.explained(self.path):
            # The rows are not yielded from the cursor itself. A generator that is dropped would then close
            # the cursor, perhaps after the database has been closed.
            yield from iter(self._db.execute(sql, parameters).fetchone, None)

    def _write(self, sql: str, *parameters: object) -> sqlite3.Cursor:
        with self.transaction():
            return self._db.execute(sql, parameters)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """Run the block in a transaction, so that its writes are stored together or not at all.

        If a transaction is already open, the block becomes part of that transaction.
        """
        if self._db.in_transaction:
            yield self._db
            return
        with database.explained(self.path), self._db:
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield self._db

    @contextmanager
    def undone(self) -> Iterator[None]:
        """Run the block in a transaction that is rolled back, so that only the block sees its writes."""
        with self.transaction() as db:
            yield
            db.rollback()

    @property
    def schema(self) -> int:
        """The version of the database's schema. It can be an old version only if the store is read-only."""
        [(version,)] = self.query("PRAGMA user_version")
        return int(version)

    def snapshot(self) -> AbstractContextManager[object]:
        """Return a context manager within which all queries see the same state of the database."""
        return self.transaction(write=False)
