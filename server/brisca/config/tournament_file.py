"""Reads a tournament file, which is a TOML file with the settings and a [[bot]] table for each bot."""

import os
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field

from brisca.config.bot_argument import describe
from brisca.config.bot_toml import BotKeys
from brisca.config.files import read_toml
from brisca.config.naming import as_name
from brisca.config.run_line import locate
from brisca.config.scale import Scale
from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.config.values import Place, Switch, as_text, dotted, shown, validated
from brisca.errors import UsageError
from brisca.safe_text import printable

MOST_BOTS = 1000

_KEYS_OF = {"remote": {"token_file"}, "house": {"env", "memory", "cpus", "gpus"}}


@dataclass
class NamedBot:
    """A bot as the user listed it, before bots with the same default name are renamed."""

    bot: BotSpec
    named: bool
    """Whether the user chose the bot's name. Such a name is never changed."""
    mark: Scale | None = None


class TournamentFile(NamedTuple):
    """What a tournament file says."""

    settings: dict[str, Any]
    """The settings that the file gives, nested as they are in the file."""
    bots: list[NamedBot]
    choices: dict[str, str]
    """The file's [choose] table, which maps a student's id to the path of the program to grade.

    The teacher needs it only for a student who submitted several programs.
    """


def _as_path(value: object) -> str:
    path = as_text(value).strip()
    if printable(path) != path:
        raise ValueError("between double quotes a \\ begins a control character. Write paths with /.")
    return path


class _BotSection(BotKeys):
    """One [[bot]] table of a tournament file."""

    name: Annotated[str, BeforeValidator(as_name)] | None = None
    dir: Annotated[str, BeforeValidator(_as_path)] = ""
    reference: Switch = False
    mark: Scale | None = None
    token_file: Annotated[str, BeforeValidator(_as_path)] = ""


def _as_choices(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping) or not all(isinstance(path, str) for path in value.values()):
        raise ValueError('each line under [choose] must be an id and a path, as in "4021" = "final/bot.py".')
    return {key: unicodedata.normalize("NFC", _as_path(path)) for key, path in value.items()}


class _File(Settings):
    """The schema of a whole tournament file: the settings, the [[bot]] tables and the [choose] table."""

    bot: tuple[_BotSection, ...] = ()
    choose: Annotated[dict[str, str], BeforeValidator(_as_choices)] = Field(default_factory=dict)


def tournament_file_among(
    arguments: Sequence[str], has_references: bool, *, keep_going: bool = False
) -> Path | None:
    # With a pattern such as `entries/*`, a .toml file may be a stray file that a student handed in.
    if keep_going and len(arguments) > 2:
        return None
    files = [
        text
        for text in arguments
        if text.lower().endswith(".toml")
        and os.path.basename(text) != "bot.toml"
        and (os.path.isfile(text) or (len(arguments) == 1 and not has_references))
    ]
    if files and len(arguments) > 1:
        raise UsageError(
            f"Give one tournament file or some bots, not both: {files[0]} is such a file. "
            "If it is a course file, use `brisca grade`."
        )
    if files:
        return Path(files[0])
    # Notepad adds .txt to a file's name, and Windows hides that extension from the user.
    if len(arguments) == 1 and arguments[0].lower().endswith(".toml.txt"):
        return Path(arguments[0])
    return None


def read_tournament_file(file: Path) -> TournamentFile:
    written = read_toml(file)

    def label(place: Place) -> str:
        if place[0] not in ("bot", "stage") or len(place) == 1:
            return dotted(place)
        table = written[str(place[0])][place[1]]
        name = table.get("name") if isinstance(table, dict) else None
        which = f"{place[0]} {shown(name) if name and place[2:] != ('name',) else int(place[1]) + 1}"
        return f"{dotted(place[2:])} of {which}" if place[2:] else which

    if isinstance(written.get("bot"), list) and len(written["bot"]) > MOST_BOTS:
        raise UsageError(f"{file} names {len(written['bot'])} bots, but the limit is {MOST_BOTS}.")
    content = validated(_File, written, str(file), label)
    entries = []
    for index, table in enumerate(content.bot):
        try:
            bot = _from_table(table, file.parent.resolve())
            entries.append(NamedBot(bot, table.name is not None, table.mark))
        except UsageError as error:
            raise UsageError(f"{file}: {label(('bot', index))}: {error}") from None
    settings = content.model_dump(exclude={"bot", "choose"}, exclude_unset=True)
    return TournamentFile(settings, entries, content.choose)


def _from_table(table: _BotSection, home: Path) -> BotSpec:
    if not table.run and not table.dir:
        raise UsageError('It does not say what to run. Add a line such as: run = "bot.py"')
    if table.mark and not table.reference:
        raise UsageError("Only a reference can have a `mark`. Add the line: reference = true")
    base = locate(table.dir, str(home))
    bot = describe(table.run or ".", base, table, own_folder=not home.is_relative_to(base))
    allowed = _KEYS_OF.get(bot.kind, {*BotKeys.model_fields, "dir"})
    if stray := sorted(table.model_fields_set - {"name", "run", "reference", "mark"} - allowed):
        kind = bot.kind if bot.kind in _KEYS_OF else "launched"
        raise UsageError(f"{stray[0]} means nothing for a {kind} bot. Leave it out.")
    if not os.path.isdir(base):
        cure = "Write paths with /, not \\." if "\\" in table.dir else "Paths are relative to the file."
        bot = replace(bot, problem=f"There is no folder {base}. {cure}")
    token_file = locate(table.token_file, str(home)) if table.token_file else None
    if token_file and not os.path.isfile(token_file):
        raise UsageError(f"There is no file {token_file}. Put a token in it, or leave token_file out.")
    return replace(bot, name=table.name or bot.name, reference=table.reference, token_file=token_file)
