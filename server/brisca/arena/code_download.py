"""Fetches teams' code from an arena for its organiser, and unpacks it into folders that are named by team."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from brisca.arena.client import ArenaClient
from brisca.config.naming import name_key
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.filenames import safe_file_name
from brisca.launching.archive import unpack
from brisca.launching.archive_members import BadArchive


class WantedCode(NamedTuple):
    """Identifies one uploaded version of a team's bot whose source code is to be downloaded."""

    team: str
    version: int

    @property
    def folder_name(self) -> str:
        return safe_file_name(self.team)


def wanted_code(arena: ArenaClient, team: str = "", version: int = 0) -> list[WantedCode]:
    """Return which uploads to download: the given `version` of the team's bot, or else the one that now
    plays.

    If no team is named, the result has the upload that now plays for each team.
    """
    bots = arena.bots()
    if team:
        bots = [bot for bot in bots if name_key(bot.name) == name_key(team.strip())]
        if not bots:
            raise UsageError(f"no registered team is named {shown(team)}.")
    if not (
        wanted := [WantedCode(bot.name, version or bot.active_version) for bot in bots if bot.active_version]
    ):
        raise UsageError(f"{bots[0].name} has no version yet." if team else "no team has a version yet.")
    return wanted


def download_code(
    arena: ArenaClient, wanted: list[WantedCode], out: Path
) -> Iterator[tuple[WantedCode, str]]:
    """Download the source of each bot in `wanted`, and unpack it into its own folder within `out`.

    Each item is yielded with an error message, or with "" on success. One failure does not stop the others.
    """
    if taken := [code.folder_name for code in wanted if os.path.lexists(out / code.folder_name)]:
        raise UsageError(f"{out / taken[0]} is already there, so nothing was written. Name a new folder.")
    out.mkdir(parents=True, exist_ok=True)
    for code in wanted:
        problem = ""
        with tempfile.TemporaryDirectory(prefix=".download-", dir=out) as scratch:
            archive = Path(scratch, "source.upload")
            try:
                with archive.open("wb") as file:
                    arena.save_source(code.team, code.version, file)
                unpack(archive, Path(scratch, "unpacked")).rename(out / code.folder_name)
            except UsageError as error:
                problem = str(error)
            except BadArchive as error:
                problem = f"its archive {error}"
        yield code, problem
