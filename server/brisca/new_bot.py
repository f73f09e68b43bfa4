"""Writes a starter project for a new bot, or an example settings file for grading a class."""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from brisca.errors import BriscaError, UsageError
from brisca.shipped import shipped_root
from brisca.text import listed


class Template(NamedTuple):
    """The starting project of one language."""

    title: str
    """The language's name, as people write it."""
    source: str
    """The template's folder in the repository. hatch.toml puts it in a wheel under the same path."""
    strategy: str
    """The path, within the starter project, of the file that chooses the bot's moves, which the author edits.
    """
    test: str
    """The file that holds the template's unit test."""


TEMPLATES = {
    "python": Template("Python", "clients/python/template", "bot.py", "test_bot.py"),
    "typescript": Template("TypeScript", "clients/typescript", "src/bot.ts", "src/bot.test.ts"),
    "go": Template("Go", "clients/go", "main.go", "main_test.go"),
    "java": Template("Java", "clients/java", "src/main/java/bot/Bot.java", "src/test/java/bot/BotTest.java"),
    "rust": Template("Rust", "clients/rust", "src/main.rs", "src/tests.rs"),
    "cpp": Template("C++", "clients/cpp", "bot.cc", "bot_test.cc"),
    "stdio": Template("JSON lines", "clients/stdio", "bot.py", "test_bot.py"),
}
_PROTOS = [f"proto/brisca/v1/{name}.proto" for name in ("game", "match", "referee")]


def write_project(language: str, folder: Path) -> Path:
    """Write a starter project for `language` into `folder`, and return the file that holds its strategy.

    If any file cannot be written, none is left behind. A README or a test file that is already in the folder
    is kept in place of the template's.
    """
    template = TEMPLATES.get(language.lower())
    if template is None:
        raise UsageError(
            f"There is no template for {language}. Choose from {', '.join(TEMPLATES)}; "
            "stdio serves any language that can read and write lines."
        )
    files = {folder / name: source.read_bytes() for name, source in template_files(template).items()}
    try:
        if any(folder.glob("[Rr][Ee][Aa][Dd][Mm][Ee]*")):
            del files[folder / "README.md"]
        if os.path.lexists(folder / template.test):
            del files[folder / template.test]
        _refuse_to_overwrite(files)
        _write(files)
    except OSError as error:
        raise BriscaError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Name a folder that you can write to."
        ) from None
    return folder / template.strategy


def write_course(place: Path) -> Path:
    """Write the example settings file for grading a class, and return its path.

    `place` is either the path of a .toml file, or a folder in which course.toml is written.
    """
    file = place if place.suffix.lower() == ".toml" else place / "course.toml"
    files = {file: (Path(__file__).parent / "grading/example.toml").read_bytes()}
    _refuse_to_overwrite(files)
    _write(files)
    return file


def template_files(template: Template) -> dict[Path, Path]:
    """Map the relative path of each file of a new project to the file that it is copied from."""
    root = shipped_root()
    source = root / template.source
    # Ignored files are skipped, because a checkout may hold build output, and pip compiles every .py file
    # that it installs.
    litter = {source / line.strip("/") for line in (source / ".gitignore").read_text().split()}
    files = {path.relative_to(source): path for path in _files(source, litter)}
    return files | {Path(name): root / name for name in _PROTOS}


def _files(folder: Path, litter: set[Path]) -> Iterator[Path]:
    for path in sorted(set(folder.iterdir()) - litter):
        if path.is_file():
            yield path
        elif not path.name.startswith("."):
            yield from _files(path, litter)


def _refuse_to_overwrite(files: dict[Path, bytes]) -> None:
    folders = {parent for path in files for parent in path.parents}
    taken = [path for path in folders if os.path.lexists(path) and not os.path.isdir(path)]
    taken += [path for path in files if os.path.lexists(path)]
    if taken:
        names = listed(sorted(map(str, taken)), 3)
        raise UsageError(f"This would overwrite {names}, so nothing was written. Name a new folder.")


def _write(files: dict[Path, bytes]) -> None:
    with ExitStack() as undo:
        for path, content in files.items():
            for parent in reversed(path.parents):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(parent.rmdir)
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(content)
        undo.pop_all()
