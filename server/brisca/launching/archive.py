"""Copies a submitted bot (an archive, folder or file) into a folder that is named by its content's hash."""

import contextlib
import errno
import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.spec import BotSpec
from brisca.config.values import shown
from brisca.errors import BriscaError
from brisca.launching import archive_members
from brisca.launching.archive_members import BadArchive, Member
from brisca.launching.build_limits import RoomFor
from brisca.launching.finding import platforms
from brisca.launching.finding.files import Files, Parts, listing, tidied
from brisca.launching.finding.finder import find_bot
from brisca.launching.foreign_files import WORK_FOLDER
from brisca.launching.mounts import real
from brisca.launching.program import MACHINE_CODE, MOST_DEPTH, is_compiled
from brisca.launching.snapshot import snapshot
from brisca.launching.tree_copy import size_on_disk
from brisca.records.folder import write_whole
from brisca.text import listed

_PROGRAM_STARTS = (b"#!", b"MZ\x90", *MACHINE_CODE)
_BAD_NAME = (errno.EEXIST, errno.EISDIR, errno.ENOTDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


def unpacked(bot: BotSpec, store: Path) -> BotSpec:
    """Unpack a submitted bot into the folder `store`, and return a `BotSpec` that runs the copy.

    If the bot cannot be unpacked, the result's `problem` field says why. A bot that runs from its original
    files is returned unchanged.
    """
    if not bot.archive or bot.dir:
        return bot
    title, keys = os.path.basename(bot.archive), BotKeys.model_construct(**bot.organisers_keys)
    try:
        # Two entrants share a copy only if it would be built alike for both.
        home = unpack(Path(bot.archive), store, salt=json.dumps([keys.build, keys.env]))
    except BadArchive as error:
        return replace(bot, problem=f"{title} {error}.")
    return in_copy(bot, home, title)


def in_copy(bot: BotSpec, home: Path, title: str) -> BotSpec:
    """Return `bot` with the settings from the bot.toml in `home`, the folder that it was unpacked into.

    If the file has a mistake, the error message shows `title`, such as the archive's name, in place of the
    path `home`.
    """
    keys = BotKeys.model_construct(**bot.organisers_keys)
    bot = from_folder(replace(bot, dir=str(home), folder=True), keys)
    return replace(bot, problem=bot.problem and bot.problem.replace(str(home), title))


def unpack(archive: Path, store: Path, salt: str = "", room_for: RoomFor = contextlib.nullcontext) -> Path:
    """Find the bot in an archive, a folder or a file, copy it under `store`, and return the copy's folder.

    The folder is named by a hash of the files and of `salt`. Raises BadArchive if no single bot can be
    unpacked.
    """
    with listing(archive, skip=[store]) as members, find_bot(files_of_one(members)) as found:
        return store_copy(found.files, store, salt, room_for)


def files_of_one(members: Sequence[Member]) -> Files:
    """Return the files of one person's submission, given the listing of an archive or a folder.

    Raises BadArchive if the listing holds the submissions of several people.
    """
    files, items = tidied(members), platforms.top_items(members)
    download = platforms.from_platform(items)
    names = [one.name for one in download.hand_ins] if download else platforms.folders_with_bots(items)
    if names[1:]:
        raise BadArchive(
            f"holds the work of several people ({listed([shown(name) for name in names], 4)}): "
            "to grade them all, use `brisca grade`, and to play one, name its own files"
        )
    return tidied(download.hand_ins[0].members) if download else files


def store_copy(files: Files, store: Path, salt: str = "", room_for: RoomFor = contextlib.nullcontext) -> Path:
    """Write the files to a folder in `store` that is named by their hash, and return that folder.

    The folder appears whole or not at all. Raises BadArchive if a file cannot be unpacked.
    """
    try:
        store.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=store) as scratch:
            # The draft has a random name, so that no link in the archive can lead out of the folder and back
            # in.
            draft = Path(scratch, os.path.basename(scratch))
            with room_for(sum(size_on_disk(member.size) for member in files.values())):
                content = _write(files, draft)
            home = real(store) / hashlib.sha256(json.dumps([content, salt]).encode()).hexdigest()[:32]
            if not home.exists():
                draft.rename(home)
            return home
    except OSError as error:
        if error.errno in _BAD_NAME:
            name = shown(os.path.basename(error.filename2 or error.filename or ""))
            raise BadArchive(f"holds {name}, which cannot be unpacked: {error.strerror}") from None
        raise BriscaError(f"cannot unpack a bot into {store}: {error.strerror}") from None


def _write(files: Files, home: Path) -> Sequence[object]:
    """Write the files under `home`, and return a list of digests and link targets that identifies them.

    Links are made last, so that no file is written through a link.
    """
    digests: dict[Parts, object] = {}
    written: dict[Member, Parts] = {}
    links = {parts: member for parts, member in files.items() if member.kind == "link"}
    aliases = {parts: member for parts, member in files.items() if member.kind == "alias"}
    for parts, member in files.items():
        path = home.joinpath(*parts)
        (path if member.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
        # A repeated member is copied from disk, because seeking back in a gzipped file reads it from the
        # start.
        if member in written:
            shutil.copy(home.joinpath(*written[member]), path)
            digests[parts] = digests[written[member]]
        elif member.kind == "file":
            digests[parts], written[member] = _write_file(member, path), parts
        elif member.kind not in ("folder", "link", "alias"):
            raise BadArchive(f"holds {shown(member.name)}, which is not an ordinary file, folder or link")
    _restore_times({home.joinpath(*parts): files[parts].modified for parts in digests})
    _make_links(links | aliases, home)
    return sorted({**digests, **{parts: link.target for parts, link in links.items()}}.items())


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
    # Times in the future are moved into the past, keeping their order. Otherwise a build would never look up
    # to date.
    corrected, latest = {}, time.time()
    for packed in sorted({each for each in times.values() if each > 1}, reverse=True):
        latest = corrected[packed] = min(packed, latest - 0.001)
    for path, packed in times.items():
        # A zip keeps only even seconds, and `git archive` gives every file the same time. A compiled program
        # with the same time as its source may therefore be stale, so it is made slightly older.
        seconds = corrected.get(packed, 1) - (0.0005 if is_compiled(path) else 0)
        os.utime(path, (seconds, seconds))


def _make_links(links: Mapping[Parts, Member], home: Path) -> None:
    for parts, link in links.items():
        # Making an alias fails where the file system ignores case, and on Windows. Neither needs the alias.
        with contextlib.suppress(*([OSError] if link.kind == "alias" else [])):
            home.joinpath(*parts).symlink_to(link.target or ".")
    deadline = archive_members.Deadline()
    for parts, link in links.items():
        deadline.check()
        path = home.joinpath(*parts)
        if os.path.isabs(link.target) or not real(path).is_relative_to(real(home)):
            raise BadArchive(f"holds a link that leads outside the bot's folder, {shown(link.name)}")
        # A link that leads nowhere is removed. A loop of links may hide where it leads, and a build could
        # create the target of a dangling link.
        if not path.exists():
            path.unlink(missing_ok=True)


def is_built(bot: BotSpec) -> bool:
    """Whether the bot was submitted as an archive, and has since been unpacked and built."""
    return bool(bot.archive) and os.path.exists(f"{bot.dir}.built")


def undo_unfinished_build(bot: BotSpec) -> None:
    """Restore an unpacked archive to its original files before it is built in place.

    The first call only saves a copy of those files. A later call undoes whatever a failed build left.
    """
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
    """Make an unpacked bot's files read-only after its build, and save a hash of each file.

    The saved hashes also record that the build has finished. This does nothing for a bot that the referee did
    not unpack, or that has been built already.
    """
    if not bot.archive or is_built(bot):
        return
    for folder, folders, names in os.walk(bot.dir):
        too_deep = len(Path(folder).relative_to(bot.dir).parts) > MOST_DEPTH
        folders[:] = [name for name in folders if name != WORK_FOLDER and not too_deep]
        for path in (Path(folder, name) for name in names):
            # A build may link to one of the organiser's own files, whose permissions must not change.
            with contextlib.suppress(OSError):
                if not path.is_symlink() and path.stat().st_nlink == 1:
                    path.chmod(path.stat().st_mode & 0o555)
    write_whole(Path(f"{bot.dir}.built"), json.dumps(snapshot(bot)))
    shutil.rmtree(f"{bot.dir}.original", ignore_errors=True)


def sealed_program(bot: BotSpec) -> dict[str, str]:
    """Return the hash of each of an unpacked bot's files, by name, as `seal` saved them after the build."""
    files: dict[str, str] = json.loads(Path(f"{bot.dir}.built").read_bytes())
    return files
