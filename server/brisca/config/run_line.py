"""Splits the line that runs a bot into words, and finds the program that it names."""

import os
import re
import shlex
import shutil
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from brisca.config.spec import BotSpec
from brisca.errors import UsageError

Line = str | Sequence[str]

OTHER_ARCHIVES = (".rar", ".7z", ".tar", ".tar.xz", ".tar.bz2", ".tar.zst")
_NOT_PROGRAMS = {
    OTHER_ARCHIVES: "is a kind of archive that is not read. Unpack it, or make it a .zip or a .tar.gz.",
    (".ipynb",): "is a notebook. Name it alone, with no bot.toml or arguments, or save it as a .py file.",
    (".pdf", ".doc", ".docx", ".odt", ".txt", ".md"): "is a document, not a program.",
    (".toml", ".json", ".csv", ".html"): "holds settings or data, and is not a program.",
    (".jar",): "needs Java. Write: java -jar FILE",
    (".js", ".mjs"): "needs its interpreter before it, as in: node FILE",
    (".c", ".cc", ".cpp", ".go", ".java", ".rs"): "is source code. Give it a bot.toml with a `build` line.",
}
_OPERATORS = frozenset(("&&", "||", "|", ";", "&", "<", ">", ">>", "2>", "2>&1"))


def locate(path: str, base: str) -> str:
    """Return `path` as an absolute path, taking a relative one from the folder `base`.

    Symbolic links are not resolved, because a virtual environment's python is a link.
    """
    whole = os.path.normpath(os.path.join(base, os.path.expanduser(path)))
    # macOS writes an accent as a character of its own, and archives carry that to other systems.
    spellings = (whole, unicodedata.normalize("NFC", whole), unicodedata.normalize("NFD", whole))
    return next(filter(os.path.exists, spellings), whole)


def exists(path: str, base: str) -> bool:
    return bool(path) and os.path.exists(locate(path, base))


def split(line: Line, base: str, windows: bool = os.name == "nt") -> list[str]:
    r"""Split a command line into words as a shell would. A line that names an existing path is one word.

    Raises UsageError for an unclosed quote or a shell operator such as &&.

    >>> split(r'bots\ana.exe "two words"', ".", windows=True)
    ['bots\\ana.exe', 'two words']
    """
    if not isinstance(line, str):
        return list(line)
    for whole in (line, line.strip()):
        if exists(whole, base):
            return [whole]
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if windows else "\\"
    try:
        words = list(lexer)
    except ValueError:
        raise UsageError(
            f"{line} names no file or folder, and as a command it ends inside a quote or after a \\."
        ) from None
    unquoted = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "_", line).split()
    if operator := next((word for word in unquoted if word in _OPERATORS), None):
        raise UsageError(
            f"{line} holds {operator}, but commands run without a shell. Write: sh -c {shlex.quote(line)}"
        )
    return words


def is_path(word: str) -> bool:
    return bool(os.path.dirname(word))


def find_program(word: str, path: str | None = None, windows: bool = os.name == "nt") -> str | None:
    """Return the path of an executable, or None, as `shutil.which` does.

    On Windows this also tries endings such as .exe after a path, which `shutil.which` does only from Python
    3.12.
    """
    endings = os.environ.get("PATHEXT", ".EXE").split(";") if windows and is_path(word) else []
    return next(filter(None, (shutil.which(word + ending, path=path) for ending in ("", *endings))), None)


def with_program(bot: BotSpec, line: Line) -> BotSpec:
    """Return `bot` with its kind and its command taken from `line`, whose paths are relative to `bot.dir`.

    If the command can never start, the bot's `problem` says why.
    """
    stdio = (line if isinstance(line, str) else line[0]).startswith("stdio:")
    if stdio and isinstance(line, str):
        line = line.removeprefix("stdio:")
    elif stdio:
        first = line[0].removeprefix("stdio:")
        line = [first, *line[1:]] if first else line[1:]
    words = split(line, bot.dir)
    if not words or not words[0]:
        raise UsageError("The command is empty. Name a program, as in bot.py or stdio:./bot.")
    program, *arguments = words
    path = locate(program, bot.dir)
    python = program.lower().endswith(".py")
    installed = not is_path(program) and find_program(program, bot.env.get("PATH"))
    # As in a shell, `python bot.py` means the installed program, even if the bot's folder has a file or
    # folder called python.
    outranked = installed and (arguments or os.path.isdir(path))
    local = python or is_path(program) or (os.path.exists(path) and not outranked)
    bot = replace(
        bot, kind="python" if python else "command", run=(path if local else program, *arguments), stdio=stdio
    )
    if local:
        return bot if bot.build else replace(bot, problem=_file_problem(path, python, line))
    if installed or (bot.folder and exists("requirements.txt", bot.dir)):
        return bot
    cure = f"If the build makes it, write ./{program}." if bot.build else "Install it, or correct the name."
    return replace(
        bot, problem=f"There is no program {program} on the PATH or in {bot.dir}. {_hint(line) or cure}"
    )


def _file_problem(path: str, python: bool, line: Line) -> str | None:
    if os.path.isdir(path):
        return f"{path} is a folder. Name a program in it, or the folder alone."
    if not os.path.exists(path) and not find_program(path):
        return f"There is no file or folder {path}. {_hint(line) or _other_case(path) or 'Check the path.'}"
    if not python and not os.access(path, os.X_OK) and not find_program(path):
        otherwise = "is not executable. Run chmod +x on it, or put its interpreter before it."
        known = (what for endings, what in _NOT_PROGRAMS.items() if path.lower().endswith(endings))
        return f"{path} {next(known, otherwise)}"
    return None


def _other_case(path: str) -> str | None:
    spelt = spelling_on_disk(os.path.basename(path), os.path.dirname(path))
    return spelt and f"Capitals matter here: write {spelt}."


def spelling_on_disk(path: str, base: str) -> str | None:
    """Return `path` with the capitals that the files under `base` have, if only its capitals are wrong.

    Otherwise return None. Windows and macOS ignore case, so the path may have worked for its author.
    """
    spelt = PurePath()
    for part in PurePath(path).parts:
        if not os.path.lexists(os.path.join(base, spelt, part)):
            try:
                names = os.listdir(os.path.join(base, spelt))
                part = next(name for name in names if name.casefold() == part.casefold())
            except (OSError, ValueError, StopIteration):
                return None
        spelt /= part
    return str(spelt) if str(spelt) != str(PurePath(path)) else None


def _hint(line: Line) -> str | None:
    if not isinstance(line, str):
        return 'In a list, each word stands alone: ["java", "-jar", "bot.jar"].' if " " in line[0] else None
    if re.search(r"[\x00-\x1f]" if os.name == "nt" else r"[\\\x00-\x1f]", line):
        return "Write paths with /, not \\."
    if re.match(r"[^=/]* [^=/ -]+=", line):
        return "NAME= must be one word. A name with spaces needs a tournament file."
    if re.match(r"[^ ]+( [^ -][^ ]*/[^ ]*) ", line):
        return "If the path has spaces and arguments follow it, put it in quotes."
    return None
