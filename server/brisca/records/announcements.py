"""Stores an arena's submission deadline and the organiser's message to teams, which can change as it runs."""

import json
import time
from typing import Any, NamedTuple

from brisca.config.arena_settings import SubmissionSettings
from brisca.records.store import Store


class Announcements(NamedTuple):
    """An arena's current submission deadline, and the organiser's current message to the teams."""

    deadline: float | None
    notice: str

    @property
    def closed(self) -> bool:
        """Whether the deadline has passed."""
        return self.deadline is not None and time.time() > self.deadline


def announcements(store: Store, settings: SubmissionSettings) -> Announcements:
    """Return the arena's current submission deadline and the organiser's current message to the teams.

    A deadline that the organiser has moved holds until the deadline in arena.toml is edited.
    """
    rows = store.query("SELECT name, value FROM announcements") if store.schema > 2 else ()
    stored: dict[str, Any] = {name: json.loads(value) for name, value in rows}
    moved, deadline = stored.get("deadline"), _in_the_file(settings)
    if moved and moved["replaces"] == deadline:
        deadline = moved["time"]
    return Announcements(deadline if settings.enabled else None, stored.get("notice", ""))


def set_deadline(store: Store, settings: SubmissionSettings, deadline: float | None) -> None:
    _set(store, "deadline", {"time": deadline, "replaces": _in_the_file(settings)})


def set_notice(store: Store, text: str) -> None:
    _set(store, "notice", text)


def _in_the_file(settings: SubmissionSettings) -> float | None:
    return settings.deadline.timestamp() if settings.deadline else None


def _set(store: Store, name: str, value: object) -> None:
    with store.transaction() as db:
        db.execute("INSERT OR REPLACE INTO announcements VALUES (?, ?)", (name, json.dumps(value)))
