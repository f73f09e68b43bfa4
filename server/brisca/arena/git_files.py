"""Lists the files of a bot's folder that git would commit, which are the ones that `brisca submit` sends."""

import codecs
import contextlib
import io
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from dulwich.ignore import Pattern, read_ignore_patterns
from dulwich.wildmatch import MalformedPattern

from brisca.errors import UsageError
from brisca.launching.program import MOST_DEPTH


class _Rule(NamedTuple):
    """One line of a .gitignore, with the folder that holds that file."""

    home: Path
    pattern: Pattern
    only_folders: bool


def files_for_git(folder: Path) -> Iterator[Path]:
    """Return the files and links under `folder` that git tracks or would add.

    Outside a repository, or if the repository ignores the folder, the folder's own .gitignore files decide.
    """
    if any(os.path.lexists(parent / ".git") for parent in (folder, *folder.parents)):
        tracked = _git(folder, "ls-files", "-z", "--cached")
        if tracked or not _git(folder, "check-ignore", "--", "."):
            return _in_repository(folder, tracked)
    return _walk(folder, [])


def _in_repository(folder: Path, tracked: bytes) -> Iterator[Path]:
    names = tracked + _git(folder, "ls-files", "-z", "--others", "--exclude-standard")
    for path in sorted({folder / os.fsdecode(name) for name in names.split(b"\0") if name}):
        if path.is_symlink() or path.is_file():
            yield path
        elif os.path.lexists(path / ".git") and path != folder:  # A submodule has a list of its own.
            yield from files_for_git(path)


def _git(folder: Path, *words: str) -> bytes:
    """Run a git command in `folder`, and return its output."""
    try:
        done = subprocess.run(["git", *words], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        problem = "git is not installed"
    else:
        if done.returncode in (0, 1):  # `check-ignore` exits with 1 if nothing is ignored.
            return done.stdout
        problem = f"git said: {done.stderr.decode(errors='replace').strip()}"
    raise UsageError(
        f"{folder} is in a git repository, so git must say which files to send, but {problem}\n"
        "You can also submit a .zip of the bot's files."
    )


def _walk(folder: Path, above: Sequence[_Rule], depth: int = 0) -> Iterator[Path]:
    if depth > MOST_DEPTH:
        raise UsageError(f"{folder} is more than {MOST_DEPTH} folders deep, which is the limit.")
    rules = [*above, *_rules(folder)]
    for path in sorted(folder.iterdir()):
        is_folder = path.is_dir() and not path.is_symlink()
        if _is_ignored(path, is_folder, rules):
            continue
        if is_folder:
            is_repository = os.path.lexists(path / ".git")
            yield from files_for_git(path) if is_repository else _walk(path, rules, depth + 1)
        elif path.is_symlink() or path.is_file():
            yield path


def _rules(folder: Path) -> Iterator[_Rule]:
    if (file := folder / ".gitignore").is_file():
        for line in read_ignore_patterns(io.BytesIO(file.read_bytes().removeprefix(codecs.BOM_UTF8))):
            if line.endswith(b"//"):  # No path ends in a slash, so this matches nothing.
                continue
            with contextlib.suppress(MalformedPattern):  # To git, such a line matches nothing.
                yield _Rule(folder, Pattern(line.removesuffix(b"/")), line.endswith(b"/"))


def _is_ignored(path: Path, is_folder: bool, rules: Sequence[_Rule]) -> bool:
    """Return whether the rules ignore the path. As in git, the last rule that matches it decides."""
    for home, pattern, only_folders in reversed(rules):
        if (is_folder or not only_folders) and pattern.match(os.fsencode(path.relative_to(home).as_posix())):
            return pattern.is_exclude
    return False
