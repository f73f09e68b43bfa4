"""Lists and reads an untrusted .zip or .tar.gz file, with limits on the time and memory that it may take."""

import contextlib
import gzip
import io
import stat
import struct
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Any, Literal, NamedTuple

MOST_BYTES = 256 * 2**20
MOST_UNPACKED = 2**30
MOST_MEMBERS = 50_000
_LONGEST_NAME = 1024
_ZIP_INDEX_BYTES = 16 * 2**20
_TAR_HEADER_BYTES = 16 * 2**10
_LISTING_SECONDS = 20
_CHUNK = 2**20
_UNIX = 3
_ENCRYPTED, _UTF_8 = 0x1, 0x800
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, struct.error),
    *(EOFError, ValueError, IndexError, OverflowError, NotImplementedError),
)


class BadArchive(Exception):
    """An archive cannot be used. The text is written to follow the archive's name, as in "is empty"."""


class Member(NamedTuple):
    """One file, folder or link of an archive or of a folder."""

    name: str
    kind: Literal["file", "folder", "link", "hard link", "alias", "special"]
    """What this archive entry is.

    An "alias" is a symbolic link that the referee adds to give a file a second name. It is skipped if a file
    already has that name.
    """
    size: int
    executable: bool
    target: str
    """The path that this archive entry points to, if the entry is a link."""
    chunks: Callable[[], Iterator[bytes]]
    """A function that yields the file's content in chunks of bytes.

    The files of an archive are quickest to read in the order in which the archive lists them.
    """
    modified: float
    """The Unix time at which this archive entry was last modified, as recorded when it was packed."""


class _Rationed:
    """A wrapper around a file that raises BadArchive once more than `ration` bytes have been read.

    It is needed because zipfile and tarfile would read a header of any size into memory.
    """

    def __init__(self, file: IO[bytes] | gzip.GzipFile, ration: int | None) -> None:
        self.ration = ration
        self._file = file

    def read(self, size: int = -1) -> bytes:
        if self.ration is None:
            return self._file.read(size)
        data = self._file.read(self.ration + 1 if not 0 <= size <= self.ration else size)
        self.ration -= len(data)
        if self.ration < 0:
            raise BadArchive("has a list of files, or a header, that is far too large")
        return data

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)


class Deadline:
    """A limit on the CPU time that the current thread may spend on examining an untrusted archive.

    `check` raises BadArchive once the time is used up.
    """

    def __init__(self, entries: int = 1) -> None:
        self._seconds = _LISTING_SECONDS * entries
        self._end = time.thread_time() + self._seconds

    def check(self) -> None:
        if time.thread_time() > self._end:
            raise BadArchive(f"takes more than {self._seconds} s to examine, which is the limit")


@contextlib.contextmanager
def members_of(file: IO[bytes], entries: int = 1) -> Iterator[list[Member]]:
    """Open an archive, and yield a list of its files, folders and links, which are readable in the block.

    `entries` is the number of bots that the archive may hold, and the size limits for one bot are multiplied
    by it. Raises BadArchive, even for damage that is found only while the block reads the files.
    """
    size = file.seek(0, io.SEEK_END)
    if size > MOST_BYTES * entries:
        raise BadArchive(f"is larger than {MOST_BYTES * entries // 2**20:,} MiB, which is the limit")
    file.seek(0)
    start = file.read(2)
    file.seek(0)
    if start not in (b"PK", b"\x1f\x8b"):
        what = "is not a zip or a gzipped tar file, whatever its name says" if size else "is empty"
        raise BadArchive(f"{what}: make the archive again")
    try:
        yield list(within_limits(_of_zip(file, entries) if start == b"PK" else _of_tar(file), entries))
    except _DAMAGE as error:
        raise BadArchive(f"is damaged or cut short ({str(error)[:120]}): make the archive again") from None


def within_limits(members: Iterable[Member], entries: int = 1) -> Iterator[Member]:
    """Yield an archive's files, and raise BadArchive once they are too many or too large.

    `entries` is the number of bots that the archive may hold, and the limits for one bot are multiplied by
    it.
    """
    unpacked, deadline = 0, Deadline(entries)
    most_members, most_unpacked = MOST_MEMBERS * entries, MOST_UNPACKED * entries
    leave_out = "which is the limit: leave out what the bot does not need"
    for number, member in enumerate(members, 1):
        unpacked += member.size
        if number > most_members:
            raise BadArchive(f"holds more than {most_members:,} files and folders, {leave_out}")
        if unpacked > most_unpacked or member.size < 0:
            raise BadArchive(f"unpacks to more than {most_unpacked // 2**20:,} MiB, {leave_out}")
        # In a download of many entries, a long path is refused later, so that only the entry that has it
        # fails.
        if entries == 1 and max(len(member.name), len(member.target)) > _LONGEST_NAME:
            raise BadArchive(f"holds a path of more than {_LONGEST_NAME:,} characters, which is the limit")
        deadline.check()
        yield member


def _of_zip(file: IO[bytes], entries: int) -> Iterator[Member]:
    rationed = _Rationed(file, _ZIP_INDEX_BYTES * entries)
    archive = zipfile.ZipFile(rationed)
    rationed.ration = None

    def chunks(info: zipfile.ZipInfo) -> Iterator[bytes]:
        with archive.open(info) as content:
            yield from iter(partial(content.read, _CHUNK), b"")

    for info in archive.infolist():
        if info.flag_bits & _ENCRYPTED:
            raise BadArchive("has a password: make the archive again without one")
        # zipfile would decompress the other methods with no limit on memory.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BadArchive("uses an unusual compression: make the archive again with the standard, Deflate")
        if info.header_offset < 0:
            raise zipfile.BadZipFile("a file lies before its start")
        name, mode = info.filename, info.external_attr >> 16 if info.create_system == _UNIX else 0
        if not info.flag_bits & _UTF_8 and info.filename == info.orig_filename:
            # macOS writes names in UTF-8 without setting the flag for it. Windows is assumed to use its code
            # page for Western Europe.
            name = name.encode("cp437").decode("utf-8" if info.create_system == _UNIX else "cp850", "replace")
        modified = time.mktime((*info.date_time, 0, 0, -1))
        member = Member(name, "file", info.file_size, bool(mode & 0o100), "", partial(chunks, info), modified)
        if stat.S_ISLNK(mode):
            yield member._replace(kind="link", target=next(chunks(info), b"").decode(errors="replace"))
        else:
            yield member._replace(kind="folder") if name.endswith(("/", "\\")) else member


def _of_tar(file: IO[bytes]) -> Iterator[Member]:
    stream = gzip.GzipFile(fileobj=file)
    rationed = _Rationed(stream, _TAR_HEADER_BYTES)
    archive: Any = tarfile.TarFile(fileobj=rationed, encoding="utf-8", errors="replace")

    def chunks(offset: int, size: int) -> Iterator[bytes]:
        stream.seek(offset)
        for start in range(0, size, _CHUNK):
            yield stream.read(min(_CHUNK, size - start))

    while info := archive.next():
        content = partial(chunks, info.offset_data, info.size)
        member = Member(
            info.name, "special", info.size, bool(info.mode & 0o100), info.linkname, content, info.mtime
        )
        if info.isreg() and not info.issparse():
            yield member._replace(kind="file")
        elif info.isdir():
            yield member._replace(kind="folder")
        elif info.issym() or info.islnk():
            yield member._replace(kind="link" if info.issym() else "hard link")
        else:
            yield member
        archive.members.clear()
        archive.pax_headers.clear()
        rationed.ration = _TAR_HEADER_BYTES
    # Reading past the tar file's padding makes gzip verify its checksum.
    stream.read(_CHUNK)
