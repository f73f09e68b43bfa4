"""Records a digest of each of a bot's program files, and finds out later whether any has changed."""

import functools
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from brisca.config.spec import BotSpec, Entrant
from brisca.house_bots import HOUSE_PLAY
from brisca.launching.failure import StartFailure
from brisca.launching.mounts import real
from brisca.launching.program import program_files
from brisca.text import listed

_ALWAYS_HASHED = 2**20
_HOUSE = "brisca-referee"
_MOST_BYTES = 8 * 2**30
_MOST_HASHED = 2**28


def snapshot(spec: BotSpec, ignore: Sequence[Path] = (), *, read_only: bool = False) -> dict[str, str]:
    """Return a hash of each of the bot's code files, by file name, so that later changes can be detected.

    Data files are included too if the bot came in an archive, or with `read_only`, which says that the
    sandbox keeps the bot from changing them. Raises StartFailure if the bot's files are too many or too
    large.
    """
    if spec.kind == "house":
        return {_HOUSE: HOUSE_PLAY[spec.run[0]]}
    if spec.remote or spec.problem:
        return {}
    skipped = [] if spec.archive else list(map(real, ignore))
    files = sorted(program_files(spec, read_only=read_only or bool(spec.archive)))
    files = [file for file in files if not any(map(real(file).is_relative_to, skipped))]
    if sum(size for file in files if (size := _size(file)) <= _MOST_HASHED) > _MOST_BYTES:
        raise StartFailure(f"its files come to more than {_MOST_BYTES // 2**30} GiB, which is the limit")
    return {name_of(file, spec.dir): digest for file in files if (digest := _digest(file))}


def name_of(file: Path, folder: str) -> str:
    """Return the key under which a file's hash is recorded.

    The key is the file's path relative to `folder`, or its whole path if it is outside that folder.
    """
    return str(file.relative_to(folder) if file.is_relative_to(folder) else file)


def _size(file: Path) -> int:
    return os.path.getsize(file) if os.path.isfile(file) else 0


def changes(spec: BotSpec, snapshot: dict[str, str]) -> list[str]:
    """Return the names of the bot's files that have changed or disappeared since they were hashed.

    `snapshot` maps each file's name to its earlier hash.
    """
    if spec.kind == "house":
        now = HOUSE_PLAY[spec.run[0]]
        was = snapshot.get(_HOUSE, now)
        return [] if was == now else [f"{_HOUSE} {was} (now {now})"]
    return [name for name, digest in snapshot.items() if _digest(Path(spec.dir, name)) != digest]


def change_of(entrant: Entrant, *, before_build: bool = False) -> str | None:
    """Describe how a bot's files have changed since it entered the tournament, or return None if they have
    not.

    The text is worded to follow the bot's name in a sentence. New source files count as a change only with
    `before_build`, because a build may compile whatever it finds.
    """
    spec, known = entrant.spec, entrant.program
    files = changes(spec, known) if known else []
    if known and before_build and spec.build and not spec.archive:
        try:
            files += sorted(
                {name_of(file, spec.dir) for file in program_files(spec) if file.is_file()} - {*known}
            )
        except StartFailure as failure:
            files.append(str(failure))
    return f"has changed on disk since it entered ({listed(files, 3)})" if files else None


def _digest(file: Path) -> str | None:
    try:
        if not file.is_file():
            return None
        status = file.stat()
        if status.st_size > _MOST_HASHED:
            return f"{status.st_size} bytes, written at {status.st_mtime_ns}"
        if status.st_size <= _ALWAYS_HASHED:
            return _hash(file, status.st_size)
        return _remembered_hash(file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    except OSError:
        return None


def _hash(file: Path, size: int) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as opened:
        # The read stops at the stated size, because a link into /proc may name a file that never ends.
        for _ in range(0, size, 2**20):
            digest.update(opened.read(2**20))
    return digest.hexdigest()


@functools.lru_cache(maxsize=4096)
def _remembered_hash(file: Path, size: int, *times: int) -> str:
    return _hash(file, size)
