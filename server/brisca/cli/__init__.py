"""The `brisca` command. It loads only the subcommand asked for, and turns errors into exit statuses."""

import importlib
import os
import sys
from typing import Annotated

import typer

from brisca.errors import BriscaError
from brisca.text import printable, say
from brisca.version import __version__

_COMMANDS = (
    *("run", "duel", "resume", "disqualify"),
    *("standings", "matches", "replay", "export", "verify", "view", "report"),
    *("new", "check", "play"),
    *("serve", "arena", "backup"),
)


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
    for name in [wanted] if wanted in _COMMANDS else _COMMANDS:
        command = importlib.import_module(f"brisca.cli.commands.{name}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    try:
        try:
            _app(sys.argv[1] if len(sys.argv) > 1 else None)(prog_name="brisca")
        finally:
            sys.stdout.flush()
    except BriscaError as error:
        say(f"brisca: {error}")
        sys.exit(error.exit_status)
    except BrokenPipeError:  # The reader, such as `head`, has what it wanted.
        _drop_output()
    except OSError as error:
        _drop_output()
        say(f"brisca: {printable(str(error))}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)


def _drop_output() -> None:
    """Python would fail again, and say so, as it flushes at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
