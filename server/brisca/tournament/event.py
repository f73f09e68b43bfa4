"""A tournament as the user asks for it: a file or a list of bots, and flags over either."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count as count_from
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from brisca.config.bot_toml import BotKeys
from brisca.config.files import read_toml
from brisca.config.naming import as_name, derived_name, describe, name_key, parse_bot, split_name
from brisca.config.run_line import locate
from brisca.config.settings import Settings, settings_from, with_cpus
from brisca.config.spec import BotSpec
from brisca.config.values import Place, Switch, as_text, dotted, shown, validated
from brisca.errors import UsageError
from brisca.text import count, printable

MOST_BOTS = 1000

_KEYS_OF = {"remote": {"token_file"}, "house": {"env", "memory", "cpus", "gpus"}}


@dataclass
class Event:
    settings: Settings
    bots: list[BotSpec]
    file: Path | None
    messages: list[str]
    """Notes to show the user before play."""


@dataclass
class _Entry:
    bot: BotSpec
    named: bool
    """A name that the user gave is never changed."""


def _as_path(value: object) -> str:
    path = as_text(value).strip()
    if printable(path) != path:
        raise ValueError("between double quotes a \\ begins a control character. Write paths with /.")
    return path


class _BotTable(BotKeys):
    name: Annotated[str, BeforeValidator(as_name)] | None = None
    dir: Annotated[str, BeforeValidator(_as_path)] = ""
    reference: Switch = False
    token_file: Annotated[str, BeforeValidator(_as_path)] = ""


class _File(Settings):
    bot: tuple[_BotTable, ...] = ()


def load_event(
    arguments: Sequence[str],
    overrides: Mapping[str, Any],
    *,
    references: Sequence[str] = (),
    keep_going: bool = False,
) -> Event:
    """`arguments` are one EVENT.toml, or bots as [NAME=]SPEC. `overrides` are nested as in the file."""
    file = _event_file(arguments, bool(references))
    values, entries = _read(file) if file else ({}, [_from_argument(text) for text in arguments])
    _settle_names(entries)
    for text in references:
        _mark_reference(text, entries)
    bots = [entry.bot for entry in entries]
    if not 2 <= len(bots) <= MOST_BOTS:
        cure = "Give each a [[bot]] table." if file else "Try: brisca run house:random house:greedy"
        size = f"{file or 'The command'} names {count(len(bots), 'bot')}"
        raise UsageError(f"{size}, but a tournament has 2 to {MOST_BOTS}. {cure * (len(bots) < 2)}".strip())
    values.setdefault("name", derived_name(file.stem if file else _title(bots)))
    if references:
        values["schedule"] = "gauntlet"
    for key, value in overrides.items():
        values[key] = {**values.get(key, {}), **value} if isinstance(value, Mapping) else value
    event = plan_event(settings_from(values), bots, file.absolute() if file else None)
    if not keep_going:
        _refuse_broken(bots)
    return event


def plan_event(settings: Settings, bots: list[BotSpec], file: Path | None = None) -> Event:
    """Check that the settings suit these bots."""
    messages = []
    remote = [bot.name for bot in bots if bot.remote]
    launched = [bot for bot in bots if not bot.remote]
    if settings.schedule == "gauntlet":
        if not any(bot.reference for bot in bots):
            raise UsageError("A gauntlet needs a reference: use --reference BOT, or reference = true.")
        if all(bot.reference for bot in bots):
            raise UsageError("A gauntlet needs an entrant, but every bot is a reference.")
        duplicates = len({bot.reference for bot in launched}) == 2
    else:
        duplicates = len(launched) >= 2
        if any(bot.reference for bot in bots):
            messages.append('References play like any other bot, since the schedule is not "gauntlet".')
            bots = [replace(bot, reference=False) for bot in bots]
    if remote and settings.deals == "duplicate":
        raise UsageError(
            f"Duplicate deals need launched bots, but {remote[0]} is remote and could remember the cards. "
            'Use deals = "auto".'
        )
    if settings.matches % 2 and duplicates and settings.deals != "independent":
        settings = settings.model_copy(update={"matches": settings.matches + 1})
        messages.append(
            f"Rounded up to {count(settings.matches, 'match')} a pairing: a duplicate deal is played twice."
        )
    if remote and settings.seed is not None:
        messages.append(f"{remote[0]} is remote, and a bot that guesses the seed can work out every hand.")
    return Event(settings, [with_cpus(bot, settings) for bot in bots], file, messages)


def _event_file(arguments: Sequence[str], has_references: bool) -> Path | None:
    files = [
        text
        for text in arguments
        if text.lower().endswith(".toml")
        and os.path.basename(text) != "bot.toml"
        and (os.path.isfile(text) or (len(arguments) == 1 and not has_references))
    ]
    if files and len(arguments) > 1:
        raise UsageError(f"Give one tournament file or some bots, not both: {files[0]} is such a file.")
    if files:
        return Path(files[0])
    # Notepad adds .txt to the name, and Windows hides it.
    if len(arguments) == 1 and arguments[0].lower().endswith(".toml.txt"):
        return Path(arguments[0])
    return None


def _read(file: Path) -> tuple[dict[str, Any], list[_Entry]]:
    written = read_toml(file)

    def label(place: Place) -> str:
        if place[0] != "bot" or len(place) == 1:
            return dotted(place)
        table = written["bot"][place[1]]
        name = table.get("name") if isinstance(table, dict) else None
        bot = f"bot {shown(name)}" if name and place[2:] != ("name",) else f"bot {int(place[1]) + 1}"
        return f"{dotted(place[2:])} of {bot}" if place[2:] else bot

    if isinstance(written.get("bot"), list) and len(written["bot"]) > MOST_BOTS:
        raise UsageError(f"{file} names {len(written['bot'])} bots, but the limit is {MOST_BOTS}.")
    content = validated(_File, written, str(file), label)
    entries = []
    for index, table in enumerate(content.bot):
        try:
            entries.append(_Entry(_from_table(table, file.parent.resolve()), table.name is not None))
        except UsageError as error:
            raise UsageError(f"{file}: {label(('bot', index))}: {error}") from None
    return content.model_dump(exclude={"bot"}, exclude_unset=True), entries


def _from_table(table: _BotTable, home: Path) -> BotSpec:
    if not table.run and not table.dir:
        raise UsageError('It does not say what to run. Add a line such as: run = "bot.py"')
    base = locate(table.dir, str(home))
    bot = describe(table.run or ".", base, table, own_folder=not home.is_relative_to(base))
    allowed = _KEYS_OF.get(bot.kind, {*BotKeys.model_fields, "dir"})
    if stray := sorted(table.model_fields_set - {"name", "run", "reference"} - allowed):
        kind = bot.kind if bot.kind in _KEYS_OF else "launched"
        raise UsageError(f"{stray[0]} means nothing for a {kind} bot. Leave it out.")
    if not os.path.isdir(base):
        cure = "Write paths with /, not \\." if "\\" in table.dir else "Paths are relative to the file."
        bot = replace(bot, problem=f"There is no folder {base}. {cure}")
    token_file = locate(table.token_file, str(home)) if table.token_file else None
    if token_file and not os.path.isfile(token_file):
        raise UsageError(f"There is no file {token_file}. Put a token in it, or leave token_file out.")
    return replace(bot, name=table.name or bot.name, reference=table.reference, token_file=token_file)


def _from_argument(text: str) -> _Entry:
    return _Entry(parse_bot(text, keep_going=True), split_name(text)[0] is not None)


def _settle_names(entries: list[_Entry]) -> None:
    taken: dict[str, str] = {}
    for name in (entry.bot.name for entry in entries if entry.named):
        if (other := taken.get(name_key(name))) is not None:
            spelling = "" if other == name else f" and {shown(name)}, which count as one name"
            raise UsageError(f"Two bots are named {shown(other)}{spelling}. Give each a name of its own.")
        taken[name_key(name)] = name
    # A bot whose own name is free keeps it, even where that looks like a suffix.
    clashing = []
    for entry in entries:
        if not entry.named and name_key(entry.bot.name) in taken:
            clashing.append(entry)
        taken[name_key(entry.bot.name)] = entry.bot.name
    for entry in clashing:
        names = (derived_name(entry.bot.name, f"-{number}") for number in count_from(2))
        name = next(name for name in names if name_key(name) not in taken)
        entry.bot, taken[name_key(name)] = replace(entry.bot, name=name), name


def _mark_reference(text: str, entries: list[_Entry]) -> None:
    entry = next((entry for entry in entries if name_key(entry.bot.name) == name_key(text)), None)
    if entry is None:
        new = _from_argument(text)
        # As in `brisca run entries/*/ --reference entries/teacher`.
        same = (entry for entry in entries if _program(entry.bot) == _program(new.bot))
        entry = new if new.named or new.bot.remote else next(same, new)
        if entry is new:
            if new.bot.problem:
                raise UsageError(f"--reference {text} is no entrant's name, nor a bot. {new.bot.problem}")
            entries.append(new)
            _settle_names(entries)
    entry.bot = replace(entry.bot, reference=True)


def _program(bot: BotSpec) -> tuple[object, ...]:
    return bot.kind, bot.run, bot.dir, bot.stdio


def _title(bots: Sequence[BotSpec]) -> str:
    return "-vs-".join(bot.name[:30] for bot in bots) if len(bots) == 2 else f"{len(bots)}-bots"


def _refuse_broken(bots: Sequence[BotSpec]) -> None:
    broken = [f"{bot.name}: {bot.problem}".replace("\n", "\n  ") for bot in bots if bot.problem]
    if broken:
        lines = "\n  ".join([f"{count(len(broken), 'bot')} cannot start:", *broken])
        cure = "\nWith --keep-going the others play." if len(bots) - len(broken) >= 2 else ""
        raise UsageError(lines + cure)
