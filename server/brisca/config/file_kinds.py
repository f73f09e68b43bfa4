"""Tells archives, notebooks and source files apart from programs that can be run as they are."""

import contextlib
import os
import re

ARCHIVE_SUFFIX = re.compile(r"(?i)\.(zip|tar\.gz|tgz)$")
NEEDS_A_PROJECT = (".ipynb", ".go", ".rs", ".java", ".cc", ".cpp", ".ts")
"""The suffixes of source files that cannot be run as they are.

The referee first converts such a file to a script, or puts it in the starter project of its language and
builds that.
"""


def is_archive(path: str) -> bool:
    """Whether the file is an archive. One that begins with #! is a program, as Python's zipapp makes them."""
    return bool(ARCHIVE_SUFFIX.search(path)) and _is_plain_file(path)


def needs_a_project(path: str) -> bool:
    """Whether the file is a Jupyter notebook or source code that needs a build, and so cannot be run."""
    return path.lower().endswith(NEEDS_A_PROJECT) and _is_plain_file(path)


def _is_plain_file(path: str) -> bool:
    """Whether the path is that of a file which does not begin with #!."""
    if not os.path.isfile(path):
        return False
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(2) != b"#!"
    return True
