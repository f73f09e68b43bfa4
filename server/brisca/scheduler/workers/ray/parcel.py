"""Packs a bot's files to be sent to a cluster's nodes, and unpacks them there.

On a node, each file keeps its whole original path, beneath a folder that belongs to the bot.
"""

import io
import os
import stat
import tarfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from brisca.config.spec import BotSpec
from brisca.launching.failure import StartFailure
from brisca.launching.foreign_files import (
    BUILD_MARKERS,
    FETCHED_FOLDERS,
    LEFTOVERS,
    LOCAL_MARKERS,
    TOURNAMENT_MARKER,
)
from brisca.launching.mounts import real
from brisca.launching.program import MOST_DEPTH, main_file, program_files
from brisca.launching.toolchains import is_too_wide

MOST_BYTES = 2 * 2**30


class Parcel(NamedTuple):
    """A bot's files, packed to be sent to the nodes."""

    archive: bytes
    roots: tuple[str, ...]
    """The original paths of the packed folder and of any separately packed files, on the sending machine."""


def pack(spec: BotSpec, barred: Collection[Path], *, sandboxed: bool) -> Parcel:
    """Pack the bot's files into an archive, or raise StartFailure if they cannot be sent.

    Files under the paths in `barred`, which must have their links resolved, are left out.
    """
    folder = Path(spec.dir)
    whole = spec.folder or bool(spec.build and not is_too_wide(folder))
    if whole and is_too_wide(folder):
        raise StartFailure(f"all of {folder} cannot be sent to a cluster; give it a folder of its own")
    # The bot's own folder may lie in another bot's, or in the tournament's.
    main = main_file(spec)
    homes = [real(folder), *([real(main.parent)] if main and not spec.folder else [])]
    within = [path for path in barred if not any(home.is_relative_to(path) for home in homes)]
    packer = _Packer(within, homes if sandboxed else None)
    try:
        loose = set() if spec.folder or not spec.dir else program_files(spec, read_only=True)
        files = sorted(file for file in loose if not (whole and file.is_relative_to(folder)))
        for file in files:
            packer.add_content(file)
        if whole:
            # A node never builds a team's submission, so it is sent everything that the arena's build made.
            everything = sorted(folder.rglob("*")) if spec.hosted_version else None
            for path in everything or _walk(folder, within, built=bool(spec.build)):
                packer.add(path, folder)
    except OSError as error:
        raise StartFailure(f"cannot read {error.filename or folder} to send it: {error.strerror}") from None
    return Parcel(packer.finish(), tuple(map(str, [*([folder] if whole else []), *files])))


def _walk(top: Path, barred: Collection[Path], *, built: bool, depth: int = 0) -> Iterator[Path]:
    if depth > MOST_DEPTH:
        raise StartFailure(f"it has folders more than {MOST_DEPTH} deep, which is the limit")
    # A build fetches and compiles these again, and some of them hold this machine's paths.
    unwanted = LEFTOVERS | (FETCHED_FOLDERS if built else frozenset())
    markers = LOCAL_MARKERS | (BUILD_MARKERS if built else frozenset())
    for path in sorted(top.iterdir()):
        # With `--out` naming the bot's own folder, the tournament's files lie among the bot's.
        if path.name in unwanted or path.name.startswith(TOURNAMENT_MARKER) or real(path) in barred:
            continue
        if path.is_symlink() or not path.is_dir():
            yield path
        elif not any(os.path.lexists(path / marker) for marker in markers):
            yield path
            yield from _walk(path, barred, built=built, depth=depth + 1)


class _Packer:
    """Writes a bot's files to a tar archive in memory, and leaves out the files that must not be sent."""

    def __init__(self, barred: Collection[Path], homes: Collection[Path] | None) -> None:
        """Start an empty archive. No file is read under `barred`, nor outside `homes` if those are given."""
        self._barred = barred
        self._homes = homes
        self._data = io.BytesIO()
        self._archive = tarfile.TarFile(fileobj=self._data, mode="w")

    def add(self, path: Path, folder: Path) -> None:
        if not path.is_symlink():
            if path.is_dir():
                self._archive.addfile(_member(path, tarfile.DIRTYPE, 0o755))
            self.add_content(path)
        elif real(path).is_relative_to(real(folder)):
            self._add_link(path, os.path.relpath(real(path), real(path.parent)))
        elif not self.add_content(path):
            self._add_link(path, str(real(path)))

    def _add_link(self, path: Path, target: str) -> None:
        member = _member(path, tarfile.SYMTYPE, 0o777)
        member.linkname = target
        self._archive.addfile(member)

    def add_content(self, path: Path) -> bool:
        inside = real(path).is_relative_to
        astray = self._homes is not None and not any(map(inside, self._homes))
        if astray or any(map(inside, self._barred)) or not os.path.isfile(path):
            return False
        status = path.stat()
        if self._data.tell() + status.st_size > MOST_BYTES:
            raise StartFailure(
                f"its files come to more than the {MOST_BYTES // 2**30} GiB that can be sent to a node; "
                "keep the large ones on a disk that the nodes share"
            )
        member = _member(path, tarfile.REGTYPE, stat.S_IMODE(status.st_mode) & 0o777 | stat.S_IWUSR)
        member.size, member.mtime = status.st_size, status.st_mtime
        with path.open("rb") as file:
            self._archive.addfile(member, file)
        return True

    def finish(self) -> bytes:
        self._archive.close()
        return self._data.getvalue()


def _member(path: Path, kind: bytes, mode: int) -> tarfile.TarInfo:
    member = tarfile.TarInfo(_under(Path(), str(path)))
    member.type, member.mode = kind, mode
    return member


def _under(home: Path, path: str) -> str:
    return str(home.joinpath(*Path(os.path.normpath(path)).parts[1:]))


def unpack(archive: bytes | memoryview, spec: BotSpec, home: Path) -> None:
    with tarfile.open(fileobj=io.BytesIO(archive)) as opened:
        # No filter is needed, because `pack` chose every name and put no file beneath a link.
        opened.extraction_filter = lambda member, _: member
        opened.extractall(home)
    Path(_under(home, spec.dir)).mkdir(parents=True, exist_ok=True)


def moved(spec: BotSpec, roots: Collection[str], home: Path) -> BotSpec:
    """Return the spec with its paths changed to point into `home`, where the bot was unpacked.

    The paths of files that were not sent are left unchanged.
    """

    def move(path: str) -> str:
        sent = os.path.isabs(path) and any(map(Path(os.path.normpath(path)).is_relative_to, roots))
        return _under(home, path) if sent else path

    return spec.with_paths(_under(home, spec.dir), move) if spec.dir else spec
