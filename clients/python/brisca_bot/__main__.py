"""The `brisca-bot` command.

Its arguments are parsed by hand, because importing a library for that would slow the start of every house
bot.
"""

import gc
import importlib
import sys

from brisca.blas import one_blas_thread
from brisca.errors import UsageError
from brisca.house_bots import HOUSE_BOTS
from brisca.version import __version__
from brisca_bot.runner import plain_exit, require_referee, run

_USAGE = f"""\
Usage: brisca-bot house NAME
       brisca-bot stdio -- COMMAND [ARGUMENT...]

Connects a house bot ({", ".join(HOUSE_BOTS)}), or a program
that reads and writes JSON lines, to a referee.

Environment:
  BRISCA_ADDRESS   the referee's HOST:PORT or unix:PATH
  BRISCA_TOKEN     this bot's token
  BRISCA_TLS=1     use TLS
  BRISCA_CA=FILE   use TLS, and trust this PEM file
  BRISCA_PRACTICE  ask an arena for practice against the house bot of this name"""


def main() -> None:
    # The imported objects live until the exit, and letting the collector scan them would slow that exit.
    gc.freeze()
    with plain_exit():
        match sys.argv[1:]:
            case ["-h" | "--help"] | ["house" | "stdio", "-h" | "--help"]:
                print(_USAGE)
            case ["--version"]:
                print(__version__)
            case ["house", name]:
                _house(name.removeprefix("house:"))
            case ["stdio", "--", *command] | ["stdio", *command] if command and command != ["--"]:
                from brisca_bot.stdio import bridge

                bridge(command)
            case _:
                print(_USAGE, file=sys.stderr)
                sys.exit(UsageError.exit_status)


def _house(name: str) -> None:
    if name not in HOUSE_BOTS:
        raise UsageError(f"there is no house bot named {name!r}: choose from {', '.join(HOUSE_BOTS)}")
    with one_blas_thread():
        bot = importlib.import_module(f"brisca_bot.house.{name}")
    require_referee(f"house:{name}")
    run(bot.choose, version=__version__)


if __name__ == "__main__":
    main()
