"""Reads a bot's output on a background thread, and timestamps each line.

The output is kept in memory and in a log file of limited size.
"""

import codecs
import contextlib
import os
import re
import select
import sys
import threading
import time
from datetime import UTC, datetime
from pathlib import Path

from brisca.safe_text import defused, printable

LOG_BYTES = 4 * 2**20
TAIL_BYTES = 4096
BYTES_A_SECOND = 4 * 2**20
"""The rate at which a bot's output is read. A bot that prints faster blocks on its own pipe."""

_READ_BYTES = 2**16
_RECENT_BYTES = 32 * 2**10
# This pause lets lines gather, so that a bot which prints a lot does not wake the thread for each line.
_LEAST_PAUSE = 0.01
_LINE_CHARACTERS = 400
_COLOUR = re.compile(rb"\x1b\[[0-9;]{0,20}m")


def _stamp() -> bytes:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z ").encode()


class LogFile:
    """A log file that drops its older half when it is full. Text that cannot be written is silently lost."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.Lock()

    def note(self, text: str) -> None:
        """Append a timestamped line from the referee, marked with [brisca], to the log."""
        self.append(_stamp() + f"[brisca] {printable(text)}\n".encode())

    def append(self, data: bytes) -> None:
        with self._lock, contextlib.suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                size = file.tell()
                if size + len(data) > LOG_BYTES:
                    file.seek(max(0, size - LOG_BYTES // 2))
                    kept = (file.read() + data)[-LOG_BYTES // 2 :]
                    data = b"[brisca] earlier output was dropped\n" + kept[kept.find(b"\n", 0, 4096) + 1 :]
                    file.truncate(0)
                file.write(data)


def end_of_log(path: Path, size: int) -> bytes:
    """Return the whole lines in the last `size` bytes of a log file, after a note if any are left out."""
    data = path.read_bytes()
    if len(data) <= size:
        return data
    return b"[brisca] earlier output is left out\n" + data[-size:].partition(b"\n")[2]


class Output:
    """Copies one process's output from a pipe to a log file, with the bot's access token masked.

    This object is responsible for closing the pipe.
    """

    def __init__(self, pipe: int, log: LogFile, secret: str = "") -> None:
        self._pipe = pipe
        self._log = log
        self._secret = secret.encode()
        # The event loop takes this lock, so it is never held while writing to disk.
        self._lock = threading.Lock()
        self._writing = threading.Lock()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held = b""
        self._in_line = False
        self._recent = b""
        self._unwritten = b""
        self._open = True
        self._reader = threading.Thread(target=self._drain, name="bot-output", daemon=True)
        if sys.platform != "win32":
            os.set_blocking(pipe, False)
        self._reader.start()

    def tail(self, lines: int) -> str:
        self._pull()
        with self._lock:
            recent = self._recent
        kept: list[str] = []
        room = TAIL_BYTES
        for raw in reversed(recent.splitlines()[-lines:] if lines > 0 else []):
            line = raw.decode(errors="replace")
            if len(line) > _LINE_CHARACTERS:
                line = f"{line[: _LINE_CHARACTERS // 2]} ... {line[-_LINE_CHARACTERS // 2 :]}"
            room -= len(line.encode()) + 1
            if room < 0:
                break
            kept.append(line)
        return "\n".join(reversed(kept))

    def recent(self) -> str:
        """Return the last 32 KiB of the output, with long lines left whole, for code that searches it."""
        with self._lock:
            return self._recent.decode(errors="replace")

    def finish(self) -> None:
        """Read the remaining output and write it to the log.

        This does not wait for the pipe to close, because a stray child process may be holding it open.
        """
        if sys.platform == "win32":
            self._reader.join(1)
        # Sixteen reads empty the largest pipe that a process can ask for.
        for _ in range(16):
            if not self._pull():
                break
        with self._lock:
            self._open = False
            self._record(self._held + self._decoder.decode(b"", final=True).encode())
            self._held = b""
            if self._in_line:
                self._record(b"\n")
        self._write()

    def _drain(self) -> None:
        while self._open:
            self._await_output()
            if written := self._write():
                time.sleep(max(_LEAST_PAUSE, written / BYTES_A_SECOND))
        with self._lock:
            os.close(self._pipe)

    if sys.platform == "win32":

        def _await_output(self) -> None:
            data = os.read(self._pipe, _READ_BYTES)
            with self._lock:
                self._take(data)

        def _pull(self) -> bool:
            return False  # On Windows, a pipe can only be read by blocking.

    else:

        def _await_output(self) -> None:
            poll = select.poll()
            poll.register(self._pipe, select.POLLIN)
            poll.poll(1000)
            self._pull()

        def _pull(self) -> bool:
            with self._lock, contextlib.suppress(BlockingIOError):
                if self._open:
                    self._take(os.read(self._pipe, _READ_BYTES))
                    return self._open
            return False

    def _take(self, data: bytes) -> None:
        if not data:
            self._open = False
            return
        data = self._held + defused(self._decoder.decode(_COLOUR.sub(b"", data).replace(b"\r", b""))).encode()
        held = 0
        if secret := self._secret:
            data = data.replace(secret, b"[token]")
            # The rest of a token may come with the next read.
            held = next((size for size in range(len(secret) - 1, 0, -1) if data.endswith(secret[:size])), 0)
        self._held = data[len(data) - held :]
        self._record(data[: len(data) - held])

    def _record(self, data: bytes) -> None:
        if not data:
            return
        stamp = _stamp()
        text = (b"" if self._in_line else stamp) + data[:-1].replace(b"\n", b"\n" + stamp) + data[-1:]
        self._in_line = not data.endswith(b"\n")
        self._unwritten = (self._unwritten + text)[-LOG_BYTES:]
        self._recent = (self._recent + text[-_RECENT_BYTES:])[-_RECENT_BYTES:]

    def _write(self) -> int:
        with self._writing:
            with self._lock:
                data, self._unwritten = self._unwritten, b""
            if data:
                self._log.append(data)
            return len(data)
