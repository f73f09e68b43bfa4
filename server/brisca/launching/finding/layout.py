"""Decides which files go in the folder where a submitted bot will run, and adds a bot.toml if needed."""

import json
import os
import re
from pathlib import Path

from brisca.config.file_kinds import ARCHIVE_SUFFIX
from brisca.launching.archive_members import Deadline, Member
from brisca.launching.finding.candidates import SOURCE_SUFFIXES, Kit, PossibleBot, is_authors
from brisca.launching.finding.files import (
    BOT_TOML,
    Files,
    Parts,
    common_folder,
    new_alias,
    new_file,
    split_path,
    suffix_of,
    text_of,
    under,
)
from brisca.launching.finding.python_source import read_python
from brisca.new_bot import TEMPLATES, template_files

_DOCUMENTS = (".pdf", ".doc", ".docx", ".odt", ".md", ".html", ".ipynb")
_QUOTED_FILE = re.compile(r"""["']([^"'\n]{1,200}\.\w{1,12})["']""")


def is_data(parts: Parts, member: Member) -> bool:
    """Whether the file could be data that a bot reads, such as a model's weights.

    Any file counts that is not source code, an archive or a document.
    """
    is_other = suffix_of(parts) in (*SOURCE_SUFFIXES, *_DOCUMENTS) or ARCHIVE_SUFFIX.search(parts[-1])
    return member.kind == "file" and not is_other


def laid_out(files: Files, candidate: PossibleBot, beside: Files) -> Files:
    """Return the files of the folder that the bot `candidate` will run in, including a bot.toml.

    If the bot came in an archive, `beside` holds the files that were submitted next to that archive. They are
    added to the folder too.
    """
    path, kit = candidate.path, candidate.kit
    folder = under(files, path[:-1])
    if candidate.has_bot_toml:
        description = folder.pop(path[-1:])
        folder[(BOT_TOML,)] = description
    elif kit and candidate.is_project:
        folder |= {
            parts: member
            for parts, member in _template(kit).items()
            if parts[0] in (BOT_TOML, "proto") and parts not in folder
        }
    elif kit:
        folder = _in_template(folder, path[-1], kit)
    else:
        folder = _around_program(files, candidate)
    folder |= {parts: member for parts, member in beside.items() if parts not in folder}
    return folder | _other_spellings(folder)


def _template(kit: Kit) -> Files:
    sources = template_files(TEMPLATES[kit.language])
    return {name.parts: new_file(str(name), source.read_bytes()) for name, source in sources.items()}


def _in_template(folder: Files, strategy: str, kit: Kit) -> Files:
    """Return the files of a complete project for a bot whose author submitted only its strategy code.

    The project is the starter project for the language of `kit`, with the author's file `strategy` in place
    of the example strategy.
    """
    template = TEMPLATES[kit.language]
    project, place = _template(kit), Path(template.strategy).parts
    del project[Path(template.test).parts]
    for parts, member in folder.items():
        if suffix_of(parts) not in kit.suffixes:
            project[parts] = member
        elif parts != (strategy,) and not kit.call.search(text_of(member)):
            project[(*place[:-1], *parts)] = member
    return project | {place: folder[(strategy,)]}


def _around_program(files: Files, candidate: PossibleBot) -> Files:
    """Return the files of the folder for a bot that is a single program, with a generated bot.toml.

    The author may have run the program from its own subfolder or from the top of the project. So that
    relative paths work in both cases, the whole project is kept, and the files next to the program are also
    linked from the top folder.
    """
    home, files = candidate.path[:-1], files | _other_spellings(files)
    top = common_folder(files.items())
    siblings = {parts[0] for parts in under(files, home)}
    clashes = siblings & {parts[0] for parts in under(files, top)}
    if any(not name.startswith(".") and suffix_of((name,)) not in _DOCUMENTS for name in clashes):
        top = home
    module_path = _folder_above_package(files, candidate.path)
    if module_path is not None:
        top = top[: len(module_path)]
    folder, inner = under(files, top), home[len(top) :]
    if inner:
        folder |= {(name,): new_alias(name, "/".join((*inner, name))) for name in sorted(siblings - clashes)}
    program = "/".join((".", *inner, candidate.path[-1]))
    words = [word.format(program) for word in candidate.run]
    line = f"run = {json.dumps(words, ensure_ascii=False)}\n"
    if module_path is not None:
        relative = "/".join((".", *module_path[len(top) :]))
        line += f"env.PYTHONPATH = {json.dumps(relative, ensure_ascii=False)}\n"
    return folder | {(BOT_TOML,): new_file(BOT_TOML, line.encode(errors="replace"))}


def _folder_above_package(files: Files, script: Parts) -> Parts | None:
    """Return the folder to put on the module path if the script imports a package that contains it, or None.

    An example is mybot/main.py with the line `from mybot.cards import ...`.
    """
    if suffix_of(script) != ".py":
        return None
    beside = {os.path.splitext(parts[0])[0] for parts in under(files, script[:-1])}
    packages = read_python(text_of(files[script])).imports - beside - {"brisca_bot"}
    return next((script[:depth] for depth, name in enumerate(script[:-1]) if name in packages), None)


def _other_spellings(folder: Files) -> Files:
    """Return links that let a bot open files whose names its source code writes in the wrong case.

    For example, the code may open "Data.txt" when the file is "data.txt". That works on Windows and macOS,
    which ignore case, but on Linux it needs a link.
    """
    by_name: dict[str, list[Parts]] = {}
    for parts, member in folder.items():
        # A second name for a compiled language's source would make the compiler read it twice.
        if is_authors(parts) and (suffix_of(parts) == ".py" or is_data(parts, member)):
            by_name.setdefault(parts[-1].casefold(), []).append(parts)
    aliases: Files = {}
    deadline = Deadline()
    for source, member in folder.items():
        if source == (BOT_TOML,) or (suffix_of(source) in SOURCE_SUFFIXES and is_authors(source)):
            for quoted in sorted(set(_QUOTED_FILE.findall(text_of(member)))):
                deadline.check()
                spelt = split_path(quoted)
                for parts in by_name.get(spelt[-1].casefold(), ()):
                    aliases |= _aliases(parts, spelt)
    return {parts: alias for parts, alias in aliases.items() if parts not in folder}


def _aliases(parts: Parts, spelt: Parts) -> Files:
    """Return the links that make the path `spelt` reach the file at `parts`, which differs only in case.

    The two paths are compared from their ends.
    """
    aliases = {}
    for depth, written in zip(reversed(range(len(parts))), reversed(spelt), strict=False):
        if written.casefold() != parts[depth].casefold():
            break
        if written != parts[depth]:
            aliases[(*parts[:depth], written)] = new_alias(written, parts[depth])
    return aliases
