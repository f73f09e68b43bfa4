"""Finds a hint (a "cure") on how to fix a bot's failure, from its last output and its files."""

import contextlib
import functools
import itertools
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from brisca.config.run_line import spelling_on_disk
from brisca.config.spec import BotSpec
from brisca.hints import TIME_IS_SHORT
from brisca.launching.foreign_files import FETCHED_FOLDERS
from brisca.launching.mounts import real
from brisca.launching.program import imported_modules, main_file
from brisca.launching.python_env import KIT_MODULES
from brisca.safe_text import printable

LEFT_BEFORE_HELLO = "exited with status 0 before it said hello"
LFS_POINTER = "is a Git LFS pointer"
MISSING_PACKAGE = (
    "That package or version does not exist for this machine's system and Python. `pip freeze` also lists "
    "packages that are only for Windows or macOS, so list only those that the bot imports."
)

_LFS_START = b"version https://git-lfs.github.com/spec/"
_MOST_SEARCHED = 2000
"""The most files of one bot that are checked for being a Git LFS pointer (a placeholder for a large file)."""
_TAKEN_NAMES = sys.stdlib_module_names | {name.partition(".")[0] for name in KIT_MODULES}
_LAST_LINES = 4
_MISSING = re.compile(r"(?i)no such file|not ?found|cannot (?:open|find)|permission denied")
_QUOTED_OR_PATH = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s'":,()]*[./][^\s'":,()]*\w)""")
# SQLite makes a journal beside a database, and so has messages of its own for a read-only folder.
_READ_ONLY = re.compile(r"(?i)read-only file system|readonly database|unable to open database file")
_ON_A_LAPTOP = re.compile(r"[A-Za-z]:[/\\]|/(?:Users|content)/")
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
_NOT_IN_MODULE = re.compile(r"(?:ImportError|AttributeError|ModuleNotFoundError): .*")


def cure_for(spec: BotSpec, last_words: str, *, sandboxed: bool) -> str:
    """Return a hint on how to fix the failure that the bot's last output shows, or "" if none is known.

    `sandboxed` says that the bot was playing in the sandbox, where its folder is read-only.
    """
    if spec.stdio and (warning := last_words.rpartition("\n")[2].partition(TIME_IS_SHORT)[2]):
        return printable(warning[0].upper() + warning[1:] + ".")
    if not spec.dir:
        return ""
    main, lines = main_file(spec), [line[:1000] for line in last_words.splitlines()]
    script_folder = main.parent if main else Path(spec.dir)
    causes = (
        *_hidden_modules(lines, script_folder),
        *_missing_module(lines[-_LAST_LINES:], spec, script_folder, sandboxed),
        *_missing_files(lines, spec, script_folder, sandboxed),
        *_refused_writes(lines, spec, sandboxed),
        *_never_ran(lines, spec),
        *_lfs_pointers(last_words, spec),
    )
    return printable(causes[0]) if causes else ""


def _hidden_modules(lines: list[str], folder: Path) -> Iterator[str]:
    """Yield a hint for each of the bot's files whose name shadows a module of Python or of the bot library.

    An example is a file called random.py, which is imported in place of the standard module.
    """
    for error in filter(None, map(_NOT_IN_MODULE.search, lines[-_LAST_LINES:])):
        for name in re.findall(r"(?:module|from|named) '(\w+)", error[0]):
            if name in _TAKEN_NAMES and os.path.isfile(folder / f"{name}.py"):
                yield f"{name}.py has the name of a module that Python or the kit needs. Rename {name}.py."


def _missing_module(lines: list[str], spec: BotSpec, folder: Path, sandboxed: bool) -> Iterator[str]:
    if any("No module named 'google.colab'" in line for line in lines):
        yield "google.colab exists only in Colab. Remove the cells that use it, and hand in the bot's data."
    for name in _NO_MODULE.findall("\n".join(lines)):
        here, above = (
            any(os.path.exists(home / file) for file in (name, f"{name}.py"))
            for home in (folder, folder.parent)
        )
        if name in sys.stdlib_module_names:
            yield f"{name} is a part of Python that this machine's Python lacks. Do without it."
        elif above and not here and not spec.archive and not sandboxed:
            yield f"{name} is in the folder above, where Python does not look. Copy it beside the bot's code."
        elif spelt := spelling_on_disk(f"{name}.py", str(folder)):
            yield f"The file is called {spelt}, and capitals matter here. Import it as {spelt[:-3]}."
        elif not here and (spec.archive or not above):
            where = (
                "its requirements.txt" if spec.folder else "a requirements.txt, in a folder with a bot.toml"
            )
            yield f"If {name} is a library, list it in {where}. If it is the bot's own file, add that."
        elif sandboxed and not (spec.folder and os.path.exists(folder / f"{name}.py")):
            yield f"The sandbox hides {name}, which is not this bot's own. Copy it into the bot's folder."


def _missing_files(lines: list[str], spec: BotSpec, script_folder: Path, sandboxed: bool) -> Iterator[str]:
    names = [
        "".join(found)
        for line in [line for line in lines if _MISSING.search(line)][-2:]
        for found in _QUOTED_OR_PATH.findall(line.rpartition(", line ")[0].rpartition(" (")[0] or line)[-4:]
        if "ModuleNotFoundError" not in line
    ]
    for name in names:
        path = Path(spec.dir, name)
        if spec.archive and name.startswith(("../", "..\\")):
            yield f"{name} is outside the bot's folder, and only that is unpacked. Put a copy inside it."
        elif os.path.exists(path):
            if sandboxed and _is_private(path, spec):
                yield f"The sandbox hides {name}, which is not the bot's own. Put a copy in the bot's folder."
        elif _ON_A_LAPTOP.match(name) and spec.archive:
            yield (
                "That path exists only on its author's machine. Hand the file in with the bot, "
                'and find it from there, as with Path(__file__).parent / "NAME".'
            )
        elif "\\" in name and os.path.exists(Path(spec.dir, slashed := re.sub(r"\\+", "/", name))):
            yield f"Only Windows takes a backslash in a path. Write {slashed} instead."
        elif spelt := spelling_on_disk(name, spec.dir):
            yield f"Capitals matter here, unlike on Windows and macOS. Write {spelt} in place of {name}."
        elif os.path.exists(script_folder / name) or (spec.folder and os.path.isfile(name)):
            start = "its own folder" if spec.folder else spec.dir
            yield (
                f"The bot starts in {start}, and {name} is in another folder. "
                'Keep it beside the code, and find it from there, as with Path(__file__).parent / "NAME".'
            )


def _is_private(path: Path, spec: BotSpec) -> bool:
    """Whether the sandbox hides `path`, because it is neither the bot's own file nor a system file."""
    shown = [Path(folder) for folder in ("/usr", "/bin", "/lib", sys.prefix, sys.base_prefix)]
    shown += filter(None, [Path(spec.dir) if spec.folder else main_file(spec)])
    return not any(real(path).is_relative_to(real(folder)) for folder in shown)


def _refused_writes(lines: list[str], spec: BotSpec, sandboxed: bool) -> Iterator[str]:
    if sandboxed and any(map(_READ_ONLY.search, lines)):
        cause = "a bot's folder is read-only"
        if spec.archive:
            cause = "a bot can change only the smaller of its own files, up to 32 MiB in all"
        yield (
            f"In the sandbox {cause}. Write to the temporary folder instead. "
            "Open a data file for reading only, or copy it to the temporary folder first."
        )
    elif spec.archive and any("PermissionError" in line for line in lines[-_LAST_LINES:]):
        yield "An archive's files are read-only once it is built. Write to a temporary folder instead."


def _never_ran(lines: list[str], spec: BotSpec) -> Iterator[str]:
    if spec.kind != "python" or spec.stdio or LEFT_BEFORE_HELLO not in lines:
        return
    source = _python_source(spec)
    if "brisca_bot" in source or re.search(r"(?m)^\s*def choose\b", source):
        if "stdin" in source and "brisca_bot" not in source:
            yield "A program that reads turns as lines of JSON is named stdio:FILE, as in stdio:bot.py."
        else:
            yield (
                "The program ended without playing. Import `run` from brisca_bot, and end the file with a "
                "line that calls it with the function that chooses a move: run(choose)"
            )


def _python_source(spec: BotSpec) -> str:
    """Return the text of a Python bot's script and its own modules, each cut to 2**18 characters."""
    texts = []
    for file in filter(os.path.isfile, imported_modules(spec)):
        with contextlib.suppress(OSError), file.open(encoding="utf-8", errors="replace") as opened:
            texts.append(opened.read(2**18))
    return "\n".join(texts)


def _lfs_pointers(last_words: str, spec: BotSpec) -> Iterator[str]:
    """Yield a hint if one of the bot's files is a Git LFS pointer in place of the real file.

    Git LFS leaves a short text in place of a large file, and a zip of a repository has only that text.
    """
    main = main_file(spec)
    pointers = _pointers_in(Path(spec.dir) if spec.folder or not main else main.parent)
    if (
        pointers and spec.kind == "python"
    ):  # A pointer that the bot never opens, such as a report, is harmless.
        mentions = last_words + _python_source(spec)
        pointers = [name for name in pointers if Path(name).stem in mentions]
    for name in pointers[:1]:
        yield (
            f"{name} {LFS_POINTER}, a few lines of text that stand in for the real file. "
            "Run `git lfs pull` in the repository, and hand in the files from there."
        )


@functools.lru_cache(maxsize=256)
def _pointers_in(top: Path) -> list[str]:
    def files() -> Iterator[Path]:
        for folder, folders, names in itertools.islice(os.walk(top), _MOST_SEARCHED):
            folders[:] = [name for name in folders if name[0] != "." and name not in FETCHED_FOLDERS]
            yield from (Path(folder, name) for name in sorted(names))

    found = []
    for file in itertools.islice(files(), _MOST_SEARCHED):
        with contextlib.suppress(OSError):
            is_short = not file.is_symlink() and 0 < file.stat().st_size < 1024
            if is_short and file.read_bytes().startswith(_LFS_START):
                found.append(file.relative_to(top).as_posix())
    return found
