"""Reads a tournament file and turns it into a request to an arena."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from brisca.config.naming import derived_name
from brisca.config.settings import overridden
from brisca.config.tournament_file import NamedBot, read_tournament_file
from brisca.errors import UsageError

_ARENAS_OWN = ("seed", "concurrency", "cpus", "sandbox", "registries")


class ArenaRequest(NamedTuple):
    """A tournament file in the form in which it is sent to an arena."""

    values: dict[str, Any]
    bots: list[str]
    references: list[str]
    left_out: list[str]
    """The names of the file's settings that are ignored, because an arena decides them for itself."""


def read_for_arena(file: Path, overrides: Mapping[str, Any]) -> ArenaRequest:
    values, entries, _ = read_tournament_file(file)
    left_out = [key for key in _ARENAS_OWN if key in values]
    if "startup" in values.get("clock", ()):
        left_out.append("clock.startup")
    values.setdefault("name", derived_name(file.stem))
    names = [
        [_name(entry, file) for entry in entries if entry.bot.reference == wanted] for wanted in (False, True)
    ]
    return ArenaRequest(overridden(values, overrides), names[0], names[1], left_out)


def _name(entry: NamedBot, file: Path) -> str:
    bot = entry.bot
    if bot.remote and entry.named:
        return bot.name
    if bot.kind == "house" and bot.name == bot.run[0]:
        return f"house:{bot.name}"
    raise UsageError(
        f"{file}: an arena cannot enter {bot.name} like that. Give a registered bot its name and "
        'run = "remote", and a house bot no name.'
    )
