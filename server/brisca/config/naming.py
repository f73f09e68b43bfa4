"""The grammar [NAME=]SPEC, and what a name may be."""

import contextlib
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePath

from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.run_line import Line, exists, locate, with_program
from brisca.config.spec import HOUSE_BOTS, BotSpec, Entrant
from brisca.config.values import LONGEST_NORMALISED, as_text, shown, suggestion
from brisca.errors import UsageError
from brisca.text import printable

MOST_NAME = 64
MACOS_LEFTOVER = "__MACOSX"
ARCHIVE_SUFFIX = re.compile(r"(?i)\.(zip|tar\.gz|tgz)$")
NEEDS_A_PROJECT = (".ipynb", ".go", ".rs", ".java", ".cc", ".cpp", ".ts")
"""The files that are not run as they are, but from a folder that the referee makes around them."""
_NAMES_LISTED = 12


def name_key(name: str) -> str:
    """Equal for two spellings of one name.

    >>> name_key("JOSE\u0301") == name_key("josé")
    True
    """
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name[:LONGEST_NORMALISED]).casefold())


def find_entrant(entrants: Sequence[Entrant], name: str) -> Entrant | None:
    return next((entrant for entrant in entrants if name_key(entrant.name) == name_key(name)), None)


def entrant_named(entrants: Sequence[Entrant], name: str) -> Entrant:
    if found := find_entrant(entrants, name):
        return found
    names = {name_key(entrant.name): entrant.name for entrant in entrants}
    if len(names) <= _NAMES_LISTED:
        cure = f"The bots are {', '.join(names.values())}."
    elif close := get_close_matches(name_key(name), names):
        cure = f"Did you mean {' or '.join(names[key] for key in close)}?"
    else:
        cure = "`brisca standings` lists the bots."
    raise UsageError(f"no bot in this tournament is named {name}. {cure}")


def as_name(value: object) -> str:
    name = _as_typed(as_text(value)).strip()
    if not 1 <= len(name) <= MOST_NAME:
        raise ValueError(f"a name has 1 to {MOST_NAME} characters.")
    if any(map(_barred, name)):
        raise ValueError("a name cannot hold a slash or a control character.")
    if name in (".", ".."):
        raise ValueError("a name cannot be . or .., which stand for folders.")
    return name


def check_name(name: str) -> str:
    """Returns the name as it is kept: composed, and with no space around it."""
    try:
        return as_name(name)
    except ValueError as error:
        raise UsageError(f"{shown(name)} will not do: {error}") from None


def _as_typed(text: str) -> str:
    """Pasted text brings no-break spaces and loose accents, which nobody could type to find the bot."""
    composed = unicodedata.normalize("NFC", text[:LONGEST_NORMALISED])
    return "".join(" " if unicodedata.category(char) == "Zs" else char for char in composed)


def _barred(char: str) -> bool:
    return char in "/\\" or printable(char) != char


def derived_name(text: str, suffix: str = "") -> str:
    r"""A valid name from any file's.

    >>> derived_name("a\\b", "-2"), derived_name("..")
    ('a_b-2', 'bot')
    """
    name = "".join("_" if _barred(char) else char for char in _as_typed(text))
    name = name.strip()[: MOST_NAME - len(suffix)].strip()
    return ("bot" if name in ("", ".", "..") else name) + suffix


def split_name(text: str) -> tuple[str | None, str]:
    """
    >>> split_name("ana=./bot --depth=3"), split_name("./bot --depth=3")
    (('ana', './bot --depth=3'), (None, './bot --depth=3'))
    """
    found = re.fullmatch(r"""(?!stdio:|["'])(\S+?)=(.*)""", text, re.DOTALL)
    if not found or exists(text, ".") or exists(text.split()[0], "."):
        return None, text
    return check_name(found[1]), found[2]


def parse_bot(text: str, *, keep_going: bool = False) -> BotSpec:
    """One [NAME=]SPEC from the command line. `keep_going` lets in a bot that has a `problem`."""
    name, line = split_name(text)
    bot = describe(line, os.getcwd(), BotKeys())
    if name:
        bot = replace(bot, name=name)
    if bot.problem and not keep_going:
        raise UsageError(f"{bot.name} cannot start. {bot.problem}")
    return bot


def describe(line: Line, base: str, keys: BotKeys, *, own_folder: bool = False) -> BotSpec:
    """The bot that a SPEC means in the folder `base`, under the name that it suggests."""
    bot = _unnamed(line, base, keys, own_folder)
    given = {key: getattr(keys, key) for key in keys.model_fields_set & {*BotKeys.model_fields} - {"run"}}
    return replace(bot, name=suggested_name(bot), organisers_keys=given)


def suggested_name(bot: BotSpec) -> str:
    """The name that a bot has when the user gives it none, and no other bot has the same."""
    if bot.kind in ("remote", "house"):
        return "remote" if bot.remote else bot.run[0]
    if bot.archive:
        name = os.path.basename(bot.archive)
        is_source = name.lower().endswith(NEEDS_A_PROJECT) and not os.path.isdir(bot.archive)
        return derived_name(PurePath(name).stem if is_source else ARCHIVE_SUFFIX.sub("", name))
    return derived_name(os.path.basename(bot.dir) if bot.folder else _program_name(bot))


def _unnamed(line: Line, base: str, keys: BotKeys, own_folder: bool) -> BotSpec:
    alone = line if isinstance(line, str) else line[0] if len(line) == 1 else ""
    if alone == "remote":
        return BotSpec("", "remote")
    if alone.startswith("house:"):
        name = _house_name(alone.removeprefix("house:"))
        return keys.applied(BotSpec("", "house", (name,)))
    if exists(alone, base):
        path = locate(alone, base)
        if os.path.basename(path) == "bot.toml":
            path = os.path.dirname(path)
        if os.path.lexists(os.path.join(path, "bot.toml")):
            return from_folder(BotSpec("", "command", dir=path, folder=True), keys)
        if os.path.isdir(path) or is_archive(path) or (needs_a_project(path) and not keys.build):
            return BotSpec("", archive=path)
    bot = with_program(keys.applied(BotSpec("", "command", dir=base, folder=own_folder)), line)
    meant = alone.lower().removeprefix("house:")
    if bot.problem and meant in (*HOUSE_BOTS, "remote"):
        spec = meant if meant == "remote" else f"house:{meant}"
        bot = replace(bot, problem=f"There is no program {alone}. Did you mean {spec}?")
    return bot


def is_archive(path: str) -> bool:
    """Whether the file is an archive. One that begins with #! is a program, as Python's zipapp makes them."""
    return bool(ARCHIVE_SUFFIX.search(path)) and _is_plain_file(path)


def needs_a_project(path: str) -> bool:
    """Whether the file is a notebook, or source code that must be built with its language's kit."""
    return path.lower().endswith(NEEDS_A_PROJECT) and _is_plain_file(path)


def _is_plain_file(path: str) -> bool:
    """Whether the path is that of a file which does not begin with #!."""
    if not os.path.isfile(path):
        return False
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(2) != b"#!"
    return True


def _house_name(name: str) -> str:
    if name not in HOUSE_BOTS:
        hint = suggestion(name, HOUSE_BOTS)
        raise UsageError(f"There is no house bot {shown(name)}.{hint} There are: {', '.join(HOUSE_BOTS)}.")
    return name


def _program_name(bot: BotSpec) -> str:
    """The name of the bot's program, or of the file after an interpreter, as in `node ana.js`."""
    program, *arguments = bot.run
    interpreter = bot.kind == "command" and (
        not os.path.isabs(program) or PurePath(program).name.startswith("python")
    )
    files = [word for word in arguments if interpreter and os.path.isfile(locate(word, bot.dir))]
    return PurePath([*files, program][0]).stem
