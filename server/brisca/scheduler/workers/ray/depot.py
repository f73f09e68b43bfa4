"""Keeps one run's bots on a cluster's node. The first task that needs a bot unpacks and builds it."""

import hashlib
import json
import os
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import filelock

from brisca.config.spec import Entrant
from brisca.errors import BriscaError
from brisca.launching.launcher import Launcher
from brisca.launching.snapshot import snapshot
from brisca.scheduler.workers.ray import parcel


class Delivery(NamedTuple):
    """A bot as it is sent to a node: the entrant, the original paths of its files, and their archive."""

    entrant: Entrant
    roots: tuple[str, ...]
    archive: memoryview


def depot_folder(tournament_key: str, node_id: str) -> Path:
    """Return the temporary folder in which a node keeps the bots of a tournament.

    Every run of a tournament gets the same folder, so a resumed run clears away what a killed run left.
    """
    name = hashlib.sha256(f"{tournament_key} {node_id}".encode()).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"brisca-node-{name}")


class Depot:
    """The folder in which one node keeps the bots of one run."""

    def __init__(self, folder: Path, run: str) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        if hasattr(os, "getuid") and folder.lstat().st_uid != os.getuid():
            raise BriscaError(f"{folder} belongs to another user")
        self.folder = folder / run
        self.folder.mkdir(exist_ok=True)

    def local(self, delivery: Delivery) -> Entrant:
        entrant = delivery.entrant
        return Entrant(entrant.number, parcel.moved(entrant.spec, delivery.roots, self._path(entrant)))

    def proof(self, entrant: Entrant) -> Path:
        """Return the path of a marker file that exists once the bot has started on this node."""
        return self._path(entrant, ".started")

    async def install(self, delivery: Delivery, launcher: Launcher, *, sandboxed: bool) -> Entrant:
        """Unpack and build the bot unless this node already has, and return the entrant ready to start.

        The entrant's `program` field records the state of its files as they were built. StartFailure is
        raised if the build fails.
        """
        entrant = self.local(delivery)
        home, record = self._path(entrant), self._path(entrant, ".json")
        async with filelock.AsyncFileLock(self._path(entrant, ".lock")):
            if not record.exists():
                shutil.rmtree(home, ignore_errors=True)
                parcel.unpack(delivery.archive, delivery.entrant.spec, home)
                await launcher.build(entrant.spec)
                draft = record.with_suffix(".new")
                draft.write_text(json.dumps(snapshot(entrant.spec, read_only=sandboxed)))
                draft.replace(record)
        return replace(entrant, program=json.loads(record.read_text()))

    def _path(self, entrant: Entrant, suffix: str = "") -> Path:
        return self.folder / f"{entrant.number}{suffix}"
