"""Supports the code editor on a team's web page.

This module chooses the file that the editor opens with, and checks the syntax of the code that the team
types.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool

from brisca.arena.folder import ArenaFolder
from brisca.config.arena_settings import MOST_DRAFT_BYTES
from brisca.errors import UsageError
from brisca.new_bot import TEMPLATES, template_files
from brisca.records.teams import Version

_MOST_PARSERS = 4
_PARSE_SECONDS = 5
_PARSE = """
import ast, json, sys
try:
    ast.parse(sys.stdin.buffer.read())
except SyntaxError as error:
    print(json.dumps([error.lineno or 1, error.msg]))
"""


class EditorFile(NamedTuple):
    """The source code that the web page's code editor opens with.

    The editor ignores it if the browser has saved earlier edits.
    """

    source: str
    version: int
    """The version number of the team's submitted bot that the code comes from, or 0 for the example bot."""


def starter_file() -> EditorFile:
    template = TEMPLATES["python"]
    return EditorFile(template_files(template)[Path(template.strategy)].read_text(encoding="utf-8"), 0)


def latest_file(folder: ArenaFolder, active: Version | None) -> EditorFile:
    """Return the code to show in a team's code editor.

    `active` is the submitted version of the team's bot that currently plays for it. Its code is returned if
    it is a single Python file. Otherwise the code of the example bot is returned.
    """
    if active is None or active.spec.kind != "python" or active.spec.stdio:
        return starter_file()
    home, script = folder.unpacked / active.digest, Path(active.spec.run[0]).name
    # A draft is played and submitted alone, so it must need no other file and no setting.
    unneeded = {name.parts[0] for name in template_files(TEMPLATES["python"])} - {
        "requirements.txt",
        "bot.py",
    }
    file = home / script
    try:
        names = {name for name in os.listdir(home) if not name.startswith((".", "__pycache__"))}
        if names - unneeded != {script} or active.spec.run[1:] or active.spec.env:
            return starter_file()
        # Refuse a symlink, because the team's build could have pointed it at any file on this machine.
        if not file.is_symlink() and file.is_file() and file.stat().st_size <= MOST_DRAFT_BYTES:
            return EditorFile(file.read_text(encoding="utf-8-sig"), active.number)
    except (OSError, UnicodeDecodeError):
        pass
    return starter_file()


class DraftChecker:
    """Checks the syntax of a draft, which is the bot code that a team has typed into the browser's editor.

    Code that cannot run at all is refused, so that it does not use up one of the team's test runs or
    submissions. The check is only a convenience, so requests never queue for it. It is skipped when the
    checker is busy, and the error is then found when the code runs in the sandbox.
    """

    def __init__(self) -> None:
        self._teams: set[str] = set()
        """The names of the teams whose code is having its syntax checked right now."""

    async def check(self, team: str, source: str) -> None:
        if not source.strip():
            raise UsageError("The editor is empty.")
        if len(data := source.encode(errors="replace")) > MOST_DRAFT_BYTES:
            raise UsageError(
                f"A draft may have {MOST_DRAFT_BYTES // 2**10} KiB. Upload a larger bot as a file."
            )
        if team in self._teams or len(self._teams) >= _MOST_PARSERS:
            return
        self._teams.add(team)
        try:
            await run_in_threadpool(_parse, data)
        finally:
            self._teams.remove(team)


def _parse(source: bytes) -> None:
    """Raise UsageError if the Python source has a syntax error.

    Parsing runs none of the code, but hostile input can crash or stall the parser, so it runs in a separate
    process.
    """
    words = [sys.executable, "-I", "-S", "-c", _PARSE]
    try:
        done = subprocess.run(words, input=source, capture_output=True, timeout=_PARSE_SECONDS)
    except subprocess.TimeoutExpired:
        return
    if done.stdout:
        line, message = json.loads(done.stdout)
        raise UsageError(f"Line {line} has a syntax error: {message}. Nothing was played or submitted.")
