"""The arguments and flags that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from brisca.config.flags import LISTENING_FLAGS, SETTING_FLAGS, Flag, listening_from, overrides_from
from brisca.text import printable

Command = Callable[..., Any]


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def storable(text: str | None) -> str | None:
    """An argument with bytes that are not text would stop SQLite."""
    return text and printable(text)


def option(metavar: str, help: str, *spellings: str, **more: Any) -> Any:
    return typer.Option(*spellings, metavar=metavar or None, help=help, **more)


FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A tournament's folder, or an arena's.")]
_WHICH = "Which of an arena's tournaments. A name means the latest so named."
TournamentOption = Annotated[str | None, option("ID|NAME", _WHICH, callback=storable)]
FormatOption = Annotated[Format, option("", "For a person, a program or a spreadsheet.")]
Out = Annotated[Path | None, option("DIR", "Its folder. Default: a new one under runs/.")]
AsJson = Annotated[bool, option("", "Print the standings as JSON.", "--json")]
References = Annotated[list[str] | None, option("BOT", "Play a gauntlet against this bot. May be repeated.")]
KeepGoing = Annotated[bool, option("", "Bench the bots that fail to start, and play on.", "--keep-going")]
Debug = Annotated[str | None, option("NAME", "Give this bot the terminal, one process and no clock.")]
Cluster = Annotated[
    str | None, option("ADDRESS", "Play on a Ray cluster: its head's HOST:PORT, auto, or local.")
]
Web = Annotated[str | None, option("HOST:PORT", "Also serve the pages there.")]
ShowPrivate = Annotated[
    bool, option("", "Show notes and fault details beyond loopback too.", "--show-private")
]
PagesAddress = Annotated[
    str, option("HOST:PORT", "Where to serve. Default: a free loopback port.", show_default=False)
]


def with_settings(
    *, without: Collection[str] = (), only: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Give a command the settings' flags, as `overrides`. `without` and `only` name some, as "--seed"."""
    names = {flag.name for flag in SETTING_FLAGS}
    if unknown := {*without, *only} - names:
        raise ValueError(f"No such flags: {sorted(unknown)}")
    flags = [flag for flag in SETTING_FLAGS if flag.name in (only or names) and flag.name not in without]
    return lambda command: _with_flags(command, flags, "overrides", overrides_from)


def with_listening(command: Command) -> Command:
    """Give a command --listen and the TLS flags, as `listening`."""
    return _with_flags(command, LISTENING_FLAGS, "listening", listening_from)


def _with_flags(
    command: Command, flags: Sequence[Flag], parameter: str, gather: Callable[[Mapping[str, Any]], object]
) -> Command:
    @functools.wraps(command)
    def run(*arguments: Any, **options: Any) -> Any:
        given = {flag.keyword: options.pop(flag.keyword, None) for flag in flags}
        return command(*arguments, **options, **{parameter: gather(given)})

    signature = inspect.signature(command)
    parameters = [own for own in signature.parameters.values() if own.name != parameter]
    for flag in flags:
        described = option(flag.metavar, flag.help, flag.spelling, show_default=False)
        kind = Annotated[str | None if flag.metavar else bool | None, described]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(flag.keyword, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind)
        )
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
