"""Packs teams' code into one zip file, which is streamed to the organiser's browser as it is built."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from brisca.arena.client import ArenaClient
from brisca.arena.code_download import WantedCode, download_code
from brisca.safe_text import printable


class _Pipe(io.RawIOBase):
    """An in-memory file that cannot seek. `take` removes and returns what has been written so far."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: Any) -> int:
        self._written += data
        return len(data)

    def take(self) -> bytes:
        taken, self._written = bytes(self._written), bytearray()
        return taken


def code_zip(folder: Path, wanted: list[WantedCode]) -> Iterator[bytes]:
    """Yield the chunks of a zip file that has one folder of bot code for each team.

    If a team's code cannot be downloaded, its folder holds a text file that says why.
    """
    pipe = _Pipe()
    with (
        ArenaClient(folder) as arena,
        tempfile.TemporaryDirectory() as scratch,
        zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive,
    ):
        for code, problem in download_code(arena, wanted, Path(scratch)):
            home = Path(scratch, code.folder_name)
            if problem:
                archive.writestr(
                    f"{code.folder_name}/NOT-DOWNLOADED.txt", f"Version {code.version}: {problem}\n"
                )
            for file in sorted(home.rglob("*")):
                if file.is_file() and not file.is_symlink():
                    # On Windows, a backslash in a team's file name could lead out of the team's folder.
                    name = printable(file.relative_to(scratch).as_posix()).replace("\\", "_")
                    archive.write(file, name)
                    yield pipe.take()
            shutil.rmtree(home, ignore_errors=True)
    yield pipe.take()
