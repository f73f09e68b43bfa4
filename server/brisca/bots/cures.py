"""The cure for a bot's failure, where its last words and its files show the cause."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from brisca.bots.mounts import real
from brisca.bots.program import main_file
from brisca.bots.python_env import KIT_MODULES
from brisca.config.spec import BotSpec
from brisca.text import printable

_TAKEN_NAMES = sys.stdlib_module_names | {name.partition(".")[0] for name in KIT_MODULES}
_LAST_LINES = 4
_MISSING = re.compile(r"(?i)no such file|not ?found|cannot (?:open|find)|permission denied")
_QUOTED_OR_PATH = re.compile(r"""'([^']+)'|"([^"]+)"|([^\s'":,()]*[./][^\s'":,()]*\w)""")
_NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)'")
_NOT_IN_MODULE = re.compile(r"(?:ImportError|AttributeError|ModuleNotFoundError): .*")


def cure_for(spec: BotSpec, last_words: str, *, sandboxed: bool) -> str:
    """A sentence, or nothing. `sandboxed` is for a bot at play, whose folder is read-only."""
    if not spec.dir:
        return ""
    main, lines = main_file(spec), [line[:1000] for line in last_words.splitlines()]
    script_folder = main.parent if main else Path(spec.dir)
    causes = (
        *_hidden_modules(lines, script_folder),
        *_missing_module(lines[-_LAST_LINES:], spec, script_folder, sandboxed),
        *_missing_files(lines, spec, script_folder, sandboxed),
        *_refused_writes(lines, spec, sandboxed),
    )
    return printable(causes[0]) if causes else ""


def _hidden_modules(lines: list[str], folder: Path) -> Iterator[str]:
    """A file named like one of Python's modules, or the kit's, is imported in its place."""
    for error in filter(None, map(_NOT_IN_MODULE.search, lines[-_LAST_LINES:])):
        for name in re.findall(r"(?:module|from|named) '(\w+)", error[0]):
            if name in _TAKEN_NAMES and os.path.isfile(folder / f"{name}.py"):
                yield f"{name}.py has the name of a module that Python or the kit needs. Rename {name}.py."


def _missing_module(lines: list[str], spec: BotSpec, folder: Path, sandboxed: bool) -> Iterator[str]:
    for name in _NO_MODULE.findall("\n".join(lines)):
        here, above = (
            any(os.path.exists(home / file) for file in (name, f"{name}.py"))
            for home in (folder, folder.parent)
        )
        if name in sys.stdlib_module_names:
            yield f"{name} is a part of Python that this machine's Python lacks. Do without it."
        elif above and not here and not spec.archive and not sandboxed:
            yield f"{name} is in the folder above, where Python does not look. Copy it beside the bot's code."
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
        elif os.path.exists(script_folder / name) or (spec.folder and os.path.isfile(name)):
            start = "its own folder" if spec.folder else spec.dir
            yield (
                f"The bot starts in {start}, and {name} is in another folder. "
                'Keep it beside the code, and find it from there, as with Path(__file__).parent / "NAME".'
            )


def _is_private(path: Path, spec: BotSpec) -> bool:
    """Whether it lies outside the bot's own folder and the system's, which a message may also name."""
    shown = [Path(folder) for folder in ("/usr", "/bin", "/lib", sys.prefix, sys.base_prefix)]
    shown += filter(None, [Path(spec.dir) if spec.folder else main_file(spec)])
    return not any(real(path).is_relative_to(real(folder)) for folder in shown)


def _refused_writes(lines: list[str], spec: BotSpec, sandboxed: bool) -> Iterator[str]:
    if sandboxed and any("read-only file system" in line.lower() for line in lines):
        yield "In the sandbox a bot's folder is read-only. Write to /tmp instead."
    elif spec.archive and any("PermissionError" in line for line in lines[-_LAST_LINES:]):
        yield "An archive's files are read-only once it is built. Write to a temporary folder instead."
