"""The messages between an arena and its builder, the child process that builds and checks a submitted bot."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from brisca.arena.folder import ArenaFolder
from brisca.config.arena_settings import ArenaSettings
from brisca.config.spec import BotSpec

Fields = dict[str, Any]
"""A dictionary that maps the names of some fields of a `Submission` to their new values."""


@dataclass(frozen=True)
class BuildOrder:
    """The input of the child process that unpacks, builds and tests one submitted bot."""

    folder: ArenaFolder
    settings: ArenaSettings
    registries: tuple[str, ...]
    hidden: list[Path]
    team: str
    approved: bool
    digests: list[str]
    """The content hash of each version of its bot that the team has uploaded before, oldest first."""
    built: set[int]
    """The version numbers of the team's earlier uploads whose built files are still on the disk."""
    archive: Path
    version: int
    """The version number of the team's earlier upload that is being rebuilt, or 0 for a new upload."""
    sources: int
    """The number of bytes of the team's disk quota that its source archives already use."""
    scratch: Path
    kills: int
    """How many earlier attempts to build and test this bot ended with a signal killing the bot's process."""


class BuildReport(NamedTuple):
    """A message in which the builder says how far it has come with a submitted bot."""

    fields: Fields
    """The fields of the `Submission` that have changed since the previous report."""
    digest: str = ""
    """The content hash of the submitted bot, which also names its folder in the arena's `unpacked` directory.

    It is empty until the builder starts to make that folder.
    """
    spec: BotSpec | None = None
    """How the bot is run, once it has been built and has passed the checks."""
    needs_disk: int = 0
    """How many bytes must be free before another attempt, if the builder found the disk too full."""
    killed: bool = False
    """Whether the attempt ended because the bot's process was killed while it was being tested."""

    @property
    def is_last(self) -> bool:
        """Whether the submission is accepted, is refused, or must wait, so that the builder has finished."""
        return "waits_for" in self.fields or self.fields.get("state") in ("accepted", "refused")
