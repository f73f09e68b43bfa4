"""The entry point of the `brisca` command.

It imports only the subcommand that was asked for, and turns errors into messages and exit statuses.
"""

import ast
import gc
import importlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from brisca.blas import one_blas_thread
from brisca.errors import BriscaError
from brisca.safe_text import printable
from brisca.terminal import discard, say
from brisca.version import __version__

_COMMANDS = (
    *("run", "duel", "grade", "resume", "disqualify"),
    *("standings", "matches", "replay", "review", "export", "verify", "view", "report", "publish"),
    *("new", "check", "play", "submit"),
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
    if wanted not in _COMMANDS:
        # Only the list of commands will be shown, so read each one's help from its source file. Importing
        # them all would take about a second.
        for name in _COMMANDS:
            source = Path(__file__).with_name("commands").joinpath(f"{name}.py").read_bytes()
            app.command(name, help=ast.get_docstring(ast.parse(source)))(lambda: None)
        return app
    # Imported objects live until the process exits, so hide them from the garbage collector. Scanning them
    # would slow down the start, the matches and the exit.
    gc.disable()
    with one_blas_thread():
        module = importlib.import_module(f"brisca.cli.commands.{wanted}")
    gc.freeze()
    gc.enable()
    if isinstance(module.command, typer.Typer):
        app.add_typer(module.command, name=wanted, help=module.__doc__)
    else:
        app.command(wanted, help=module.__doc__)(module.command)
    return app


def main() -> None:
    try:
        try:
            _app(next((word for word in sys.argv[1:] if word != "--"), None))(prog_name="brisca")
        finally:
            sys.stdout.flush()
    except BriscaError as error:
        say(f"brisca: {error}")
        sys.exit(error.exit_status)
    # The program that reads the output, such as `head`, has closed the pipe. That is no error.
    except BrokenPipeError:
        discard(sys.stdout)
    except OSError as error:
        discard(sys.stdout)
        say(f"brisca: {printable(str(error))}")
        sys.exit(1)
    except KeyboardInterrupt:
        sys.exit(130)
