"""The arguments and flags that several commands share."""

import functools
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import StrEnum
from inspect import Parameter
from typing import Any

import typer

from brisca.config.flags import LISTENING_FLAGS, SETTING_FLAGS, Flag, listening_from, overrides_from
from brisca.safe_text import printable

Command = Callable[..., Any]


class OutputFormat(StrEnum):
    """The values of --format."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def storable(text: str | None) -> str | None:
    """Return an argument with unprintable characters escaped, so that SQLite can store it.

    An argument may contain bytes that are not valid text, which SQLite would reject.
    """
    return text and printable(text)


def option(metavar: str, help: str, *spellings: str, default: Any = None, **more: Any) -> Any:
    """Return a Typer option, to be used as the default value of a command's parameter.

    Pass an empty `metavar` for an on/off switch, or for an option that has a fixed set of choices.
    """
    return typer.Option(default, *spellings, metavar=metavar or None, help=help, show_default=False, **more)


def switch(spelling: str, help: str) -> Any:
    return option("", help, spelling, default=False)


def argument(metavar: str, help: str, default: Any = ..., **more: Any) -> Any:
    return typer.Argument(default, metavar=metavar, help=help, **more)


FOLDER = argument("DIR", "A tournament's folder, or an arena's.")
FOLDER_OR_EXPORT = argument("DIR|FILE.jsonl", "A folder, an export, or - for standard input.")
TOURNAMENT = option(
    "ID|NAME",
    "An arena's tournament, by id or name. A name means the latest with that name.",
    callback=storable,
)
FORMAT = option(
    "", "Print for a person (the default), for a program or for a spreadsheet.", default=OutputFormat.TABLE
)
OUT = option("DIR", "The folder for the results. Default: a new one under runs/.")
JSON = switch("--json", "Print the standings as JSON.")
REFERENCE = option("BOT", "Play a gauntlet against this bot. May be repeated.")
ENV = option("NAME:KEY=VALUE", "Give that bot this environment variable. May be repeated.")
KEEP_GOING = switch("--keep-going", "Bench the bots that fail to start, and play on.")
REDO_LATER = switch(
    "--redo-later", "Play again the later stages and rounds that the correction could change."
)
DEBUG = option("NAME", "Give this bot the terminal, one process and no clock.")
CLUSTER = option("ADDRESS", "Play on a Ray cluster: its head's HOST:PORT, auto, or local.")
WEB = option("HOST:PORT", "Also serve the web pages at this address.")
SHOW_PRIVATE = switch("--show-private", "Show notes and fault details to everyone.")
ARENA = option("DIR", "The arena's folder. Default: BRISCA_ADDRESS and BRISCA_TOKEN.", "--dir")
TEAM = option("NAME", "For the admin: the team to act for.", "--as", default="", callback=storable)
PAGES_ADDRESS = option(
    "HOST:PORT",
    "The address at which to serve the pages. Default: a free loopback port.",
    default="127.0.0.1:0",
)


def with_settings(
    *, without: Collection[str] = (), only: Collection[str] = ()
) -> Callable[[Command], Command]:
    """Return a decorator that adds the flags for tournament settings to a command.

    The command receives the values that were given in its `overrides` parameter. `without` lists flags to
    leave out, and `only` lists the only flags to add. Both spell a flag in full, such as "--seed".
    """
    names = {flag.name for flag in SETTING_FLAGS}
    if unknown := {*without, *only} - names:
        raise ValueError(f"No such flags: {sorted(unknown)}")
    flags = [flag for flag in SETTING_FLAGS if flag.name in (only or names) and flag.name not in without]
    return lambda command: _with_flags(command, flags, "overrides", overrides_from)


def with_listening(command: Command) -> Command:
    """Add --listen and the TLS flags to a command, which receives their values in `listening`."""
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
        kind, described = (
            str | None if flag.metavar else bool | None,
            option(flag.metavar, flag.help, flag.spelling),
        )
        parameters.append(Parameter(flag.keyword, Parameter.KEYWORD_ONLY, default=described, annotation=kind))
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
