"""Defines where an arena keeps its files. It uses a tournament's folder layout, with a few more files."""

import json
import os
import re
from dataclasses import asdict
from pathlib import Path
from typing import Any

from brisca.config.files import read_text
from brisca.config.options import Listening
from brisca.errors import UsageError
from brisca.filenames import logs_of, safe_file_name
from brisca.records import database
from brisca.records.folder import Folder, write_whole
from brisca.referee.tokens import new_token

_SHORTEST_TOKEN = 16


class ArenaFolder(Folder):
    """The paths within an arena's folder, and the reading and writing of its small files."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.settings = path / "arena.toml"
        self.admin_token = path / "admin.token"
        self.listening = path / "listening.json"
        self.uploads = path / "uploads"
        self.sources = path / "sources"
        self.building = path / ".building"
        self.removed = self.building / "removed"
        """The directory to which a bot's built files are moved before they are deleted.

        If the arena is killed during the deletion, no half-deleted bot is left where it could be run.
        """
        self.writing_lock = self.building / ".lock"
        """The lock file that a build holds from when it checks the free disk space until it has written its
        files.

        The lock keeps two builds from counting on the same free space.
        """
        self.removing_lock = self.sources / ".lock"
        """The lock file that a running backup holds, so that no bot's built files are deleted during the
        copy.
        """
        self.sessions = path / "sessions.db"
        self.origin = path / "origin.json"
        """The file in which a backup records where and when it was copied from. See `restoring.py`."""
        self._languages = path / ".languages"
        self._local_address = path / ".local-address"

    def has_been_served(self) -> bool:
        """Return whether `brisca serve` has run in this folder."""
        return os.path.exists(self.admin_token)

    def source(self, team: str, version: int) -> Path:
        """Return the path of the source archive that the team uploaded as this version of its bot.

        The file does not exist for a bot that was uploaded under Brisca 0.2.0, which kept only the built
        files.
        """
        return self.sources / f"{safe_file_name(team)}.v{version}.upload"

    def version_logs(self, team: str) -> list[tuple[int, str, Path]]:
        """Return the log files of the team's submitted bots, newest version first.

        Each item has the version's number, the label in the file's name (which begins with "v3-" for version
        3), and the file's path.
        """
        logs = (
            (re.match(r"v(\d+)-", label), label, file) for label, file in logs_of(self.logs, team).items()
        )
        found = [(int(version[1]), label, file) for version, label, file in logs if version]
        return sorted(found, key=lambda log: (-log[0], log[1]))

    def draft_logs(self, team: str, draft: str = "") -> list[Path]:
        """Return the log files of a draft, which is unsubmitted code that the team ran from its editor.

        If `draft` is empty, the logs of all the team's drafts are returned.
        """
        return [
            file for label, file in logs_of(self.logs, team).items() if label.startswith(f"draft-{draft}")
        ]

    def record_languages(self, languages: list[str]) -> None:
        write_whole(self._languages, " ".join(languages) + "\n")

    def languages(self) -> list[str]:
        """Return the languages whose starter projects the arena was able to build when it last started."""
        return read_text(self._languages).split() if self._languages.exists() else ["python"]

    def refuse_a_tournament(self) -> None:
        """Raise UsageError if the folder holds a tournament of `brisca run` and not an arena.

        The bots of such a tournament can be arbitrary commands, which an arena must never run.
        """
        if os.path.isfile(self.database):
            with self.open() as store:
                if not store.is_arena():
                    raise UsageError(
                        f"{self.path} holds a tournament of `brisca run`. Give the arena a folder of its own."
                    )

    def make(self) -> None:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make the folder {self.path}: {error.strerror}") from None

    def initialise(self) -> bool:
        """Create the database and the admin token if they are missing, and return whether the token is new.

        The caller must hold the folder's lock.
        """
        if not self.database.exists():
            database.create(self.database)
        if new := not self.admin_token.exists():
            write_whole(self.admin_token, new_token() + "\n", private=True)
        return new

    def read_admin_token(self) -> str:
        token = read_text(self.admin_token).strip()
        if len(token) < _SHORTEST_TOKEN or not all("!" <= char <= "~" for char in token):
            raise UsageError(
                f"{self.admin_token} must hold one word of at least {_SHORTEST_TOKEN} ASCII characters. "
                "Delete it, and `brisca serve` makes a new one."
            )
        return token

    def last_listening(self) -> Listening:
        if not os.path.exists(self.listening):
            return Listening()
        try:
            fields: dict[str, Any] = json.loads(read_text(self.listening))
            return Listening(**{**fields, "address": str(fields["address"])})
        except (ValueError, TypeError, KeyError):
            raise UsageError(f"{self.listening} is damaged. Delete it, and give --listen again.") from None

    def publish(self, listening: Listening, local_address: str) -> None:
        """Write the files that say where the arena is listening.

        The `address` file is written last, so a process that sees it can rely on the other files.
        """
        write_whole(self.listening, json.dumps(asdict(listening), indent=2) + "\n")
        write_whole(self._local_address, local_address + "\n")
        write_whole(self.address, listening.address + "\n")

    def forget_local_address(self) -> None:
        """Delete the file in which an earlier run of the arena recorded its address for local clients.

        Otherwise a client could read the stale address before this run has written its own.
        """
        self._local_address.unlink(missing_ok=True)

    def is_open(self) -> bool:
        """Return whether an arena is running in this folder, and has begun to take calls."""
        return self.has_referee() and self._local_address.exists()

    def local_address(self) -> str:
        """Return the address at which programs on this machine can reach the running arena without TLS."""
        if not os.access(self.admin_token, os.R_OK):
            raise UsageError(
                f"cannot read {self.admin_token}: give the arena's folder, as the user that serves it"
            )
        # Another program may have taken a stopped arena's port, and would then be sent the admin token.
        if not self.is_open():
            raise UsageError(f"no arena is running in {self.path}. Start it with: brisca serve {self.path}")
        return read_text(self._local_address).strip()
