"""Reads and writes an arena's teams, with their approval, their submissions and their versions."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from brisca.config.spec import BotSpec
from brisca.records.store import Store

SubmissionState = Literal["queued", "building", "checking", "accepted", "refused"]
Obstacle = Literal["", "approval", "organiser", "disk", "retry"]
_COLUMNS_OF_SCHEMA_2 = 8
_PENDING = "state NOT IN ('accepted', 'refused')"


class Team(NamedTuple):
    """A team's stored state: whether it is approved or disqualified, and which version of its bot plays."""

    approved: bool = True
    active: int = 0
    """The number of the version of the team's bot that plays its matches, or 0 if there is none."""
    chosen: float = 0.0
    """The Unix time at which the team uploaded or selected the version of its bot that now plays for it."""
    struck: str | None = None
    """The reason, possibly empty, why the team was disqualified from the league, or None if it was not."""


class Submission(NamedTuple):
    """A team's upload of a new version of its bot, or its request to rebuild and use an old version."""

    id: int
    team: str
    received: float
    upload: str
    """The name of the uploaded file, or "" if this is a request to rebuild the existing version `version`."""
    state: SubmissionState
    version: int
    findings: Sequence[Mapping[str, str]]
    log: str
    waits_for: Obstacle = ""
    """What blocks this queued submission from being built, or "" if it only has to wait for its turn.

    It may be waiting for the team's "approval", another action of the "organiser", "disk" space, or a "retry"
    after a failed attempt.
    """
    reason: str = ""
    """A sentence for the team that explains what the submission is waiting for."""
    ahead: int = 0
    """How many submissions are being built, or will be, before this one has its turn."""

    @property
    def needs_organiser(self) -> bool:
        return self.waits_for in ("approval", "organiser")

    @property
    def over(self) -> bool:
        return self.state in ("accepted", "refused")


class Version(NamedTuple):
    """One version of a team's bot: an upload that passed the arena's checks, and so can play matches."""

    team: str
    number: int
    digest: str
    spec: BotSpec
    """How to run this version of the team's bot, with the file paths that it had when it was built."""
    received: float


def _rows(store: Store, sql: str, *parameters: object) -> Iterator[Any]:
    return store.query(sql, parameters) if store.schema > 1 else iter(())


def teams(store: Store) -> dict[str, Team]:
    """Return the stored state of every registered team, by name."""
    struck = "struck" if store.schema > 2 else "NULL"
    rows = _rows(store, f"SELECT name, approved, active, chosen, {struck} FROM teams")
    stored = {name: Team(bool(approved), *rest) for name, approved, *rest in rows}
    return {bot.name: stored.get(bot.name, Team()) for bot in store.remote_bots()}


def set_team(store: Store, name: str, team: Team) -> None:
    with store.transaction() as db:
        db.execute("INSERT OR REPLACE INTO teams VALUES (?, ?, ?, ?, ?)", (name, *team))


def add_submission(store: Store, team: str, received: float, upload: str, version: int = 0) -> Submission:
    with store.transaction() as db:
        sql = "INSERT INTO submissions (team, received, upload, version, state) VALUES (?, ?, ?, ?, 'queued')"
        number = db.execute(sql, (team, received, upload, version)).lastrowid
        return _submissions(store, "WHERE id = ?", number)[0]


def update_submissions(store: Store, submissions: Iterable[Submission]) -> None:
    columns = ", ".join(f"{name} = :{name}" for name in Submission._fields[1:])
    rows = ({**each._asdict(), "findings": json.dumps(each.findings)} for each in submissions)
    with store.transaction() as db:
        db.executemany(f"UPDATE submissions SET {columns} WHERE id = :id", rows)


def find_submission(store: Store, number: int) -> Submission | None:
    return next(iter(_submissions(store, "WHERE id = ?", number)), None)


def submissions_of(store: Store, team: str, most: int) -> list[Submission]:
    """Return the team's latest submissions, at most `most` of them, newest first."""
    return _submissions(store, "WHERE team = ? ORDER BY id DESC LIMIT ?", team, most)


def refused_submissions(store: Store, most: int) -> list[Submission]:
    """Return the latest refused submissions of all teams, at most `most` of them, newest first."""
    return _submissions(store, "WHERE state = 'refused' ORDER BY id DESC LIMIT ?", most)


def pending_submissions(store: Store) -> list[Submission]:
    """Return the submissions that have been neither accepted nor refused, oldest first."""
    return _submissions(store, f"WHERE {_PENDING} ORDER BY id")


def submission_times(store: Store, team: str, since: float, *, uploads: bool) -> list[float]:
    """Return the times of the team's submissions after `since`, oldest first.

    `uploads` chooses between the team's uploads and its requests to build an old version again.
    """
    sql = (
        "SELECT received FROM submissions WHERE team = ? AND received > ? AND (upload != '') = ? ORDER BY id"
    )
    return [received for (received,) in _rows(store, sql, team, since, uploads)]


def _submissions(store: Store, clause: str, *parameters: object) -> list[Submission]:
    columns = Submission._fields if store.schema > 2 else Submission._fields[:_COLUMNS_OF_SCHEMA_2]
    rows = _rows(store, f"SELECT {', '.join(columns)} FROM submissions {clause}", *parameters)
    named = (dict(zip(columns, row, strict=True)) for row in rows)
    return [Submission(**row | {"findings": json.loads(row["findings"])}) for row in named]


def add_version(store: Store, version: Version) -> None:
    row = (version.team, version.number, version.digest, version.spec.to_json(), version.received)
    with store.transaction() as db:
        db.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?)", row)


def versions(store: Store, team: str | None = None) -> list[Version]:
    """Return the versions of one team, or of all teams if `team` is None, ordered by team and number."""
    which, parameters = ("", ()) if team is None else ("WHERE team = ?", (team,))
    sql = f"SELECT {', '.join(Version._fields)} FROM versions {which} ORDER BY team, number"
    return [
        Version(name, number, digest, BotSpec.from_json(spec), received)
        for name, number, digest, spec, received in _rows(store, sql, *parameters)
    ]
