"""What the editor on a team's page needs: the file that it opens on, and a check of a draft's syntax."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from brisca.arena.folder import ArenaFolder
from brisca.config.arena_settings import MOST_DRAFT_BYTES
from brisca.errors import UsageError
from brisca.new_bot import TEMPLATES, template_files
from brisca.records.teams import Version

_PARSE_SECONDS = 20
_PARSE = """
import ast, json, sys
try:
    ast.parse(sys.stdin.buffer.read())
except SyntaxError as error:
    print(json.dumps([error.lineno or 1, error.msg]))
"""


class EditorFile(NamedTuple):
    """The text that the editor opens on, unless the browser has kept a draft."""

    source: str
    version: int
    """The number of the version whose file it is, or 0 for the starter."""


def starter_file() -> EditorFile:
    template = TEMPLATES["python"]
    return EditorFile(template_files(template)[Path(template.strategy)].read_text(encoding="utf-8"), 0)


def latest_file(folder: ArenaFolder, active: Version | None) -> EditorFile:
    """The file of the team's active version if that is a one-file Python bot, and otherwise the starter."""
    if active is None or active.spec.kind != "python" or active.spec.stdio:
        return starter_file()
    home = folder.unpacked / active.digest
    modules = [file for file in home.glob("*.py") if not file.name.startswith("test_")]
    if [file.name for file in modules] != [Path(active.spec.run[0]).name] or (
        home / "requirements.txt"
    ).exists():
        return starter_file()
    # The team's own build could have made a link to any file of this machine.
    [file] = modules
    try:
        if not file.is_symlink() and file.is_file() and file.stat().st_size <= MOST_DRAFT_BYTES:
            return EditorFile(file.read_text(encoding="utf-8-sig"), active.number)
    except (OSError, UnicodeDecodeError):
        pass
    return starter_file()


async def check_draft(source: str) -> None:
    """Raise UsageError for a draft that cannot run at all, so that it uses up no trial and no submission."""
    if not source.strip():
        raise UsageError("The editor is empty.")
    if len(data := source.encode(errors="replace")) > MOST_DRAFT_BYTES:
        raise UsageError(f"A draft may have {MOST_DRAFT_BYTES // 2**10} KiB. Upload a larger bot as a file.")
    # The parser runs no code, but hostile text can crash it or keep it busy, so it gets a process of its own.
    words = [sys.executable, "-I", "-S", "-c", _PARSE]
    try:
        done = await asyncio.to_thread(
            subprocess.run, words, input=data, capture_output=True, timeout=_PARSE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return  # The sandbox will find out what is wrong with it.
    if done.stdout:
        line, message = json.loads(done.stdout)
        raise UsageError(f"Line {line} has a syntax error: {message}. Nothing was played or submitted.")
