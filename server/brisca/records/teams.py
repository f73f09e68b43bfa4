"""What an arena stores of its teams: their approval, submissions, versions and ratings over time."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from brisca.config.spec import BotSpec
from brisca.records.store import Store

SubmissionState = Literal["queued", "building", "checking", "accepted", "refused"]
_PENDING = "state NOT IN ('accepted', 'refused')"


class Team(NamedTuple):
    approved: bool = True
    active: int = 0
    """The version that plays, or 0."""
    chosen: float = 0.0
    """When the team asked for that version."""


class Submission(NamedTuple):
    id: int
    team: str
    received: float
    upload: str
    """Its file's name."""
    state: SubmissionState
    version: int
    findings: Sequence[Mapping[str, str]]
    log: str

    @property
    def over(self) -> bool:
        return self.state in ("accepted", "refused")


class Version(NamedTuple):
    team: str
    number: int
    digest: str
    spec: BotSpec
    """With the paths that it had when it was built."""
    received: float


class PastRating(NamedTuple):
    team: str
    tournament: int
    version: int
    elo: float
    low: float
    high: float


def _rows(store: Store, sql: str, *parameters: object) -> Iterator[Any]:
    [(schema,)] = store.query("PRAGMA user_version")
    return store.query(sql, parameters) if schema > 1 else iter(())


def teams(store: Store) -> dict[str, Team]:
    """Every registered bot's, by name."""
    rows = _rows(store, "SELECT name, approved, active, chosen FROM teams")
    stored = {name: Team(bool(approved), *rest) for name, approved, *rest in rows}
    return {bot.name: stored.get(bot.name, Team()) for bot in store.remote_bots()}


def set_team(store: Store, name: str, team: Team) -> None:
    with store.transaction() as db:
        db.execute("INSERT OR REPLACE INTO teams VALUES (?, ?, ?, ?)", (name, *team))


def add_submission(store: Store, team: str, received: float, upload: str) -> Submission:
    with store.transaction() as db:
        sql = "INSERT INTO submissions (team, received, upload, state) VALUES (?, ?, ?, 'queued')"
        return _submissions(store, "WHERE id = ?", db.execute(sql, (team, received, upload)).lastrowid)[0]


def update_submission(store: Store, submission: Submission) -> None:
    values = (submission.state, submission.version, json.dumps(submission.findings), submission.log)
    with store.transaction() as db:
        sql = "UPDATE submissions SET state = ?, version = ?, findings = ?, log = ? WHERE id = ?"
        db.execute(sql, (*values, submission.id))


def find_submission(store: Store, number: int) -> Submission | None:
    return next(iter(_submissions(store, "WHERE id = ?", number)), None)


def submissions_of(store: Store, team: str, most: int) -> list[Submission]:
    """The latest first."""
    return _submissions(store, "WHERE team = ? ORDER BY id DESC LIMIT ?", team, most)


def pending_submissions(store: Store) -> list[Submission]:
    """The oldest first."""
    return _submissions(store, f"WHERE {_PENDING} ORDER BY id")


def queued_before(store: Store, submission: Submission) -> int:
    sql = f"SELECT count(*) FROM submissions WHERE id < ? AND {_PENDING}"
    return int(next(_rows(store, sql, submission.id))[0]) if submission.state == "queued" else 0


def submission_times(store: Store, team: str, since: float) -> list[float]:
    """The oldest first."""
    sql = "SELECT received FROM submissions WHERE team = ? AND received > ? ORDER BY id"
    return [received for (received,) in _rows(store, sql, team, since)]


def _submissions(store: Store, clause: str, *parameters: object) -> list[Submission]:
    rows = _rows(store, f"SELECT {', '.join(Submission._fields)} FROM submissions {clause}", *parameters)
    return [Submission._make([*first, json.loads(findings), log]) for *first, findings, log in rows]


def add_version(store: Store, version: Version) -> None:
    row = (version.team, version.number, version.digest, version.spec.to_json(), version.received)
    with store.transaction() as db:
        db.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", row)


def versions(store: Store, team: str | None = None) -> list[Version]:
    """One team's or all teams', each from its first."""
    which, parameters = ("", ()) if team is None else ("WHERE team = ?", (team,))
    sql = f"SELECT {', '.join(Version._fields)} FROM versions {which} ORDER BY team, number"
    return [
        Version(name, number, digest, BotSpec.from_json(spec), received)
        for name, number, digest, spec, received in _rows(store, sql, *parameters)
    ]


def add_ratings(store: Store, ratings: Iterable[PastRating]) -> None:
    with store.transaction() as db:
        db.executemany("INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, ?)", ratings)


def ratings_of(store: Store, team: str) -> list[tuple[float, PastRating]]:
    """The oldest first, each with the time at which its tournament began."""
    columns = ", ".join(PastRating._fields)
    sql = f"SELECT created, {columns} FROM ratings JOIN tournaments ON id = tournament WHERE team = ?"
    return [(row[0], PastRating._make(row[1:])) for row in _rows(store, f"{sql} ORDER BY tournament", team)]
