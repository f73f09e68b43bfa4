"""The `brisca run` that referees a person's matches."""

import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any

from brisca.client.channel import Endpoint
from brisca.errors import BriscaError, UsageError
from brisca.records.folder import Folder

PERSON = "you"
_STOP_SECONDS = 10


class Referee:
    def __init__(self, folder: Folder, process: subprocess.Popen[bytes], messages: IO[bytes]) -> None:
        self.folder = folder
        self.process = process
        self._messages = messages

    def endpoint(self) -> Endpoint:
        """Wait until it listens."""
        files = self.folder.address, self.folder.token_file(PERSON)
        while not all(file.exists() for file in files):
            if self.process.poll() is not None:
                raise self.failure()
            time.sleep(0.02)
        address, token = (file.read_text(encoding="utf-8").strip() for file in files)
        return Endpoint(address, token)

    def failure(self) -> BriscaError:
        """Why it ended early, in its own words."""
        status = self.process.wait()
        self._messages.seek(0)
        said = f"\n{self._messages.read().decode(errors='replace')}".rpartition("\nbrisca: ")[2]
        # Playing on without the only opponent is no cure here.
        said = "\n".join(line for line in said.strip().splitlines() if "--keep-going" not in line)
        if "logs/" in said:
            said += f"\nThe logs are under {self.folder.path}."
        return (UsageError if status == UsageError.exit_status else BriscaError)(
            said or "the referee stopped"
        )


@contextmanager
def refereeing(bot: str, folder: Folder, settings: Mapping[str, Any]) -> Iterator[Referee]:
    """`settings` are named as the flags of `brisca run` are, with underscores."""
    flags = [_flag(name.replace("_", "-"), value) for name, value in settings.items()]
    # With no clock, the join time is what ends the referee if this process is killed.
    fixed = ["--move-time=none", "--join-time=30s", f"--out={folder.path}", "--", f"{PERSON}=remote", bot]
    with (
        tempfile.TemporaryFile() as messages,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "brisca", "run", *flags, *fixed],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=messages,
            start_new_session=True,
        ) as process,
    ):
        try:
            yield Referee(folder, process, messages)
        finally:
            process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            try:
                process.wait(_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()


def _flag(name: str, value: object) -> str:
    if isinstance(value, bool):
        return f"--{name}" if value else f"--no-{name}"
    return f"--{name}={value}"
