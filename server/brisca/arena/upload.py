"""Packing what an author submits: a folder, a Python file or an archive."""

import contextlib
import io
import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from pathspec import GitIgnoreSpec

from brisca.bots import archive_members
from brisca.bots.archive import LEFTOVERS
from brisca.bots.program import MOST_DEPTH, program_files
from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.files import read_text
from brisca.config.naming import is_archive
from brisca.config.spec import BotSpec
from brisca.errors import UsageError
from brisca.text import mebibytes

_NOT_THE_BOTS = ("pyvenv.cfg", "brisca.db")
"""A folder with one of these is an environment, or a tournament with its tokens."""

Ignored = Sequence[tuple[Path, GitIgnoreSpec]]
"""Each .gitignore that applies, with its folder, the highest first."""


@contextlib.contextmanager
def packed(path: Path) -> Iterator[IO[bytes]]:
    """An archive to upload."""
    path = path.parent if path.name == "bot.toml" else path
    if is_archive(str(path)):
        with path.open("rb") as archive:
            yield archive
        return
    home = path.resolve()
    if path.is_dir():
        if not os.path.lexists(path / "bot.toml"):
            raise UsageError(str(from_folder(BotSpec("", dir=str(path)), BotKeys()).problem))
        files, recipe = list(_walk(home, _ignored_above(home))), ""
        if home / "bot.toml" not in files:
            raise UsageError(f"a .gitignore leaves out {path / 'bot.toml'}, which the arena needs.")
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
        yield file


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


def _ignored_above(folder: Path) -> Ignored:
    """Those of the repository that holds it. A folder that the repository ignores is not the repository's."""
    top = next((parent for parent in (folder, *folder.parents) if (parent / ".git").exists()), folder)
    ignored = [
        rule for parent in reversed(folder.parents) if parent.is_relative_to(top) for rule in _rules(parent)
    ]
    return [] if _is_ignored(folder, ignored) else ignored


def _rules(folder: Path) -> Ignored:
    if not (file := folder / ".gitignore").is_file():
        return []
    try:
        return [(folder, GitIgnoreSpec.from_lines(read_text(file).splitlines()))]
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None


def _is_ignored(path: Path, ignored: Ignored) -> bool:
    ending = "/" * (path.is_dir() and not path.is_symlink())
    answers = (
        rules.check_file(path.relative_to(home).as_posix() + ending).include for home, rules in ignored
    )
    return [False, *(answer for answer in answers if answer is not None)][-1]


def _walk(folder: Path, above: Ignored, depth: int = 0) -> Iterator[Path]:
    if depth > MOST_DEPTH:
        raise UsageError(f"{folder} is more than {MOST_DEPTH} folders deep, which is the limit.")
    ignored = [*above, *_rules(folder)]
    for path in sorted(folder.iterdir()):
        if path.name in LEFTOVERS or _is_ignored(path, ignored):
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir() and not any(os.path.lexists(path / marker) for marker in _NOT_THE_BOTS):
            yield from _walk(path, ignored, depth + 1)
