"""Packs what an author submits, which is a folder, a source file or an archive, for upload."""

import contextlib
import io
import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from brisca.arena.git_files import files_for_git
from brisca.config.file_kinds import is_archive, needs_a_project
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError, UsageError
from brisca.launching import archive_members
from brisca.launching.archive import files_of_one
from brisca.launching.finding.finder import find_bot
from brisca.launching.foreign_files import LEFTOVERS, LOCAL_MARKERS
from brisca.launching.program import program_files
from brisca.text import mebibytes


class Packed(NamedTuple):
    """An archive that is ready to be uploaded."""

    archive: IO[bytes]
    sizes: dict[str, int]
    """The size in bytes of each file that was packed, by its path in the archive."""


@contextlib.contextmanager
def packed(path: Path) -> Iterator[Packed]:
    """Yield an archive of the folder or file at `path`. A file that is already an archive is not repacked.

    An error is raised if no bot is found in the archive.
    """
    path = path.parent if path.name == "bot.toml" else path
    with _archive_of(path) as archive:
        try:
            with archive_members.members_of(archive) as members, find_bot(files_of_one(members)):
                sizes = {member.name: member.size for member in members if member.kind != "folder"}
        except archive_members.BadArchive as error:
            kind = BriscaError if is_archive(str(path)) else UsageError
            raise kind(f"{path} {error}.") from None
        yield Packed(archive, sizes)


@contextlib.contextmanager
def _archive_of(path: Path) -> Iterator[IO[bytes]]:
    if is_archive(str(path)):
        with path.open("rb") as archive:
            yield archive
        return
    home, recipe = path.resolve(), ""
    if path.is_dir():
        files = _bots_files(home)
        if os.path.lexists(path / "bot.toml") and home / "bot.toml" not in files:
            raise UsageError(f"git's ignore rules leave out {path / 'bot.toml'}, which the arena needs.")
    elif path.is_file() and path.suffix.lower() == ".py":
        found = program_files(BotSpec("", "python", (str(home),), dir=str(home.parent)))
        files = sorted(file for file in found if file.is_relative_to(home.parent))
        recipe, home = _recipe(home), home.parent
    elif needs_a_project(str(path)):
        files, home = [home], home.parent
    elif path.exists():
        raise UsageError(f"{path} is not a folder, a bot's source file, a notebook, a .zip or a .tar.gz.")
    else:
        raise UsageError(f"There is no file or folder {path}.")
    with tempfile.TemporaryFile() as file:
        _write(file, home, files, recipe)
        yield file


@contextlib.contextmanager
def packed_script(script: IO[bytes], suffix: str) -> Iterator[IO[bytes]]:
    """Yield an archive that holds one source file or notebook. The file's imports are not followed."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as file:
        with (path := Path(scratch, f"bot{suffix}")).open("wb") as copy:
            shutil.copyfileobj(script, copy)
        _write(file, path.parent, [path], _recipe(path) if suffix == ".py" else "")
        yield file


def _recipe(script: Path) -> str:
    return f"run = [{json.dumps(f'./{script.name}', ensure_ascii=False)}]\n"


def _write(file: IO[bytes], home: Path, files: Sequence[Path], recipe: str) -> None:
    if len(files) > archive_members.MOST_MEMBERS:
        raise UsageError(f"{home} has more than {archive_members.MOST_MEMBERS:,} files, which is the limit.")
    if sum(os.path.getsize(path) for path in files if path.is_file()) > archive_members.MOST_UNPACKED:
        limit = mebibytes(archive_members.MOST_UNPACKED)
        raise UsageError(f"{home} comes to more than {limit}. Put what the bot does not need in .gitignore.")
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=6) as archive:
        for path in files:
            # A link to a file elsewhere, such as a shared module, is sent as that file.
            archive.dereference = path.is_file() and not path.resolve().is_relative_to(home)
            archive.add(path, path.relative_to(home).as_posix(), recursive=False)
        if recipe:
            member = tarfile.TarInfo("bot.toml")
            member.size = len(data := recipe.encode(errors="replace"))
            archive.addfile(member, io.BytesIO(data))


def _bots_files(home: Path) -> list[Path]:
    """Return the files in `home` that git would commit, without those that cannot be part of a bot."""

    @cache
    def is_left_out(path: Path) -> bool:
        if path == home:
            return False
        is_foreign = any(os.path.lexists(path / marker) for marker in LOCAL_MARKERS)
        return path.name in LEFTOVERS or is_foreign or is_left_out(path.parent)

    return [path for path in files_for_git(home) if not is_left_out(path)]
