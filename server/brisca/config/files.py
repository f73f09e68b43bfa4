"""Reads a small text or TOML file in any Unicode encoding, and gives a hint for each common mistake."""

import json
import re
import tomllib
from decimal import Decimal
from pathlib import Path
from typing import Any

from brisca.errors import UsageError

MOST_BYTES = 1 << 20

_MOST_KEY_PARTS = 16
# The TOML parser's memory use grows with the square of the number of parts in a dotted key.
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{_MOST_KEY_PARTS}}}"""
)
_CURES = (
    (r"[\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb]", 'Use straight quotes: "like this".'),
    (r"[\u00a0\u2000-\u200b\u202f\u3000\ufeff]", "It holds an invisible or unusual space: type it again."),
    (r'"[^"]*\\', "Write paths with /, or put text that holds a \\ in 'single quotes'."),
    (r"^\s*```", "Remove the ``` lines that came with the copied text."),
    (r"^\s*(;|//)", "A comment begins with #."),
    (r"^\s*\[\s*bot\s*\]", "Begin each bot with [[bot]], in double brackets."),
    (r"(?i)=\s*(?!(?-i:true|false)\b)(true|false|yes|no|on|off)\s*(#|$)", "Write true or false."),
    (r"=\s*[\d.,]+\s*%", 'Put a percentage in quotes, as in "50%".'),
    (r"=\s*\d+([,. ']\d+)+\s*(#|$)", "Write numbers like 10000 or 1.5."),
    (r"=\s*(#|$)", "Give it a value, or leave the line out."),
    (r"^\s*[\w.-]+\s*=\s*(?!true\b|false\b|[\d.]+\s*(#|$))[^\s\"'\[{]", 'Put text in "quotes".'),
    (r'^[^"]*("[^"]*"[^"]*)*"[^"]*$', "A quote is not closed."),
    (r"^[^=\[]*$", "Write a setting as key = value, and begin a comment with #."),
)


def read_text(path: Path) -> str:
    data = _read(path)
    if data.startswith((b"{\\rtf", b"PK\x03\x04")):
        raise UsageError(f"{path} is a word processor's document or an archive. Save it as plain text.")
    try:
        return data.decode(json.detect_encoding(data)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        # The older code pages cannot be told apart, and a wrong guess would change a name or a seed.
        line = data[: error.start].count(b"\n") + 1
        raise UsageError(f"{path}, line {line}: this is not UTF-8 text. Save the file as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file. Raises UsageError, with the line and a hint, if the syntax is wrong.

    Numbers with a decimal point are returned as `Decimal`, which keeps them as they were written. That
    matters because the writer of 1.000 may have meant a thousand.
    """
    text = re.sub(r"\r*\n|\r", "\n", read_text(path)).rstrip("\x1a")
    if long_key := _LONG_KEY.search(text):
        line = text.count("\n", 0, long_key.start()) + 1
        raise UsageError(
            f"{path}, line {line}: a key has more than {_MOST_KEY_PARTS} parts, which is the limit."
        )
    try:
        return tomllib.loads(text, parse_float=Decimal)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(_syntax_error(path, text, str(error))) from None
    except (RecursionError, ValueError, ArithmeticError):
        raise UsageError(f"{path} holds a value that is far too long or too deeply nested.") from None


def _read(path: Path) -> bytes:
    try:
        # A bot's author could put a named pipe under this name, and opening a pipe would block for ever.
        if not path.is_file():
            raise UsageError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from None
    if len(data) > MOST_BYTES:
        raise UsageError(f"{path} is larger than 1 MiB, which is the limit.")
    return data


def _syntax_error(path: Path, text: str, message: str) -> str:
    lines = text.rstrip("\n").split("\n")
    cause, _, place = message.rpartition(" (at ")
    found = re.match(r"line (\d+)", place)
    number = min(int(found[1]), len(lines)) if found else len(lines)
    line = lines[number - 1][:120]
    cure = next((cure for pattern, cure in _CURES if re.search(pattern, line)), "")
    if not cure and re.match("Cannot (overwrite|declare)", cause):
        cure = "It is given twice: keep one, or begin the next bot with [[bot]]."
    return f"{path}, line {number}: {cause[:120]}. {cure}".rstrip() + f"\n  {line.strip().expandtabs(1)}"
