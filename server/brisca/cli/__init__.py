"""The `brisca` command. Each module here is one subcommand, and exposes it as `command`."""

import importlib
import importlib.util
import os
import sys
from typing import Annotated

import typer

from brisca import __version__
from brisca.errors import BriscaError
from brisca.text import printable

_COMMANDS = {
    "Play": ("run", "duel", "resume", "disqualify"),
    "Read results": ("standings", "matches", "replay", "export", "verify", "view", "report"),
    "Write a bot": ("new", "check", "play"),
    "Host an arena": ("serve", "arena", "backup"),
}


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A referee for Brisca bots. Try: brisca run house:random house:greedy"""


def _app(wanted: str | None) -> typer.Typer:
    app = typer.Typer(
        add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback()(_root)
    names = [name for group in _COMMANDS.values() for name in group]
    for name in [wanted] if wanted in names else names:
        if importlib.util.find_spec(f"brisca.cli.{name}") is None:  # TEMPORARY
            continue
        command = importlib.import_module(f"brisca.cli.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    try:
        _app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="brisca")
    except BriscaError as error:
        print(f"brisca: {printable(str(error), keep=chr(10))}", file=sys.stderr)
        sys.exit(error.exit_status)
    except BrokenPipeError:
        # The reader, such as `head`, has what it wanted. Python would complain again as it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        sys.exit(130)
