"""Describes which files a sandboxed process may see, and turns that into bubblewrap's arguments."""

import enum
import os
from collections.abc import Iterable, Iterator
from pathlib import Path


class Permission(enum.Enum):
    """How a path appears in the sandbox: hidden, read-only, or replaced by an empty writable folder."""

    HIDDEN = enum.auto()
    READ = enum.auto()
    EMPTY = enum.auto()


def real(path: str | Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    # This happens for a chain of links far longer than the system follows, so the path leads nowhere.
    except RecursionError:
        return Path(os.path.abspath(path))


class FileView:
    """The files that a sandboxed process can see. Everything is hidden unless it has been shown.

    A path has the permission that was set for it, or else for the nearest folder above it.
    """

    def __init__(self) -> None:
        self._access: dict[Path, Permission] = {}
        self._links: dict[Path, str] = {}
        self._sizes: dict[Path, int] = {}

    def copy(self) -> "FileView":
        view = FileView()
        view._access, view._links, view._sizes = dict(self._access), dict(self._links), dict(self._sizes)
        return view

    def show(self, paths: Iterable[Path]) -> None:
        """Make these paths readable in the sandbox at their real places, with the links that lead to them."""
        for path in paths:
            if os.path.exists(path):
                self._access[real(path)] = Permission.READ
                self._links.update(_links_to(path))

    def hide(self, real_paths: Iterable[Path]) -> None:
        self._access.update(dict.fromkeys(real_paths, Permission.HIDDEN))

    def add_empty_folder(self, real_path: Path, size: int) -> None:
        """Put a writable folder of at most `size` bytes at this path, in place of whatever is there."""
        kept = {path: access for path, access in self._access.items() if not path.is_relative_to(real_path)}
        self._access, self._sizes[real_path] = kept | {real_path: Permission.EMPTY}, size

    def shows(self, path: Path) -> bool:
        return self._nearest([real(path), *real(path).parents]) is not Permission.HIDDEN

    def arguments(self) -> list[str]:
        words: list[str] = []
        covers: list[str] = []
        for path, access in sorted(self._access.items()):
            name = str(path)
            if access is Permission.EMPTY:
                words += ["--size", str(self._sizes[path]), "--tmpfs", name]
            elif access is self._nearest(path.parents) or not os.path.exists(path):
                continue
            elif access is Permission.READ:
                words += ["--ro-bind", name, name]
            elif os.path.isdir(path):
                words += ["--tmpfs", name]
                covers += ["--remount-ro", name]
            else:
                words += ["--ro-bind", os.devnull, name]
        for link, target in self._links.items():
            if self._nearest(link.parents) is Permission.HIDDEN:
                words += ["--symlink", target, str(link)]
        return words + covers

    def _nearest(self, paths: Iterable[Path]) -> Permission:
        return next((self._access[path] for path in paths if path in self._access), Permission.HIDDEN)


def _links_to(path: Path) -> Iterator[tuple[Path, str]]:
    for part in (path, *path.parents):
        if os.path.islink(part):
            link, target = real(part.parent) / part.name, os.readlink(part)
            yield link, target
            yield from _links_to(link.parent / target)
