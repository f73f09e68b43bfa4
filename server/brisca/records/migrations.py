"""Migrates an older database to the current schema. Only a process that writes to it does so.

A reader opens an older database as it is, so the current queries must be able to read every version.
"""

import sqlite3

STEPS = {
    2: [
        "CREATE INDEX by_tournament ON matches (tournament)",
        """CREATE TABLE pairings (
            tournament INTEGER NOT NULL, stage INTEGER NOT NULL, round INTEGER NOT NULL,
            place INTEGER NOT NULL, first INTEGER NOT NULL, second INTEGER, benched INTEGER,
            attempt INTEGER NOT NULL, superseded INTEGER NOT NULL DEFAULT 0,
            PRIMARY KEY (tournament, superseded, stage, round, place)
        )""",
        "CREATE TABLE luck (match INTEGER PRIMARY KEY, side0 REAL NOT NULL)",
        """CREATE TABLE teams (
            name TEXT PRIMARY KEY, approved INTEGER NOT NULL DEFAULT 1, active INTEGER NOT NULL DEFAULT 0,
            chosen REAL NOT NULL DEFAULT 0
        )""",
        """CREATE TABLE submissions (
            id INTEGER PRIMARY KEY, team TEXT NOT NULL, received REAL NOT NULL, upload TEXT NOT NULL,
            state TEXT NOT NULL, version INTEGER NOT NULL DEFAULT 0, findings TEXT NOT NULL DEFAULT '[]',
            log TEXT NOT NULL DEFAULT ''
        )""",
        "CREATE INDEX submissions_by_team ON submissions (team)",
        """CREATE TABLE versions (
            team TEXT NOT NULL, number INTEGER NOT NULL, digest TEXT NOT NULL, spec TEXT NOT NULL,
            received REAL NOT NULL, PRIMARY KEY (team, number)
        )""",
        """CREATE TABLE ratings (
            team TEXT NOT NULL, tournament INTEGER NOT NULL, version INTEGER NOT NULL, elo REAL NOT NULL,
            low REAL NOT NULL, high REAL NOT NULL, PRIMARY KEY (team, tournament)
        )""",
    ],
    3: [
        "ALTER TABLE submissions ADD COLUMN waits_for TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE submissions ADD COLUMN reason TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE submissions ADD COLUMN ahead INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE teams ADD COLUMN struck TEXT",
        # Version 2 recorded a strike only in the tournaments, as "struck from the league: REASON".
        """UPDATE teams SET struck = (
            SELECT substr(disqualified, 25) FROM entrants
            WHERE entrants.name = teams.name AND disqualified LIKE 'struck from the league%'
            ORDER BY tournament DESC LIMIT 1
        ) WHERE NOT approved""",
        "CREATE TABLE announcements (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        """CREATE TABLE version_records (
            team TEXT NOT NULL, version INTEGER NOT NULL, tournament INTEGER NOT NULL, record TEXT NOT NULL,
            PRIMARY KEY (team, version)
        )""",
    ],
}
"""The statements that lead to each version from the one before it.

Versions 2 and 3 also add keys to the stored JSON, so a reader must allow those keys to be absent. No
tournament of version 1 has luck to store, so its readers never ask for that table. The other modules
of this package read a missing table as empty, and a missing column as its default.
"""
SCHEMA_VERSION = max(STEPS)


def migrate(db: sqlite3.Connection) -> None:
    """Bring the database up to the current schema.

    All the steps run in one transaction, so a process that is killed leaves either the old schema or the new.
    """
    with db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        for later in range(version + 1, SCHEMA_VERSION + 1):
            for statement in STEPS[later]:
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {later}")
