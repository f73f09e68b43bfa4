"""Reads the lines of an export, even if an editor or a shell has changed its encoding."""

import contextlib
import io
import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from brisca.errors import UsageError

_LONGEST_LINE = 2**26
_MOST_TOKENS = 500_000
"""The most JSON tokens that a line may have.

A match of 199 rounds, with a note and a fault on every move, has about 400,000.
"""
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[,\[{]')
_BEGINNING = 1000
_OTHER_FILES = {
    r'"turn"\s*:\s*\{': "holds single turns, because it was exported with --turns",
    r'"observation"\s*:': "is one saved turn, as `brisca replay --turn` prints it",
    r'"fingerprint"\s*:|^rank,bot,': "holds standings",
    r'"given_away"\s*:': "is a review",
    r'"bot0"\s*:|^match_id,bot0,': "is a list of results, which has no moves",
    r'"event"\s*:': "is a referee's log",
    r"(?i)^<!doctype html": "is a web page",
}
"""Describes the referee's other kinds of output file, which a user may mistake for an export of replays.

Each key is a pattern that recognises one kind of file.
"""
_ARCHIVES = (b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"BZh", b"\xfd7zXZ")


@contextlib.contextmanager
def opened_export(path: Path, tournament: str | None = None) -> Iterator[tuple[io.BufferedReader, str]]:
    """Open an export, or standard input if `path` is `-`, and yield the file with its name for messages.

    UsageError is raised if `tournament` is given, because that option applies only to a folder.
    """
    if tournament is not None:
        raise UsageError(f"--tournament chooses within an arena's folder, and {path} is not a folder")
    source, name = (0, "standard input") if str(path) == "-" else (path, str(path))
    try:
        with open(source, "rb") as file:
            yield file, name
    except OSError as error:
        raise UsageError(
            f"cannot read {name}: {error.strerror}. Give a tournament's folder or an export."
        ) from None


def parsed_lines(file: io.BufferedReader, name: str) -> Iterator[tuple[int, dict[str, Any] | str]]:
    """Yield each line's number with its JSON object, or with a string that says what is wrong with it.

    Blank lines are skipped. UsageError is raised if the file is not an export of replays at all.
    """
    start = file.peek(16)
    if start.startswith(b"SQLite format 3"):
        raise UsageError(f"{name} is a database: give the folder that holds it")
    if start.startswith(_ARCHIVES):
        raise UsageError(f"{name} is compressed: unpack it first, or into a pipe to `brisca verify -`")
    text = io.TextIOWrapper(file, json.detect_encoding(start), errors="replace")
    begun = False
    for number, line in enumerate(iter(lambda: text.readline(_LONGEST_LINE), ""), 1):
        # Files that were joined have a byte-order mark at each seam.
        content = line.lstrip("\ufeff")
        if not content or content.isspace():
            continue
        if len(line) == _LONGEST_LINE or _has_too_many_values(content):
            raise UsageError(f"{name}, line {number}: this is far longer than any replay, so it was not read")
        try:
            fields = json.loads(content)
        except (ValueError, RecursionError):
            fields = None
        if not begun:
            beginning = content[:_BEGINNING]
            if content.strip() in ("{", "["):
                beginning += text.read(_BEGINNING)
            _refuse_other_files(beginning, fields, name)
            begun = True
        if isinstance(fields, dict):
            yield number, fields
        elif line.endswith("\n"):
            yield number, "it is not a JSON object"
        else:
            yield number, "it breaks off, so the file was cut short"
    if not begun:
        raise UsageError(f"{name} is empty: make an export with `brisca export DIR -o FILE.jsonl`")


def _has_too_many_values(line: str) -> bool:
    """Return whether the line has too many JSON values to be parsed safely.

    A parsed value can take a hundred times as much memory as its text.
    """
    return len(line) > _MOST_TOKENS and any(islice(_TOKEN.finditer(line), _MOST_TOKENS, None))


def _refuse_other_files(beginning: str, fields: object, name: str) -> None:
    """Raise UsageError unless the text `beginning` looks like the start of an export of replays.

    `fields` is the file's first line as parsed JSON, or None if it could not be parsed.
    """
    beginning, how = beginning.strip(), "Make an export with `brisca export DIR -o FILE.jsonl`."
    for pattern, what in _OTHER_FILES.items():
        if re.search(pattern, beginning):
            raise UsageError(f"{name} is not an export of matches: it {what}. {how}")
    if beginning.partition("\n")[0].strip() in ("{", "["):
        raise UsageError(f"{name} spreads its JSON over many lines, but an export has one replay on each")
    if not beginning.startswith("{") or (
        isinstance(fields, dict) and not fields.keys() & {"match_id", "matchId"}
    ):
        raise UsageError(f"{name} is not an export of matches. {how}")
