"""A bot that is handed in as an archive: unpacked once, under the hash of its content."""

import contextlib
import errno
import hashlib
import json
import os
import posixpath
import re
import shutil
import tempfile
import time
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from brisca.bots import archive_members
from brisca.bots.archive_members import BadArchive, Member, members_of
from brisca.bots.build_limits import RoomFor
from brisca.bots.mounts import real
from brisca.bots.program import MACHINE_CODE, MOST_DEPTH, is_compiled, snapshot
from brisca.bots.python_env import WORK_FOLDER
from brisca.bots.tree_copy import size_on_disk
from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.naming import MACOS_LEFTOVER
from brisca.config.spec import BotSpec
from brisca.config.values import shown
from brisca.errors import BriscaError
from brisca.records.folder import write_whole

Parts = tuple[str, ...]

LEFTOVERS = frozenset(
    (MACOS_LEFTOVER, ".DS_Store", "Thumbs.db", "desktop.ini", ".git", "__pycache__", WORK_FOLDER)
)
_PROGRAM_STARTS = (b"#!", b"MZ\x90", *MACHINE_CODE)
_BAD_NAME = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


def unpacked(bot: BotSpec, store: Path) -> BotSpec:
    """The bot as its bot.toml describes it, or with its `problem`. Any other kind is returned as it is."""
    if not bot.archive or bot.dir:
        return bot
    title, keys = os.path.basename(bot.archive), BotKeys.model_construct(**bot.organisers_keys)
    try:
        # Two entrants share a copy only if it would be built alike for both.
        home = unpack(Path(bot.archive), store, salt=json.dumps([keys.build, keys.env]))
    except BadArchive as error:
        return replace(bot, problem=f"{title} {error}.")
    bot = from_folder(replace(bot, dir=str(home), folder=True), keys)
    return replace(bot, problem=bot.problem and bot.problem.replace(str(home), title))


def unpack(archive: Path, store: Path, salt: str = "", room_for: RoomFor = contextlib.nullcontext) -> Path:
    """The bot's folder within `store`, which appears whole or not at all. Raises BadArchive."""
    try:
        file = archive.open("rb")
    except OSError as error:
        raise BadArchive(f"cannot be read: {error.strerror}") from None
    try:
        with file, members_of(file) as members:
            store.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=store) as scratch:
                draft = Path(scratch, os.path.basename(scratch))  # No link can guess its way back in.
                own = _bots_own(members)
                with room_for(sum(size_on_disk(member.size) for _, member in own)):
                    listing = _write(own, draft)
                home = real(store) / hashlib.sha256(json.dumps([listing, salt]).encode()).hexdigest()[:32]
                if not home.exists():
                    draft.rename(home)
                return home
    except OSError as error:
        if error.errno in _BAD_NAME:
            name = shown(os.path.basename(error.filename2 or error.filename or ""))
            raise BadArchive(f"holds {name}, which cannot be unpacked: {error.strerror}") from None
        raise BriscaError(f"cannot unpack {archive} into {store}: {error.strerror}") from None


def _parts(name: str) -> Parts:
    path = unicodedata.normalize("NFC", name).replace("\\", "/")
    parts = tuple(part for part in path.split("/") if part not in ("", "."))
    if path.startswith("/") or ".." in parts or any(re.match("[A-Za-z]:", part) for part in parts):
        raise BadArchive(f"holds a path that leads outside it, {shown(name)}")
    if len(parts) > MOST_DEPTH:
        raise BadArchive(f"has folders more than {MOST_DEPTH} deep, which is the limit")
    return parts


def _bots_own(members: Sequence[Member]) -> list[tuple[Parts, Member]]:
    """Those in the folder that holds bot.toml, by their paths within it, and without leftovers."""
    named = {_parts(member.name): member for member in members}
    # A virtual environment works only on the machine that made it.
    environments = {parts[:-1] for parts in named if parts[-1:] == ("pyvenv.cfg",)}
    environments -= {
        parts[:end] for parts in named if parts and _is_bot_toml(parts[-1]) for end in range(len(parts))
    }
    kept = {
        parts: member
        for parts, member in named.items()
        if parts
        and not any(part in LEFTOVERS or part.startswith("._") for part in parts)
        and not (environments and any(parts[:end] in environments for end in range(len(parts) + 1)))
    }
    root = _root([parts for parts, member in kept.items() if member.kind != "folder"])
    own, size = [], 0
    for parts, member in kept.items():
        if parts[: len(root)] == root and (inner := parts[len(root) :]):
            if member.kind == "hard link":
                member = named.get(_parts(member.target), member)
            own.append((("bot.toml",) if _is_bot_toml(inner[0]) and not inner[1:] else inner, member))
            size += member.size
    if size > archive_members.MOST_UNPACKED:
        raise BadArchive("repeats its files by hard links, beyond the limit on its unpacked size")
    return own


def _is_bot_toml(name: str) -> bool:
    """Windows and macOS ignore case, so Bot.toml worked for its author."""
    return name.lower() == "bot.toml"


def _root(files: Sequence[Parts]) -> Parts:
    """The highest folder with a bot.toml, or else the lowest that holds every file."""
    if not files:
        raise BadArchive("holds no files")
    homes = sorted(
        {parts[:-1] for parts in files if _is_bot_toml(parts[-1])}, key=lambda home: (len(home), home)
    )
    if homes[1:] and len(homes[0]) == len(homes[1]):
        first, second = (shown("/".join(home)) for home in homes[:2])
        raise BadArchive(f"holds more than one bot, in {first} and {second}: give each its own archive")
    folders = ["/".join(parts[:-1]) for parts in files]
    return homes[0] if homes else PurePosixPath(posixpath.commonpath(folders)).parts


def _write(members: Sequence[tuple[Parts, Member]], home: Path) -> Sequence[object]:
    """Returns what identifies the content. Links come last, so that nothing is written through one."""
    listing: dict[Parts, object] = {}
    written: dict[Member, Parts] = {}
    links = {parts: member for parts, member in members if member.kind == "link"}
    for parts, member in members:
        path = home.joinpath(*parts)
        (path if member.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
        if member in written:  # Going back in a gzipped file would mean reading it from its start.
            shutil.copy(home.joinpath(*written[member]), path)
            listing[parts] = listing[written[member]]
        elif member.kind == "file":
            listing[parts], written[member] = _write_file(member, path), parts
        elif member.kind not in ("folder", "link"):
            raise BadArchive(f"holds {shown(member.name)}, which is no ordinary file, folder or link")
    _restore_times({home.joinpath(*parts): member.modified for parts, member in members if parts in listing})
    _make_links(links, home)
    return sorted({**listing, **{parts: link.target for parts, link in links.items()}}.items())


def _write_file(member: Member, path: Path) -> object:
    digest, executable = hashlib.sha256(), member.executable or path.suffix == ".sh"
    with path.open("wb") as file:
        for chunk in member.chunks():
            executable |= not file.tell() and chunk.startswith(_PROGRAM_STARTS)
            digest.update(chunk)
            file.write(chunk)
    path.chmod(0o755 if executable else 0o644)
    return digest.hexdigest(), executable


def _restore_times(times: Mapping[Path, float]) -> None:
    """Give the files the times that they were packed with, by which `make` tells that a program is stale."""
    # Times from a clock that ran ahead are brought into the past, in order, or a build would never look done.
    corrected, latest = {}, time.time()
    for packed in sorted({each for each in times.values() if each > 1}, reverse=True):
        latest = corrected[packed] = min(packed, latest - 0.001)
    for path, packed in times.items():
        # A zip keeps only even seconds, and `git archive` gives every file one time. A compiled program that
        # is level with its source may therefore be stale, so it is made to lose the tie.
        seconds = corrected.get(packed, 1) - (0.0005 if is_compiled(path) else 0)
        os.utime(path, (seconds, seconds))


def _make_links(links: Mapping[Parts, Member], home: Path) -> None:
    for parts, link in links.items():
        home.joinpath(*parts).symlink_to(link.target or ".")
    deadline = archive_members.Deadline()
    for parts, link in links.items():
        deadline.check()
        path = home.joinpath(*parts)
        if os.path.isabs(link.target) or not real(path).is_relative_to(real(home)):
            raise BadArchive(f"holds a link that leads outside the bot's folder, {shown(link.name)}")
        if not path.exists():  # A loop may hide where it leads, and a build could complete a dangling one.
            path.unlink()


def is_built(bot: BotSpec) -> bool:
    """Whether the bot is an archive that has been built in the folder where it was unpacked."""
    return bool(bot.archive) and os.path.exists(f"{bot.dir}.built")


def undo_unfinished_build(bot: BotSpec) -> None:
    """Before an archive is built in place, give it back the files that it had when it was unpacked."""
    if not bot.archive or is_built(bot):
        return
    original, draft = Path(f"{bot.dir}.original"), Path(f"{bot.dir}.draft")
    if original.exists():
        shutil.rmtree(bot.dir, ignore_errors=True)
        shutil.copytree(original, bot.dir, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.rmtree(draft, ignore_errors=True)
        shutil.copytree(bot.dir, draft, symlinks=True)
        draft.rename(original)


def seal(bot: BotSpec) -> None:
    """After an archive's build in place: make its files read-only and record them, so that it is final."""
    if not bot.archive or is_built(bot):
        return
    for folder, folders, names in os.walk(bot.dir):
        too_deep = len(Path(folder).relative_to(bot.dir).parts) > MOST_DEPTH
        folders[:] = [name for name in folders if name != WORK_FOLDER and not too_deep]
        for path in (Path(folder, name) for name in names):
            # A build may link to a file of the organiser's, whose mode must stay.
            with contextlib.suppress(OSError):
                if not path.is_symlink() and path.stat().st_nlink == 1:
                    path.chmod(path.stat().st_mode & 0o555)
    write_whole(Path(f"{bot.dir}.built"), json.dumps(snapshot(bot)))
    shutil.rmtree(f"{bot.dir}.original", ignore_errors=True)


def sealed_program(bot: BotSpec) -> dict[str, str]:
    """A built archive's files as they were sealed, and so without any that it has added while playing."""
    files: dict[str, str] = json.loads(Path(f"{bot.dir}.built").read_bytes())
    return files
