"""Reads arena.toml, which sets up an arena: a long-running contest with automatic tournaments.

The file also sets the limits on submissions and on unrated play.
"""

import math
import os
import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, field_validator, model_validator

from brisca.config.files import read_text, read_toml
from brisca.config.naming import as_name
from brisca.config.settings import Settings
from brisca.config.values import (
    HOST,
    Hosts,
    Moment,
    Section,
    Size,
    Switch,
    amount,
    as_text,
    byte_size,
    seconds,
    validated,
    whole,
)
from brisca.errors import UsageError

_YEAR = 365 * 86_400
MOST_TEXT = 200
LONGEST_NOTICE = 2000
MOST_DRAFT_BYTES = 128 * 2**10
"""The size limit, in bytes, of a bot's source code that a team types into the editor on its web page."""
_ROOM_FOR_SOURCES = 2 * 2**30
_UNAPPROVED_QUOTA = 640 * 2**20
"""The disk quota, in bytes, of a team that the organiser has not approved.

It leaves room for every starter project. The largest is Rust's, which takes about 510 MiB once it is built.
"""


def _as_line(value: object) -> str:
    line = as_text(value).strip()
    if not 1 <= len(line) <= MOST_TEXT or "\n" in line:
        raise ValueError(f"it must be one line of 1 to {MOST_TEXT} characters.")
    return line


def _as_address(value: object) -> str:
    if not re.fullmatch(rf"{HOST}:\d{{1,5}}", address := _as_line(value).lower()):
        raise ValueError('it must be HOST:PORT, such as "arena.example.org:7777".')
    return address


Line = Annotated[str, BeforeValidator(_as_line)]


class PracticeSettings(Section):
    """The [practice] table of arena.toml, which limits the unrated matches that a bot may request."""

    matches: Annotated[int, whole(1, 10_000)] = 20
    """The number of unrated matches that are played when a bot asks for practice once."""
    per_hour: Annotated[int, whole(0, 1_000_000)] = 200
    """The most practice matches that one bot may start in any hour. 0 turns practice off."""


class ChallengeSettings(Section):
    """The [challenges] table of arena.toml, which limits the unrated matches that a team may ask for."""

    matches: Annotated[int, whole(1, 10_000)] = 10
    """The number of matches in one challenge, which is a team's request for unrated play against another bot.
    """
    per_hour: Annotated[int, whole(0, 10_000)] = 30
    """The most challenges (requests for unrated matches) that one team may make in any hour.

    0 turns challenges off.
    """


class SubmissionSettings(Section):
    """The [submissions] table of arena.toml, which governs the bots that teams upload to the arena."""

    enabled: Switch = False
    deadline: Moment | None = None
    """The time at which submissions close, as written in arena.toml.

    The organiser can move the deadline while the arena runs, so `records/announcements.py` has the deadline
    that is in force.
    """
    remote: Switch = False
    """Whether a team that has uploaded no bot may play rated matches by connecting from its own machine."""
    memory: Size = 2**30
    cpus: Annotated[float, amount(1024)] = 1
    processes: Annotated[int, whole(32, 4096)] = 256
    """The most processes and threads, counted together, that a submitted bot may have while it plays."""
    build_time: Annotated[float, seconds(1, 7200)] = 600
    build_memory: Size = 4 * 2**30
    disk: Size = 2 * 2**30
    """The size limit in bytes of one uploaded bot's folder, including all that its build downloads and makes.
    """
    quota: Size | None = None
    """The disk space in bytes that one team may use in all. None means `disk` plus 2 GiB."""
    size: Annotated[int, byte_size("1KiB", "256MiB", '"64MiB"')] = 64 * 2**20
    """The size limit of one upload, in bytes."""
    per_day: Annotated[int, whole(1, 10_000)] = 20
    versions: Annotated[int, whole(1, 10_000)] = 100
    """The most versions of its bot that one team may have."""
    registries: Hosts | None = None
    """The hosts that a build may reach. None means the hosts that this machine's package managers use."""

    def quota_of(self, *, approved: bool) -> int:
        """Return the disk space in bytes that one team may use.

        The space must hold the source of every version that the team has uploaded, and one built version. A
        team that the organiser has not `approved` gets at most 640 MiB.
        """
        quota = int(self.quota or self.disk + _ROOM_FOR_SOURCES)
        return quota if approved else min(quota, _UNAPPROVED_QUOTA)


class ArenaSettings(Settings):
    """The contents of arena.toml.

    The fields inherited from `Settings` apply to the tournaments that the arena starts on a schedule.
    """

    name: Annotated[str, BeforeValidator(as_name)] = "league"
    title: Line = "Brisca arena"
    about: Line | None = None
    """The path of a Markdown file that describes the contest, relative to the arena's folder."""
    invite: Line | None = None
    teams: Annotated[int, whole(1, 1000)] = 200
    """The most teams that may register with the invite code.

    Every team that has an access token counts toward this limit.
    """
    address: Annotated[str, BeforeValidator(_as_address)] | None = None
    """The HOST:PORT that the pages tell teams to connect to. None means the arena's listening address."""
    every: Annotated[float, seconds(1, _YEAR)] | None = None
    practice: PracticeSettings = PracticeSettings()
    submissions: SubmissionSettings = SubmissionSettings()
    challenges: ChallengeSettings = ChallengeSettings()

    @field_validator("seed")
    @classmethod
    def _no_seed(cls, _: object) -> None:
        raise ValueError("each tournament of an arena draws a new secret. Leave it out.")

    @field_validator("schedule", "stage", "third_place", "swiss_rounds", "seeding")
    @classmethod
    def _suits_a_league(cls, value: object) -> object:
        if value not in ("round-robin", False, "draw"):
            raise ValueError("an automatic tournament is a round robin. Leave it out.")
        return value

    @field_validator("registries")
    @classmethod
    def _no_registries(cls, _: object) -> None:
        raise ValueError("an arena's builds have their own settings. It belongs under [submissions].")

    @field_validator("sandbox")
    @classmethod
    def _no_sandbox(cls, value: bool) -> bool:
        if value:
            raise ValueError("submitted bots are always in the sandbox, and remote ones never. Leave it out.")
        return value

    @model_validator(mode="after")
    def _deals_suit_the_bots(self) -> Self:
        if self.deals == "duplicate" and self.rates_remote_bots:
            raise ValueError('deals is "duplicate", but a remote bot could remember the cards. Leave it out.')
        return self

    @property
    def rates_remote_bots(self) -> bool:
        return self.submissions.remote or not self.submissions.enabled

    def next_start(self, now: float) -> float:
        """Return the Unix time of the next automatic tournament after `now`, or infinity if there is none.

        Intervals are counted from midnight UTC on 1 January 1970, so "1h" falls on the hour no matter when
        the arena was started.

        >>> ArenaSettings(every="1h").next_start(7300), ArenaSettings(every="1h").next_start(7200)
        (10800.0, 10800.0)
        """
        return (now // self.every + 1) * self.every if self.every else math.inf

    def of_a_tournament(self) -> Settings:
        return Settings.model_validate(self.model_dump(include={*Settings.model_fields}))

    def about_text(self, folder: Path) -> str:
        return read_text(folder / self.about) if self.about else ""


def read_settings(path: Path) -> ArenaSettings:
    if os.path.lexists(path):
        return validated(ArenaSettings, read_toml(path), str(path))
    # Notepad adds .txt to a file's name, and Windows hides that extension from the user.
    if os.path.exists(misnamed := path.with_name(path.name + ".txt")):
        raise UsageError(f"{misnamed} is not read under that name. Rename it to {path.name}.")
    return ArenaSettings()
