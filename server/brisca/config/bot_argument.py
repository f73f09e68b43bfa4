"""Reads a bot as the user gives it, in the form [NAME=]SPEC, on the command line or in a tournament file."""

import os
import re
from dataclasses import replace
from pathlib import PurePath

from brisca.config.bot_toml import BotKeys, from_folder
from brisca.config.file_kinds import ARCHIVE_SUFFIX, NEEDS_A_PROJECT, is_archive, needs_a_project
from brisca.config.naming import check_name, derived_name
from brisca.config.run_line import Line, exists, locate, with_program
from brisca.config.spec import BotSpec
from brisca.config.values import shown, suggestion
from brisca.errors import UsageError
from brisca.house_bots import HOUSE_BOTS


def split_name(text: str) -> tuple[str | None, str]:
    """Split a command-line argument such as "ana=bot.py" into the bot's name and the rest.

    The name is None if the argument does not give one.

    >>> split_name("ana=./bot --depth=3"), split_name("./bot --depth=3")
    (('ana', './bot --depth=3'), (None, './bot --depth=3'))
    """
    found = re.fullmatch(r"""(?!stdio:|["'])(\S+?)=(.*)""", text, re.DOTALL)
    if not found or exists(text, ".") or exists(text.split()[0], "."):
        return None, text
    return check_name(found[1]), found[2]


def parse_bot(text: str, *, keep_going: bool = False) -> BotSpec:
    """Parse a bot that is given as [NAME=]SPEC on the command line.

    Raises UsageError if the bot can never start. With `keep_going`, such a bot is returned instead, with the
    reason in its `problem`.
    """
    name, line = split_name(text)
    bot = describe(line, os.getcwd(), BotKeys())
    if name:
        bot = replace(bot, name=name)
    if bot.problem and not keep_going:
        raise UsageError(f"{bot.name} cannot start. {bot.problem}")
    return bot


def describe(line: Line, base: str, keys: BotKeys, *, own_folder: bool = False) -> BotSpec:
    """Turn a SPEC, such as a path, a command or "house:greedy", into a BotSpec with a default name.

    Paths are relative to the folder `base`. `keys` are the organiser's settings for the bot, and `own_folder`
    says whether everything in `base` belongs to this bot.
    """
    bot = _unnamed(line, base, keys, own_folder)
    given = {key: getattr(keys, key) for key in keys.model_fields_set & {*BotKeys.model_fields} - {"run"}}
    return replace(bot, name=suggested_name(bot), organisers_keys=given)


def suggested_name(bot: BotSpec) -> str:
    """Return the default name for a bot that the user did not name, before any clash of names is resolved."""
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


def _house_name(name: str) -> str:
    if name not in HOUSE_BOTS:
        hint = suggestion(name, HOUSE_BOTS)
        raise UsageError(f"There is no house bot {shown(name)}.{hint} There are: {', '.join(HOUSE_BOTS)}.")
    return name


def _program_name(bot: BotSpec) -> str:
    """Return the stem of the bot's program file, such as "ana" for both `./ana` and `node ana.js`."""
    program, *arguments = bot.run
    interpreter = bot.kind == "command" and (
        not os.path.isabs(program) or PurePath(program).name.startswith("python")
    )
    files = [word for word in arguments if interpreter and os.path.isfile(locate(word, bot.dir))]
    return PurePath([*files, program][0]).stem
