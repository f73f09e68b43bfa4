"""Rewrites a bot's requirements.txt so that it can be installed on this machine."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from brisca.config.files import read_text
from brisca.errors import UsageError

_MOST_FILES = 32
_INCLUDE = re.compile(r"(-r|-c|--requirement|--constraint)[\s=]*(\S+|\".+\"|'.+')")
_NAME = r"brisca[-_.]referee"
_MODULE = re.compile(r"(?i)brisca(?:[-_.]bot)?(?![\w.-])")
"""Matches a requirement named `brisca` or `brisca_bot`, which are the modules that the referee supplies.

Such a requirement must not be installed, because a package of that name on PyPI could be a stranger's.
"""
_REFEREE = re.compile(rf"(?i)^{_NAME}(?![\w.-])|[#&]egg={_NAME}|^-e .*[/\\]{_NAME}[/\\]?$")
_REFEREE_COMES_NEXT = re.compile(rf"(?i)# Editable .*\({_NAME}==")
# `pip freeze` lists whatever its author has installed, and these packages exist only for one system.
_ONLY_FOR = {
    "win32": r"pywin32|pypiwin32|pywinpty|windows-curses|wmi|winsdk|winrt-.+|twisted-iocpsupport"
    r"|tensorflow-intel|torch-directml|onnxruntime-directml|menuinst",
    "darwin": r"pyobjc(?:-.+)?|tensorflow-macos|tensorflow-metal|mlx-metal|macfsevents",
}
_LOCAL_FILE = re.compile(r"([\w.-]+) ?@ ?(file:\S+)")


def installable(file: Path, including: set[Path] | None = None) -> Iterator[str]:
    """Yield the lines of a requirements file that should be installed, with included files expanded.

    Lines that require Brisca itself are skipped, because `pip freeze` records the author's local copy, which
    exists on no other machine. Packages for another operating system are skipped too. Raises UsageError if
    the file cannot be used.
    """
    including = set() if including is None else including
    if file.resolve() in including:
        return
    including.add(file.resolve())
    if len(including) > _MOST_FILES:
        raise UsageError(f"requirements.txt includes more than {_MOST_FILES} files, which is the limit.")
    lines = [line.strip() for line in re.sub(r"\\\r?\n", " ", read_text(file)).splitlines()]
    for before, line in zip(["", *lines], lines, strict=False):
        line = re.sub(r"(^|\s)#.*", "", line).strip()
        include, local = _INCLUDE.fullmatch(line), _LOCAL_FILE.match(line)
        is_editable_copy = line.startswith("-e") and _REFEREE_COMES_NEXT.match(before)
        if _REFEREE.search(line) or _MODULE.match(line) or is_editable_copy:
            print(f"Skipping {line}: the referee lends its own kit.")
            if re.match(r"[^@]*\[[^]]*\brl\b", line):
                yield "pettingzoo"
        elif _is_for_another_system(line):
            print(f"Skipping {line}: it exists only for Windows or macOS.")
        elif include and "://" not in include[2]:
            inner = file.parent / include[2].strip("\"'")
            constraints = include[1] in ("-c", "--constraint")
            yield from (
                [f'-c "{inner.absolute().as_posix()}"'] if constraints else installable(inner, including)
            )
        elif local and not os.path.exists(url2pathname(urlsplit(local[2]).path)):
            raise UsageError(
                f"{file.name} takes {local[1]} from a file on its author's machine. "
                f"Write {local[1]}==VERSION instead, as `pip list --format=freeze` does."
            )
        elif line:
            yield line


def _is_for_another_system(line: str) -> bool:
    name = re.sub(r"[_.]", "-", re.split(r"[^\w.-]", line, maxsplit=1)[0].lower())
    return any(system != sys.platform and re.fullmatch(names, name) for system, names in _ONLY_FOR.items())
