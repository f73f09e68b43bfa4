"""A view of the file system, as bubblewrap's arguments."""

import enum
import os
from collections.abc import Iterable, Iterator
from pathlib import Path


class Access(enum.Enum):
    HIDDEN = enum.auto()
    READ = enum.auto()
    WRITE = enum.auto()


def real(path: str | Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except RecursionError:  # A chain of links far longer than the system follows, so it leads nowhere.
        return Path(os.path.abspath(path))


class View:
    """Each path has the access set for the nearest path at or above it. Nothing is seen by default."""

    def __init__(self) -> None:
        self._access: dict[Path, Access] = {}
        self._links: dict[Path, str] = {}

    def copy(self) -> "View":
        view = View()
        view._access, view._links = dict(self._access), dict(self._links)
        return view

    def show(self, paths: Iterable[Path], access: Access = Access.READ) -> None:
        """Each path appears where it really is, with the links that lead there."""
        for path in paths:
            if os.path.exists(path):
                self._access[real(path)] = access
                self._links.update(_links_to(path))

    def hide(self, real_paths: Iterable[Path]) -> None:
        self._access.update(dict.fromkeys(real_paths, Access.HIDDEN))

    def shows(self, path: Path) -> bool:
        return self._nearest([real(path), *real(path).parents]) is not Access.HIDDEN

    def arguments(self) -> list[str]:
        words: list[str] = []
        covers: list[str] = []
        for path, access in sorted(self._access.items()):
            name = str(path)
            if access is self._nearest(path.parents) or not os.path.exists(path):
                continue
            if access is not Access.HIDDEN:
                words += ["--bind" if access is Access.WRITE else "--ro-bind", name, name]
            elif os.path.isdir(path):
                words += ["--tmpfs", name]
                covers += ["--remount-ro", name]
            else:
                words += ["--ro-bind", os.devnull, name]
        for link, target in self._links.items():
            if self._nearest(link.parents) is Access.HIDDEN:
                words += ["--symlink", target, str(link)]
        return words + covers

    def _nearest(self, paths: Iterable[Path]) -> Access:
        return next((self._access[path] for path in paths if path in self._access), Access.HIDDEN)


def _links_to(path: Path) -> Iterator[tuple[Path, str]]:
    for part in (path, *path.parents):
        if os.path.islink(part):
            link, target = real(part.parent) / part.name, os.readlink(part)
            yield link, target
            yield from _links_to(link.parent / target)
