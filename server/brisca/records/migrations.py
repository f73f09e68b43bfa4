"""Bringing an older database up to today's schema, which only a writer does.

A reader opens an older database as it is. So each version must stay readable by today's queries.
"""

import sqlite3

STEPS = {2: ["CREATE INDEX by_tournament ON matches (tournament)"]}
"""By the version that they lead to. Version 2 also adds `cpus` to the stored JSON, where it may be absent."""
SCHEMA_VERSION = max(STEPS)


def migrate(db: sqlite3.Connection) -> None:
    """In one transaction, so that a kill at any moment leaves the old version or the new."""
    with db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        for later in range(version + 1, SCHEMA_VERSION + 1):
            for statement in STEPS[later]:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {later}")
