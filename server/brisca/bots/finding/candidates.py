"""Lists the programs among some files that could be the bot, and says how each would be run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from brisca.bots.archive_members import BadArchive, Deadline, Member
from brisca.bots.finding.files import Files, Parts, is_bot_toml, suffix_of, text_of
from brisca.bots.program import MACHINE_CODE


class Kit(NamedTuple):
    """How to recognise a bot that uses the kit of a language other than Python."""

    language: str
    """The name of its template, as `brisca new` takes it."""
    project_file: str
    """The file that marks the top folder of a project."""
    suffixes: tuple[str, ...]
    call: re.Pattern[str]
    """Matches the call to the kit's `run`."""


KITS = (
    Kit("go", "go.mod", (".go",), re.compile(r"\bkit\.Run\w*\(")),
    Kit("rust", "Cargo.toml", (".rs",), re.compile(r"\bbrisca_kit::(?:run|\{[^}]{0,500}\brun)")),
    Kit("java", "pom.xml", (".java",), re.compile(r"\bKit\.run\w*\(")),
    Kit("cpp", "CMakeLists.txt", (".cc", ".cpp", ".h", ".hpp"), re.compile(r"\bbrisca::Run\w*[(<]")),
    Kit("typescript", "package.json", (".ts",), re.compile(r"\brun\b[^;]{0,500}kit/index")),
)
_KIT_OF = {suffix: kit for kit in KITS for suffix in kit.suffixes}
SOURCE_SUFFIXES = frozenset((*_KIT_OF, ".py", ".js", ".mjs", ".sh"))

_PYTHON_CALL = re.compile(r"(?<![\w.])(?<!def )(?:(?:brisca_bot|bb)\.)?run ?\(")
_READS_LINES = re.compile(r"stdin|\binput\(")
_COMMENT = re.compile(r"(?m)^[ \t]*(?:#|//|/?\*).*")
_TEST = re.compile(r"(?i:^test_|^tests?\.|[_.]test\.|^conftest\.|^setup\.py$)|Test\.java$")
_NOT_THE_AUTHORS = frozenset(
    ("node_modules", "site-packages", "vendor", "target", "dist", "brisca_bot", "test", "tests")
)
_MOST_SOURCE_BYTES = 64 * 2**20


class PossibleBot(NamedTuple):
    """A program that could be the bot."""

    path: Parts
    """The path of its bot.toml, of its project's top file, or of the program itself."""
    certainty: int
    """2 if it has a bot.toml or visibly plays, 1 if it merely uses a kit, and 0 for any other program."""
    run: tuple[str, ...] = ()
    """The words of a single program's `run` line, in which {} stands for the program's path."""
    kit: Kit | None = None

    @property
    def has_bot_toml(self) -> bool:
        return is_bot_toml(self.path[-1])

    @property
    def is_project(self) -> bool:
        return self.kit is not None and self.path[-1] == self.kit.project_file


def is_authors(parts: Parts) -> bool:
    """Whether the file is neither hidden, nor a test, nor in a folder of libraries or compiler output."""
    hidden = any(part.startswith(".") for part in parts)
    return not hidden and _NOT_THE_AUTHORS.isdisjoint(parts[:-1]) and not _TEST.search(parts[-1])


def candidates_in(files: Files) -> list[PossibleBot]:
    """The highest bot.toml files, and the programs that those do not outrank. Raises BadArchive."""
    described = [
        parts for parts, member in files.items() if member.kind != "folder" and is_bot_toml(parts[-1])
    ]
    depth = min(map(len, described), default=0)
    # If a folder has bot.toml and bot.toml.txt, the first comes last here and so is the one that is kept.
    highest = {parts[:-1]: parts for parts in sorted(described, reverse=True) if len(parts) == depth}
    if not highest:
        return list(_programs(files, files))
    # A bot.toml outranks the files beside it and in other folders. A bot that lies above it is a rival,
    # because the bot.toml may then belong to an example that was copied along.
    folders = {home[:end] for home in highest for end in range(len(home))}
    above = {parts: member for parts, member in files.items() if parts[:-1] in folders}
    rivals = [one for one in _programs(above, files) if one.certainty == 2]
    return [PossibleBot(parts, 2) for parts in sorted(highest.values())] + rivals


def _programs(searched: Files, files: Files) -> Iterator[PossibleBot]:
    deadline, read = Deadline(), 0
    structured = {parts[:end] for parts in files for end in range(len(parts) - 1)}
    projects: dict[Parts, PossibleBot] = {}
    for parts, member in searched.items():
        if member.kind != "file" or not is_authors(parts):
            continue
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
                projects[top] = PossibleBot(top, 1 + plays, kit=kit)
            elif plays:
                yield PossibleBot(parts, 2, kit=kit)
        elif suffix == ".py" and "brisca_bot" in code:
            yield PossibleBot(parts, 2 if _PYTHON_CALL.search(code) else 1, ("{}",))
        elif suffix != ".sh" or text.startswith("#!"):
            yield _script(parts, code, ("node", "{}") if suffix in (".js", ".mjs") else ("{}",))
    yield from projects.values()


def _other_program(parts: Parts, member: Member) -> Iterator[PossibleBot]:
    if suffix_of(parts) == ".jar":
        yield PossibleBot(parts, 0, ("java", "-jar", "{}"))
    elif suffix_of(parts) in ("", ".rb", ".pl", ".exe"):
        start = next(member.chunks(), b"")
        if start.startswith(b"#!"):
            yield _script(parts, text_of(member), ("{}",))
        elif start.startswith((*MACHINE_CODE, b"MZ\x90")):
            yield PossibleBot(parts, 0, ("{}",))


def _script(parts: Parts, code: str, run: tuple[str, ...]) -> PossibleBot:
    """A script that uses no kit. It visibly plays if it reads turns as JSON lines or calls the referee."""
    if "BRISCA_ADDRESS" in code:
        return PossibleBot(parts, 2, run)
    if "legal_actions" in code and _READS_LINES.search(code.lower()):
        return PossibleBot(parts, 2, ("stdio:", *run))
    return PossibleBot(parts, 0, run)
