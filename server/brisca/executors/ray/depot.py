"""Where a node keeps one run's bots. Each is unpacked and built there once, whichever task comes first."""

import asyncio
import contextlib
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from brisca.bots import program
from brisca.bots.launcher import Launcher
from brisca.errors import BriscaError
from brisca.executors.ray import parcel
from brisca.tournament.schedule import Entry

_LOCK_SECONDS = 0.1


class Delivery(NamedTuple):
    """A bot as the coordinator knows it, and its parcel."""

    entry: Entry
    roots: tuple[str, ...]
    archive: memoryview


def depot_folder(tournament_key: str, node_id: str) -> Path:
    """The same for each run of a tournament, so that a resumed one clears away what a killed one left."""
    name = hashlib.sha256(f"{tournament_key} {node_id}".encode()).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"brisca-node-{name}")


class Depot:
    def __init__(self, folder: Path, run: str) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        if hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():
            raise BriscaError(f"{folder} belongs to another user")
        self.folder = folder / run
        self.folder.mkdir(exist_ok=True)

    def local(self, delivery: Delivery) -> Entry:
        entry = delivery.entry
        return Entry(entry.number, parcel.moved(entry.spec, delivery.roots, self._path(entry)))

    def proof(self, entry: Entry) -> Path:
        """It exists once the bot has said hello on this node."""
        return self._path(entry, ".started")

    async def install(self, delivery: Delivery, launcher: Launcher, *, sandboxed: bool) -> Entry:
        """The bot, ready to start and held to its program as it was built. Raises StartFailure."""
        entry = self.local(delivery)
        home, record = self._path(entry), self._path(entry, ".json")
        async with _locked(self._path(entry, ".lock")):
            if not record.exists():
                shutil.rmtree(home, ignore_errors=True)
                parcel.unpack(delivery.archive, delivery.entry.spec, home)
                await launcher.build(entry.spec)
                draft = record.with_suffix(".new")
                draft.write_text(json.dumps(program.snapshot(entry.spec, read_only=sandboxed)))
                draft.replace(record)
        return replace(entry, program=json.loads(record.read_text()))

    def _path(self, entry: Entry, suffix: str = "") -> Path:
        return self.folder / f"{entry.number}{suffix}"


@contextlib.asynccontextmanager
async def _locked(path: Path) -> AsyncIterator[None]:
    """Against other processes. The lock ends with its holder, however that dies."""
    import filelock

    lock = filelock.FileLock(path)
    while True:
        try:
            lock.acquire(blocking=False)
            break
        except filelock.Timeout:
            await asyncio.sleep(_LOCK_SECONDS)
    try:
        yield
    finally:
        lock.release()
