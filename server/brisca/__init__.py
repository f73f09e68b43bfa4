"""A referee for Brisca bot competitions."""

import os
from collections.abc import Sequence
from typing import Any

from brisca.version import __version__

__all__ = ["__version__", "run_tournament"]

# gRPC's C core reads this variable once, when it is first imported. Without the variable, gRPC prints
# informational messages on standard error.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
# On macOS, Python starts a child process by forking, and gRPC's handlers for a fork then abort the child.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

_Path = str | os.PathLike[str]


def run_tournament(
    bots: _Path | Sequence[_Path], out: _Path | None = None, **settings: Any
) -> dict[str, Any]:
    """Run a tournament as `brisca run` does, and return the data that `brisca run --json` prints.

    `bots` is a list of bots, each written as [NAME=]SPEC, or the path of one tournament file. `settings` are
    the command's flags as keywords, such as `matches=20`, `move_time="250ms"`, `exchange=False` or
    `reference=["house:greedy"]`.

    The function prints nothing. On failure it raises `brisca.errors.BriscaError` with the message that the
    command would print. For bad input it raises the subclass `UsageError`.
    """
    # This import is delayed because every Python bot imports this package, and should start quickly.
    from brisca.running.start import start_from_keywords

    return start_from_keywords(bots, out, settings)
