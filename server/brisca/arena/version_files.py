"""Manages the files of the bots that teams have uploaded.

Source archives are kept permanently, and built files are deleted when they are no longer used.
"""

import asyncio
import contextlib
import os
import shutil
import tarfile
import tempfile
from collections.abc import Container, Iterator
from functools import partial
from pathlib import Path
from typing import IO

import filelock

from brisca.arena.folder import ArenaFolder
from brisca.arena.registry import Registration, Registry
from brisca.arena.tournaments import Tournaments
from brisca.launching.foreign_files import LEFTOVERS
from brisca.records.teams import Version
from brisca.referee.requests import Refusal

_VERSIONS_WITH_LOGS = 10
_MADE_BY_BUILDS = LEFTOVERS | {"node_modules", "target"}


class VersionFiles:
    """Stores the source of each bot that a team uploads, and deletes built files that no tournament needs."""

    def __init__(self, folder: ArenaFolder, registry: Registry, tournaments: Tournaments) -> None:
        self._folder = folder
        self._registry = registry
        self._tournaments = tournaments

    def size_of_sources(self, bot: Registration) -> int:
        return sum(size_of(self._folder.source(bot.name, version.number)) for version in bot.versions)

    def keep_source(self, version: Version, upload: Path) -> None:
        """Keep the uploaded archive permanently as the source of a new version of a team's bot.

        The file `upload` is not deleted, because it is needed until the database says that it was accepted.
        """
        source = self._folder.source(version.team, version.number)
        # An arena that was killed before it stored a verdict may have left a source of this name.
        source.unlink(missing_ok=True)
        # A link needs no room on the disk, which may be full.
        os.link(upload, source)
        sync_folder(source.parent)

    def remove_old_logs(self, bot: Registration) -> None:
        for version, _, log in self._folder.version_logs(bot.name):
            if version <= len(bot.versions) - _VERSIONS_WITH_LOGS:
                remove(log)

    async def remove_unused(self, spared: Container[str]) -> None:
        """Free disk space by deleting the built files of old uploads of the teams' bots.

        An upload's files are kept if it is the one that its team has selected, is in a running tournament, or
        cannot be rebuilt. All the files of the teams in `spared` are kept.
        """
        if any(self._unused(spared)):
            # Versions are activated and entered in tournaments under the same lock.
            await self._registry.change(partial(self._set_aside, spared))
            await asyncio.to_thread(remove, self._folder.removed)

    async def _set_aside(self, spared: Container[str]) -> None:
        # During a backup, or on a disk too full for a new folder, the files stay until a later call.
        with contextlib.suppress(OSError), filelock.FileLock(self._folder.removing_lock, timeout=0):
            self._folder.removed.mkdir(exist_ok=True)
            for bot, version in list(self._unused(spared)):
                with contextlib.suppress(FileNotFoundError):
                    (self._folder.unpacked / version.digest).rename(self._folder.removed / version.digest)
                bot.built.remove(version.number)

    def _unused(self, spared: Container[str]) -> Iterator[tuple[Registration, Version]]:
        playing = {
            (spec.name, spec.hosted_version)
            for running in self._tournaments.running.values()
            for spec in running.runner.bots
        }
        for bot in self._registry.registrations.values():
            for number in () if bot.name in spared else bot.built - {bot.team.active}:
                if (bot.name, number) not in playing and self._folder.source(bot.name, number).exists():
                    yield bot, bot.versions[number - 1]


def open_source(folder: ArenaFolder, version: Version) -> IO[bytes]:
    """Open the source archive of one uploaded version of a team's bot.

    Brisca 0.2.0 kept only the built files of an upload, so for such an upload an archive is made from those
    files.
    """
    with contextlib.suppress(FileNotFoundError):
        return folder.source(version.team, version.number).open("rb")
    if not (built := folder.unpacked / version.digest).is_dir():
        raise Refusal("NOT_FOUND", f"version {version.number} is missing from the arena's folder")

    def is_source(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        # The team's own build could have made a link to any file of this machine.
        is_plain = member.isfile() or member.isdir()
        return member if is_plain and os.path.basename(member.name) not in _MADE_BY_BUILDS else None

    file = tempfile.TemporaryFile()  # noqa: SIM115 (The caller closes it.)
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as archive:
        archive.add(built, "bot", filter=is_source)
    file.seek(0)
    return file


def size_of(file: Path) -> int:
    """Return the size of a file in bytes, or 0 if there is no such file."""
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def sync_folder(path: Path) -> None:
    """Flush a folder's list of files to the disk, so that new names survive a loss of power."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
