"""Writes referee.log as JSON Lines, on a separate thread so that no match waits for the disk."""

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Iterator
from logging.handlers import RotatingFileHandler
from pathlib import Path

import structlog
from structlog.typing import FilteringBoundLogger

MOST_BYTES = 64 * 2**20
OLD_FILES = 5
_WRITE_SECONDS = 0.2
_MOST_UNWRITTEN = 100_000


class _File(RotatingFileHandler):
    """A rotating log file that ignores errors in writing."""

    def handleError(self, record: logging.LogRecord) -> None:
        """Ignore the error. If the disk is full, the database reports that."""


class _Lines:
    """A logger for structlog that buffers lines in memory, until a thread writes them to the file."""

    def __init__(self, file: _File) -> None:
        self._file = file
        self._lines: deque[str] = deque(maxlen=_MOST_UNWRITTEN)
        self.info = self.error = self._lines.append
        self.closing = threading.Event()

    def write_until_closed(self) -> None:
        last = False
        while not last:
            last = self.closing.wait(_WRITE_SECONDS)
            if lines := [self._lines.popleft() for _ in range(len(self._lines))]:
                self._file.emit(logging.makeLogRecord({"msg": "\n".join(lines)}))
        with contextlib.suppress(OSError):
            self._file.close()


@contextlib.contextmanager
def referee_log(path: Path, *, rotate: bool = False) -> Iterator[FilteringBoundLogger]:
    most_bytes = MOST_BYTES if rotate else 0
    lines = _Lines(_File(path, maxBytes=most_bytes, backupCount=OLD_FILES, encoding="utf-8", delay=True))
    writer = threading.Thread(target=lines.write_until_closed, name="log", daemon=True)
    writer.start()
    try:
        yield structlog.wrap_logger(
            lines,
            processors=[
                structlog.processors.TimeStamper(fmt="iso"),
                structlog.processors.format_exc_info,
                structlog.processors.JSONRenderer(),
            ],
        ).bind()
    finally:
        lines.closing.set()
        writer.join()
