"""Lists the programs among some files that could be the bot, and says how each would be run."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from brisca.launching.archive_members import BadArchive, Deadline, Member
from brisca.launching.finding.files import Files, Parts, is_bot_toml, suffix_of, text_of
from brisca.launching.finding.python_source import PythonSource, read_python
from brisca.launching.program import MACHINE_CODE


class Kit(NamedTuple):
    """How to recognise a bot that uses Brisca's client library (kit) for one language other than Python."""

    language: str
    """The name by which the language is chosen in `brisca new`, the command that creates a starter bot."""
    project_file: str
    """The name of the file that is found in the top folder of a project in this language, such as go.mod."""
    suffixes: tuple[str, ...]
    call: re.Pattern[str]
    """A pattern that finds a call to the `run` function of Brisca's client library, which starts a bot."""


KITS = (
    Kit("go", "go.mod", (".go",), re.compile(r"\bkit\.Run\w*\(")),
    Kit("rust", "Cargo.toml", (".rs",), re.compile(r"\bbrisca_kit::(?:run|\{[^}]{0,500}\brun)")),
    Kit("java", "pom.xml", (".java",), re.compile(r"\bKit\.run\w*\(")),
    Kit("cpp", "CMakeLists.txt", (".cc", ".cpp", ".h", ".hpp"), re.compile(r"\bbrisca::Run\w*[(<]")),
    Kit("typescript", "package.json", (".ts",), re.compile(r"\brun\b[^;]{0,500}kit/index")),
)
_KIT_OF = {suffix: kit for kit in KITS for suffix in kit.suffixes}
SOURCE_SUFFIXES = frozenset((*_KIT_OF, ".py", ".js", ".mjs", ".sh"))

_READS_LINES = re.compile(r"stdin|\binput\(")
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//|/?\*).*")
_TEST = re.compile(r"(?i:^test_|^tests?\.|[_.]test\.|^conftest\.|^setup\.py$)|Test\.java$")
_LIBRARIES = frozenset(("node_modules", "site-packages"))
_SELDOM_THE_BOT = frozenset(("vendor", "target", "dist", "brisca_bot", "test", "tests"))
_MOST_SOURCE_BYTES = 64 * 2**20


class Certainty(IntEnum):
    """How certain the referee is that a program is a bot. A higher value means more certain."""

    ANY_PROGRAM = 0
    USES_A_KIT = 1
    PLAYS = 2
    """The program is certainly a bot.

    It has a bot.toml, or calls the `run` function of Brisca's client library, or has code that exchanges the
    referee's messages directly.
    """


class PossibleBot(NamedTuple):
    """A program that could be the bot."""

    path: Parts
    """The path of the bot's bot.toml, of its project file such as go.mod, or of the program itself."""
    certainty: Certainty
    run: tuple[str, ...] = ()
    """The command that runs the program, as a tuple of arguments in which {} stands for the program's path.

    It is used for a bot that is a single script or executable.
    """
    kit: Kit | None = None

    @property
    def has_bot_toml(self) -> bool:
        return is_bot_toml(self.path[-1])

    @property
    def is_project(self) -> bool:
        return self.kit is not None and self.path[-1] == self.kit.project_file


def is_authors(parts: Parts) -> bool:
    """Whether the file is the author's own: neither hidden nor in a library folder such as node_modules."""
    return not any(part.startswith(".") for part in parts) and _LIBRARIES.isdisjoint(parts[:-1])


def _is_likely(parts: Parts) -> bool:
    """Whether the file is neither a test nor in a folder that usually holds tests or a compiler's output."""
    return _SELDOM_THE_BOT.isdisjoint(parts[:-1]) and not _TEST.search(parts[-1])


def bot_tomls(files: Files) -> list[Parts]:
    """Return the paths of the bot.toml files that are nearest to the top, one for each folder."""
    described = [parts for parts, one in files.items() if one.kind != "folder" and is_bot_toml(parts[-1])]
    depth = min(map(len, described), default=0)
    # If a folder has both bot.toml and bot.toml.txt, bot.toml comes last in this order, and so is kept.
    highest = {parts[:-1]: parts for parts in sorted(described, reverse=True) if len(parts) == depth}
    return sorted(highest.values())


def undescribed(files: Files) -> Files:
    """Return the files that are outside every folder which has a bot.toml.

    Hidden files and installed libraries, such as those in node_modules, are left out too.
    """
    homes = {parts[:-1] for parts in files if is_bot_toml(parts[-1])}
    return {
        parts: member
        for parts, member in files.items()
        if member.kind == "file"
        and is_authors(parts)
        and homes.isdisjoint(parts[:end] for end in range(len(parts)))
    }


def candidates_in(files: Files) -> list[PossibleBot]:
    """Return the possible bots: the topmost bot.toml files, and programs outside their folders.

    Raises BadArchive if there is too much to search.
    """
    others = undescribed(files)
    found = [PossibleBot(parts, Certainty.PLAYS) for parts in bot_tomls(files)]
    found += _programs({parts: member for parts, member in others.items() if _is_likely(parts)}, files)
    return found or list(_programs(others, files))


def _programs(searched: Files, files: Files) -> Iterator[PossibleBot]:
    deadline, read = Deadline(), 0
    structured = {parts[:end] for parts in files for end in range(len(parts) - 1)}
    projects: dict[Parts, PossibleBot] = {}
    python: dict[Parts, tuple[PythonSource, PossibleBot]] = {}
    for parts, member in searched.items():
        deadline.check()
        suffix = suffix_of(parts)
        if suffix not in SOURCE_SUFFIXES:
            yield from _other_program(parts, member)
            continue
        text = text_of(member)
        if (read := read + len(text)) > _MOST_SOURCE_BYTES:
            limit = f"{_MOST_SOURCE_BYTES // 2**20} MiB"
            raise BadArchive(f"has more than {limit} of source to search, which is the limit: add a bot.toml")
        code = _COMMENT.sub("", text)
        if kit := _KIT_OF.get(suffix):
            plays = bool(kit.call.search(code))
            # Files that were uploaded one by one have lost their folders, so they are no project any more.
            tops = ((*parts[:end], kit.project_file) for end in range(len(parts)))
            top = next((top for top in tops if top in files and top[:-1] in structured), None)
            if top and (plays or top not in projects):
                projects[top] = PossibleBot(top, Certainty.PLAYS if plays else Certainty.USES_A_KIT, kit=kit)
            elif plays:
                yield PossibleBot(parts, Certainty.PLAYS, kit=kit)
        elif suffix == ".py":
            python[parts] = read_python(text), _script(parts, code, ("{}",))
        elif suffix != ".sh" or text.startswith("#!"):
            yield _script(parts, code, ("node", "{}") if suffix in (".js", ".mjs") else ("{}",))
    yield from projects.values()
    yield from _python_programs(python)


def _python_programs(files: dict[Parts, tuple[PythonSource, PossibleBot]]) -> Iterator[PossibleBot]:
    """Yield a `PossibleBot` for each Python file, which says how likely that file is to be the bot.

    `files` maps each path to a pair: the facts about the file's source, and the result to yield if the file
    does not use Brisca's client library. A bot is started by a call to that library's `run`. If a file has
    this call only in a function that it never calls, the script that imports the file is taken to be the bot.
    """
    sources = {parts: source for parts, (source, _) in files.items()}
    dormant = {parts[-1][:-3] for parts, one in sources.items() if one.calls_run and not one.starts_itself}
    starters = {parts for parts, one in sources.items() if one.starts_itself and one.imports & dormant}
    for parts, (source, without_kit) in files.items():
        if parts in starters or (source.calls_run and (source.starts_itself or not starters)):
            yield PossibleBot(parts, Certainty.PLAYS, ("{}",))
        else:
            yield PossibleBot(parts, Certainty.USES_A_KIT, ("{}",)) if source.uses_kit else without_kit


def _other_program(parts: Parts, member: Member) -> Iterator[PossibleBot]:
    if suffix_of(parts) == ".jar":
        yield PossibleBot(parts, Certainty.ANY_PROGRAM, ("java", "-jar", "{}"))
    elif suffix_of(parts) in ("", ".rb", ".pl", ".exe"):
        start = next(member.chunks(), b"")
        if start.startswith(b"#!"):
            yield _script(parts, text_of(member), ("{}",))
        elif start.startswith((*MACHINE_CODE, b"MZ\x90")):
            yield PossibleBot(parts, Certainty.ANY_PROGRAM, ("{}",))


def _script(parts: Parts, code: str, run: tuple[str, ...]) -> PossibleBot:
    """Describe a script that does not use Brisca's client library as a program that could be the bot.

    The script counts as certainly a bot if its `code` seems to read turns as JSON lines or to call the
    referee.
    """
    if "BRISCA_ADDRESS" in code:
        return PossibleBot(parts, Certainty.PLAYS, run)
    if "legal_actions" in code and _READS_LINES.search(code.lower()):
        return PossibleBot(parts, Certainty.PLAYS, ("stdio:", *run))
    return PossibleBot(parts, Certainty.ANY_PROGRAM, run)
