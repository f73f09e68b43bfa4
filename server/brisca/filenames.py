"""Turns names that users chose into safe file names, and names and finds the bots' log files."""

import hashlib
import os
import re
import sys
import unicodedata
from pathlib import Path

_MOST_BYTES = 200  # File systems allow 255, and callers add an ending.
_SPECIAL = frozenset('/\\:*?"<>|%')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


def safe_file_name(name: str) -> str:
    """Escape `name` so that it is a valid file name on any system. Different names give different results.

    >>> safe_file_name("José Núñez"), safe_file_name("小明 v1.2")
    ('José Núñez', '小明 v1.2')
    >>> safe_file_name("../up"), safe_file_name("-rf"), safe_file_name("NUL")
    ('%2E.%2Fup', '%2Drf', '%4EUL')
    """
    parts = [_escaped(char) if _is_special(char) else char for char in name]
    if name.startswith((".", "-", " ")) or _WINDOWS_DEVICE.match(name):
        parts[0] = _escaped(name[0])
    if name.endswith((".", " ")):
        parts[-1] = _escaped(name[-1])
    safe = "".join(parts).encode()
    if 0 < len(safe) <= _MOST_BYTES:
        return safe.decode()
    return safe[: _MOST_BYTES - 18].decode(errors="ignore") + "%-" + hashlib.sha256(safe).hexdigest()[:16]


def _is_special(char: str) -> bool:
    if not char.encode(sys.getfilesystemencoding(), errors="ignore"):
        return True
    return char in _SPECIAL or unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")


def _escaped(char: str) -> str:
    return "".join(f"%{byte:02X}" for byte in char.encode(errors="surrogatepass"))


def log_name(bot: str, label: str) -> str:
    """Return the name of the log file of one of a bot's processes.

    `label` says which process it is, such as "build" or "seat0".
    """
    return f"{safe_file_name(bot)}.{safe_file_name(label)}.log"


def logs_of(folder: Path, bot: str) -> dict[str, Path]:
    """Return the paths of the bot's log files in `folder`, keyed by their labels, such as "build"."""
    own = re.compile(re.escape(safe_file_name(bot)) + r"\.([\w-]+)\.log")
    names = map(own.fullmatch, sorted(os.listdir(folder)) if folder.is_dir() else ())
    return {name[1]: folder / name[0] for name in names if name}
