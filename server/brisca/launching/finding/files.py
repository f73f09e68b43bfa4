"""Lists the contents of an archive, a folder or a single file through one common interface.

A file's content is read only when it is needed.
"""

import contextlib
import itertools
import os
import re
import stat
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path

from brisca.config.file_kinds import NEEDS_A_PROJECT
from brisca.config.values import shown
from brisca.launching import archive_members
from brisca.launching.archive_members import BadArchive, Member, members_of, within_limits
from brisca.launching.foreign_files import (
    BUILD_MARKERS,
    ENVIRONMENT_MARKER,
    LEFTOVERS,
    TOURNAMENT_MARKER,
)
from brisca.launching.mounts import real
from brisca.launching.program import MOST_DEPTH

Parts = tuple[str, ...]
"""A relative path, as a tuple of the names of its folders followed by the file's own name."""
Files = dict[Parts, Member]
"""The contents of an archive or folder: a map from each relative path to the file, folder or link there.

The entries are in the order in which they are quickest to read.
"""

BOT_TOML = "bot.toml"
MOST_SOURCE_BYTES = 2**20
"""The size in bytes of the largest source file whose text is searched when the referee looks for a bot."""
_OF_AN_ENVIRONMENT = ("bin", "lib", "lib64", "include", "share", "Scripts", "Lib", "Include")
_AUTHORS_WORK = re.compile(r"(?i)src|bot\.toml|.*\.(?:py|ipynb|go|rs|cc|cpp|java|ts|js)")
_CHUNK = 2**20


class Undecided(BadArchive):
    """Raised when the referee cannot pick a bot from the submitted files, although they may be correct.

    An example is a submission with several programs that could each be the bot.
    """


@contextlib.contextmanager
def listing(path: Path, *, skip: Collection[Path] = (), entries: int = 1) -> Iterator[list[Member]]:
    """Yield a list of the files, folders and links in an archive, a folder or a single source file.

    A folder's listing leaves out the paths in `skip`. `entries` is the number of bots that `path` may hold,
    and the size limits for one bot are multiplied by it. Raises BadArchive if the files cannot be listed.
    """
    try:
        is_packed = not path.is_dir() and not path.name.lower().endswith((".py", *NEEDS_A_PROJECT))
        if path.is_dir():
            members = list(within_limits(_walk(path, "", set(map(real, skip))), entries))
        elif not is_packed:
            members = list(within_limits([_member(path, path.name, path.stat())], entries))
        file = path.open("rb") if is_packed else None
    except OSError as error:
        raise BadArchive(f"cannot be read: {error.strerror}") from None
    if file is None:
        yield members
        return
    with file, members_of(file, entries) as members:
        yield members


def _walk(folder: Path, prefix: str, skip: Collection[Path]) -> Iterator[Member]:
    for path in sorted(folder.iterdir()):
        if is_leftover(path.name) or real(path) in skip:
            continue
        name = prefix + path.name
        try:
            # A link at the top was made by whoever named the folder, so it is followed.
            member = _member(path, name, path.lstat() if prefix else path.stat())
            if member.kind == "folder" and _is_foreign(path):
                continue
            yield member
            if member.kind == "folder" and name.count("/") <= MOST_DEPTH + 1:
                yield from _walk(path, f"{name}/", skip)
        except OSError as error:
            # The path is listed as a file that raises an error when it is read, so that only the student who
            # owns it is affected.
            yield Member(f"{name}/?", "file", 0, False, "", partial(_unreadable, name, error), 0)


def _is_foreign(folder: Path) -> bool:
    """Whether the folder holds generated files: tournament results, a virtualenv or a build's output.

    A folder that also holds source code does not count, because `cmake .` leaves its files among the author's
    own.
    """
    names = set(os.listdir(folder))
    is_tournament = TOURNAMENT_MARKER in names or {"referee.log", ".lock"} <= names
    return (is_tournament or bool(names & {ENVIRONMENT_MARKER, *BUILD_MARKERS})) and not any(
        map(_AUTHORS_WORK.fullmatch, names)
    )


def _member(path: Path, name: str, status: os.stat_result) -> Member:
    member = Member(name, "special", 0, False, "", partial(_chunks, path, name), status.st_mtime)
    if stat.S_ISLNK(status.st_mode):
        return member._replace(kind="link", target=os.readlink(path))
    if stat.S_ISREG(status.st_mode):
        return member._replace(kind="file", size=status.st_size, executable=bool(status.st_mode & 0o100))
    return member._replace(kind="folder") if stat.S_ISDIR(status.st_mode) else member


def _chunks(path: Path, name: str) -> Iterator[bytes]:
    try:
        with path.open("rb") as file:
            yield from iter(partial(file.read, _CHUNK), b"")
    except OSError as error:
        yield from _unreadable(name, error)


def _unreadable(name: str, error: OSError) -> Iterator[bytes]:
    raise Undecided(f"holds {shown(name)}, which this machine cannot read: {error.strerror}")


def is_leftover(name: str) -> bool:
    """Whether this is the name of clutter that a system or tool creates, such as .DS_Store."""
    return name in LEFTOVERS or name.startswith("._")


def split_path(name: str) -> Parts:
    """Split a path at / or at a backslash, and return its parts with accents in their composed form."""
    path = unicodedata.normalize("NFC", name).replace("\\", "/")
    return tuple(part for part in path.split("/") if part not in ("", "."))


def _safe_parts(name: str) -> Parts:
    parts = split_path(name)
    if name.startswith(("/", "\\")) or ".." in parts or any(re.match("[A-Za-z]:", part) for part in parts):
        raise BadArchive(f"holds a path that leads outside it, {shown(name)}")
    if len(parts) > MOST_DEPTH:
        raise BadArchive(f"has folders more than {MOST_DEPTH} deep, which is the limit")
    return parts


def tidied(members: Iterable[Member]) -> Files:
    """Return one submission's files by path, without virtual environments and clutter such as .DS_Store.

    Raises BadArchive if a path is unsafe or the files are too many or too large.
    """
    named = {_safe_parts(member.name): member for member in within_limits(members)}
    # A virtual environment works only on the machine that made it.
    environments = {parts[:-1] for parts in named if parts[-1:] == ("pyvenv.cfg",)}
    homes = {parts[:end] for parts in named if parts and is_bot_toml(parts[-1]) for end in range(len(parts))}
    homes |= {parts[:-1] for parts in named if parts and _AUTHORS_WORK.fullmatch(parts[-1])}
    # `python -m venv .` makes an environment in the author's own folder. In that case only the environment's
    # subfolders are left out.
    environments = (environments - homes) | {
        (*home, name) for home in environments & homes for name in _OF_AN_ENVIRONMENT
    }
    files = {
        parts: named.get(_safe_parts(member.target), member) if member.kind == "hard link" else member
        for parts, member in named.items()
        if parts
        and not any(map(is_leftover, parts))
        and not (environments and any(parts[:end] in environments for end in range(len(parts) + 1)))
    }
    if sum(member.size for member in files.values()) > archive_members.MOST_UNPACKED:
        raise BadArchive("repeats its files by hard links, beyond the limit on its unpacked size")
    return files


def is_bot_toml(name: str) -> bool:
    """Whether a file of this name counts as a bot.toml, in any case and with or without a final .txt.

    Windows and macOS ignore the case of a name, and Notepad adds a .txt that Windows then hides.
    """
    return name.lower() in (BOT_TOML, f"{BOT_TOML}.txt")


def suffix_of(parts: Parts) -> str:
    return os.path.splitext(parts[-1])[1].lower()


def under(files: Files, folder: Parts) -> Files:
    """Return the files under `folder`, keyed by their paths relative to that folder."""
    size = len(folder)
    return {
        parts[size:]: member for parts, member in files.items() if parts[:size] == folder and parts[size:]
    }


def common_folder(files: Iterable[tuple[Parts, Member]]) -> Parts:
    """Return the deepest folder that contains all of the files."""
    levels = zip(*(parts[:-1] for parts, member in files if member.kind != "folder"), strict=False)
    return tuple(names[0] for names in itertools.takewhile(lambda names: len(set(names)) == 1, levels))


def content_of(member: Member) -> bytes:
    return b"".join(member.chunks())


def text_of(member: Member) -> str:
    """Return the text of a source file in a submission, or "" if it is too large or is not a regular file."""
    is_small = member.kind == "file" and member.size <= MOST_SOURCE_BYTES
    return content_of(member).decode(errors="replace") if is_small else ""


def new_file(name: str, content: bytes) -> Member:
    """Create an in-memory file with this name and content, to be added to a submitted bot's files."""
    return Member(name, "file", len(content), False, "", lambda: iter([content]), 0)


def new_alias(name: str, target: str) -> Member:
    """Create a symbolic link from `name` to `target`, to be added to a submitted bot's files."""
    return Member(name, "alias", 0, False, target, lambda: iter(()), 0)
