"""Copies a bot's folder into a build and out of it, within limits and without following any link."""

import errno
import os
import shutil
import stat
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from brisca.launching.failure import StartFailure
from brisca.launching.program import MOST_DEPTH
from brisca.text import mebibytes

MOST_FILES = 200_000
_BLOCK = 4096


class Item(NamedTuple):
    """A folder, file or link, with its path from the top of the tree."""

    path: Path
    status: os.stat_result


def size_on_disk(length: int) -> int:
    """Return the bytes that a file of this length takes, in whole blocks. An empty file takes one block."""
    return max(-(-length // _BLOCK), 1) * _BLOCK


def size_of_tree(items: Sequence[Item]) -> int:
    return sum(size_on_disk(item.status.st_size) for item in items)


def list_tree(
    top: Path, most: int, *, wanted: Callable[[Path], bool] = lambda path: True, unlock: bool = False
) -> list[Item]:
    """List the folders, files and links under `top`, each after its parent. Pipes and devices are left out.

    Raises StartFailure if they take more than `most` bytes. With `unlock`, which is for a tree that the
    referee made, this also restores the permissions that a build may have taken away.
    """
    found, size, waiting = [], 0, [Path()]
    try:
        while waiting:
            if len((parent := waiting.pop()).parts) > MOST_DEPTH:
                raise StartFailure(f"it has folders more than {MOST_DEPTH} deep, which is the limit")
            if unlock:
                (top / parent).chmod(0o755)
            for path in filter(wanted, (parent / name for name in sorted(os.listdir(top / parent)))):
                status = (top / path).lstat()
                if stat.S_ISDIR(status.st_mode):
                    waiting.append(path)
                elif stat.S_ISREG(status.st_mode):
                    if unlock:
                        (top / path).chmod(_plain_mode(status))
                    elif not os.access(top / path, os.R_OK):
                        raise StartFailure(f"the referee is not allowed to read its file {path}")
                elif not stat.S_ISLNK(status.st_mode):
                    continue
                found.append(Item(path, status))
                # A file counts by its length, since a copy fills in a sparse file and repeats a hard link.
                size += size_on_disk(status.st_size)
                if size > most:
                    raise StartFailure(f"its files come to more than {mebibytes(most)} of disk, the limit")
                if len(found) > MOST_FILES:
                    raise StartFailure(f"it has more than {MOST_FILES:,} files, which is the limit")
    except OSError as error:
        if error.errno not in (errno.ENAMETOOLONG, errno.EACCES, errno.ENOENT):
            raise
        raise StartFailure(f"its files cannot be listed: {error.strerror}") from None
    return found


def copy_tree(source: Path, items: Sequence[Item], target: Path) -> None:
    """Copy the listed items into the folder `target`. Files keep their times, which `make` goes by."""
    try:
        for path, status in items:
            old, new = source / path, target / path
            if stat.S_ISDIR(status.st_mode):
                new.mkdir()
            elif stat.S_ISLNK(status.st_mode):
                new.symlink_to(os.readlink(old))
            else:
                shutil.copyfile(old, new)
                new.chmod(_plain_mode(status))
                os.utime(new, ns=(status.st_mtime_ns, status.st_mtime_ns))
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        raise StartFailure("it has a path that is too long") from None


def _plain_mode(status: os.stat_result) -> int:
    return 0o755 if status.st_mode & stat.S_IXUSR else 0o644
