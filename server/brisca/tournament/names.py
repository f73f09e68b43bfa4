"""Gives every bot of a tournament a name that no other has."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from brisca.config.bot_argument import suggested_name
from brisca.config.naming import derived_name, name_key
from brisca.config.spec import BotSpec
from brisca.config.tournament_file import NamedBot
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.launching.program import main_file


def settle_names(entries: Sequence[NamedBot]) -> None:
    """Rename the bots whose default names collide.

    Raises UsageError if the user gave the same name to two bots.
    """
    taken: dict[str, str] = {}
    for name in (entry.bot.name for entry in entries if entry.named):
        if (other := taken.get(name_key(name))) is not None:
            spelling = "" if other == name else f" and {shown(name)}, which count as one name"
            raise UsageError(f"Two bots are named {shown(other)}{spelling}. Give each a name of its own.")
        taken[name_key(name)] = name
    namesakes = defaultdict(list)
    for entry in entries:
        namesakes[name_key(entry.bot.name)].append(entry)
    renamed: set[int] = set()
    for group in namesakes.values():
        for entry, name in zip(group, _names_by_path([entry.bot for entry in group]), strict=True):
            if not entry.named and name != entry.bot.name:
                entry.bot = replace(entry.bot, name=name)
                renamed.add(id(entry))
    # Names that still collide, as when one program is entered twice, get a number. A bot whose own name is
    # free keeps it, even if that name looks like one that another bot would be given, such as "ana-2".
    clashing = []
    for entry in sorted(entries, key=lambda entry: id(entry) in renamed):
        if not entry.named and name_key(entry.bot.name) in taken:
            clashing.append(entry)
        taken[name_key(entry.bot.name)] = entry.bot.name
    for entry in clashing:
        names = (derived_name(entry.bot.name, f"-{number}") for number in itertools.count(2))
        name = next(name for name in names if name_key(name) not in taken)
        entry.bot, taken[name_key(name)] = replace(entry.bot, name=name), name


def late_name(bot: BotSpec, entered: Sequence[BotSpec]) -> str:
    """Return the default name of a bot that is added after the tournament began.

    If a bot in `entered` has the same default name, the new name comes from the part of the path that
    differs.
    """
    namesakes = [other for other in entered if name_key(suggested_name(other)) == name_key(bot.name)]
    return _names_by_path([bot, *namesakes])[0]


def _names_by_path(namesakes: Sequence[BotSpec]) -> list[str]:
    """Name each bot after the part of its path that differs from the others', if any part does.

    A bot whose path has no such part keeps its present name.

    >>> _names_by_path([BotSpec("bot", archive=f"/class/{path}") for path in ("ana/bot.zip", "bo/bot.tgz")])
    ['ana', 'bo']
    """
    paths = [_path_of(bot) for bot in namesakes]
    distinct = {path for path in paths if path}
    if len(distinct) < 2:
        return [bot.name for bot in namesakes]
    # The file's own name helps only where two lie in one folder, as ana.zip and ana.tar.gz may.
    in_one_folder = len({path.parent for path in distinct}) < len(distinct)
    parts = {path: (path if in_one_folder else path.parent).parts for path in distinct}
    start = _shared_length(parts.values())
    end = _shared_length(each[start:][::-1] for each in parts.values())
    differing = {path: "-".join(each[start : len(each) - end]) for path, each in parts.items()}
    return [
        derived_name(differing[path]) if path and differing[path] else bot.name
        for bot, path in zip(namesakes, paths, strict=True)
    ]


def _shared_length(sequences: Iterable[Sequence[str]]) -> int:
    """Return the length of the longest prefix that all the sequences share."""
    columns = zip(*sequences, strict=False)
    return len(list(itertools.takewhile(lambda column: len(set(column)) == 1, columns)))


def _path_of(bot: BotSpec) -> Path | None:
    """Return the path of the archive, folder or program that the bot's default name comes from."""
    if bot.archive:
        return Path(bot.archive)
    return Path(bot.dir) if bot.folder else main_file(bot)
