"""Lets a sandboxed bot write in its own folder, by giving each of its processes a private copy in memory.

Students' bots write logs, and open databases that need a journal beside them. Nothing that a process writes
outlives it or reaches another process. This is only for folders that the referee made itself, because those
hold nothing that must stay hidden from the bot.
"""

import functools
import os
from collections.abc import Sequence
from pathlib import Path

from brisca.launching.failure import StartFailure
from brisca.launching.foreign_files import WORK_FOLDER
from brisca.launching.tree_copy import list_tree, size_of_tree, size_on_disk

_MOST_COPIED = 32 * 2**20
_ROOM_TO_WRITE = 64 * 2**20
_MOST_ITEMS, _MOST_READ_ONLY = 1000, 64
"""Limits on the files and subfolders directly in a bot's folder, when a writable copy of it is made.

`_MOST_ITEMS` limits their total number. `_MOST_READ_ONLY` limits how many of them may be too large to copy,
and so be mounted read-only. A folder that exceeds either limit stays read-only as a whole.
"""
_ORIGINAL = "/tmp/.original"
_NEVER_WRITTEN = (WORK_FOLDER, "node_modules", "target")


def mounted(folder: Path, words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return the bubblewrap options and the command that run `words` in a writable copy of `folder`."""
    copied, read_only = _split(folder)
    if len(read_only) > _MOST_READ_ONLY or len(copied) > _MOST_ITEMS:
        return [], list(words)
    options = ["--ro-bind", str(folder), _ORIGINAL]
    options += ["--size", str(_MOST_COPIED + _ROOM_TO_WRITE), "--tmpfs", str(folder)]
    for name in read_only:
        options += ["--ro-bind", str(folder / name), str(folder / name)]
    # The names are passed as arguments, and never as a part of the script.
    sources = [f"{_ORIGINAL}/{name}" for name in copied]
    parameters = " ".join(f'"${{{number}}}"' for number in range(1, len(sources) + 1))
    script = f'command -p cp -RPp {parameters} . && shift {len(sources)} && exec "$@"'
    return options, ["/bin/sh", "-c", script, "sandbox", *sources, *words] if sources else list(words)


@functools.lru_cache(maxsize=1024)
def _split(folder: Path) -> tuple[list[str], list[str]]:
    """Sort the contents of a bot's folder by whether they fit in a writable in-memory copy of the folder.

    Return two lists of names: those to copy, and those that are too large to copy.
    """
    sizes = {name: _size(folder / name) for name in os.listdir(folder)}
    copied, read_only, room = [], [], _MOST_COPIED
    for name in sorted(sizes, key=sizes.__getitem__):
        # A link is always copied, since mounting it would show whatever it leads to on this machine.
        if sizes[name] <= room or (folder / name).is_symlink():
            copied.append(name)
            room -= sizes[name]
        else:
            read_only.append(name)
    return copied, read_only


def _size(path: Path) -> int:
    """Return the bytes that a copy of the file or folder at `path` would take.

    For a folder that is too large or is never copied, such as node_modules, return a number above the limit
    `_MOST_COPIED`.
    """
    if path.is_symlink() or not path.is_dir():
        return size_on_disk(path.lstat().st_size)
    try:
        return (
            _MOST_COPIED + 1 if path.name in _NEVER_WRITTEN else size_of_tree(list_tree(path, _MOST_COPIED))
        )
    except StartFailure:
        return _MOST_COPIED + 1
