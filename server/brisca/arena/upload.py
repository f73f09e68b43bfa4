"""Packing what an author submits: a folder, a Python file or an archive."""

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
from brisca.bots import archive_members
from brisca.bots.archive import LEFTOVERS
from brisca.bots.program import program_files
from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.naming import is_archive
from brisca.config.spec import BotSpec
from brisca.errors import BriscaError, UsageError
from brisca.text import mebibytes

_NOT_THE_BOTS = ("pyvenv.cfg", "brisca.db")
"""A folder with one of these is an environment, or a tournament with its tokens."""


class Packed(NamedTuple):
    """An archive that is ready to be uploaded."""

    archive: IO[bytes]
    sizes: dict[str, int]
    """The size in bytes of each file that was packed, by its path in the archive."""


@contextlib.contextmanager
def packed(path: Path) -> Iterator[Packed]:
    """Pack a folder or a Python file. An archive is taken as it is."""
    path = path.parent if path.name == "bot.toml" else path
    if is_archive(str(path)):
        with path.open("rb") as archive:
            try:
                with archive_members.members_of(archive) as members:
                    sizes = {member.name: member.size for member in members if member.kind != "folder"}
            except archive_members.BadArchive as error:
                raise BriscaError(f"{path} {error}.") from None
            yield Packed(archive, sizes)
        return
    home = path.resolve()
    if path.is_dir():
        if not os.path.lexists(path / "bot.toml"):
            raise UsageError(str(from_folder(BotSpec("", dir=str(path)), BotKeys()).problem))
        files, recipe = _bots_files(home), ""
        if home / "bot.toml" not in files:
            raise UsageError(f"git's ignore rules leave out {path / 'bot.toml'}, which the arena needs.")
    elif path.is_file() and path.suffix.lower() == ".py":
        found = program_files(BotSpec("", "python", (str(home),), dir=str(home.parent)))
        files = sorted(file for file in found if file.is_relative_to(home.parent))
        recipe, home = _recipe(home), home.parent
    elif path.exists():
        raise UsageError(f"{path} is not a folder with a bot.toml, a .py file, a .zip or a .tar.gz.")
    else:
        raise UsageError(f"There is no file or folder {path}.")
    with tempfile.TemporaryFile() as file:
        _write(file, home, files, recipe)
        yield Packed(file, _sizes(home, files))


@contextlib.contextmanager
def packed_script(script: IO[bytes]) -> Iterator[IO[bytes]]:
    """An archive of one Python file, which is not read as code."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as file:
        with (path := Path(scratch, "bot.py")).open("wb") as copy:
            shutil.copyfileobj(script, copy)
        _write(file, path.parent, [path], _recipe(path))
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
    """The files that git would commit, without those that cannot be part of a bot."""

    @cache
    def is_left_out(path: Path) -> bool:
        if path == home:
            return False
        is_foreign = any(os.path.lexists(path / marker) for marker in _NOT_THE_BOTS)
        return path.name in LEFTOVERS or is_foreign or is_left_out(path.parent)

    return [path for path in files_for_git(home) if not is_left_out(path)]


def _sizes(home: Path, files: Sequence[Path]) -> dict[str, int]:
    return {path.relative_to(home).as_posix(): path.stat().st_size if path.is_file() else 0 for path in files}
