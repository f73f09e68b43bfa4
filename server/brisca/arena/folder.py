"""An arena's folder: a tournament's, with a few more files."""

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
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.settings = path / "arena.toml"
        self.admin_token = path / "admin.token"
        self.listening = path / "listening.json"
        self.uploads = path / "uploads"
        self.sources = path / "sources"
        self.building = path / ".building"
        self.removed = self.building / "removed"
        """Built files are moved here before they are deleted, so that a kill never leaves half a version."""
        self.writing_lock = self.building / ".lock"
        """A builder holds this lock from when it finds room on the disk until it has filled that room."""
        self.removing_lock = self.sources / ".lock"
        """A backup holds this lock, so that no version's built files are removed while it copies them."""
        self.sessions = path / "sessions.db"
        self._languages = path / ".languages"
        self._local_address = path / ".local-address"

    def has_been_served(self) -> bool:
        """Whether `brisca serve` has run in this folder."""
        return os.path.exists(self.admin_token)

    def source(self, team: str, version: int) -> Path:
        """The archive that the team submitted. A version that 0.2.0 accepted has only its built folder."""
        return self.sources / f"{safe_file_name(team)}.v{version}.upload"

    def version_logs(self, team: str) -> list[tuple[int, str, Path]]:
        """What its hosted bot has printed at play: each log's version, label and file, the latest first."""
        logs = (
            (re.match(r"v(\d+)-", label), label, file) for label, file in logs_of(self.logs, team).items()
        )
        found = [(int(version[1]), label, file) for version, label, file in logs if version]
        return sorted(found, key=lambda log: (-log[0], log[1]))

    def draft_logs(self, team: str, draft: str = "") -> list[Path]:
        """What a team's draft printed in its trial. With no `draft`, the logs of all the team's drafts."""
        return [
            file for label, file in logs_of(self.logs, team).items() if label.startswith(f"draft-{draft}")
        ]

    def record_languages(self, languages: list[str]) -> None:
        write_whole(self._languages, " ".join(languages) + "\n")

    def languages(self) -> list[str]:
        """The languages whose starters the arena found that it can build, when it last started."""
        return read_text(self._languages).split() if self._languages.exists() else ["python"]

    def refuse_a_tournament(self) -> None:
        """Its entrants are the organiser's commands, which an arena never runs."""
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
        """Add what is missing, and say whether the admin token is new. The caller holds the lock."""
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
        """`address` comes last: whoever sees it may rely on the others."""
        write_whole(self.listening, json.dumps(asdict(listening), indent=2) + "\n")
        write_whole(self._local_address, local_address + "\n")
        write_whole(self.address, listening.address + "\n")

    def forget_local_address(self) -> None:
        """Once the lock is held, a local address that is left over must not be taken for this arena's."""
        self._local_address.unlink(missing_ok=True)

    def is_open(self) -> bool:
        """Whether an arena is running in this folder, and has begun to take calls."""
        return self.has_referee() and self._local_address.exists()

    def local_address(self) -> str:
        """Where this machine reaches the running arena with no TLS, whatever name its certificate has."""
        if not os.access(self.admin_token, os.R_OK):
            raise UsageError(
                f"cannot read {self.admin_token}: give the arena's folder, as the user that serves it"
            )
        # Anyone may have a stopped arena's port by now, and would be sent the admin token.
        if not self.is_open():
            raise UsageError(f"no arena is running in {self.path}. Start it with: brisca serve {self.path}")
        return read_text(self._local_address).strip()
