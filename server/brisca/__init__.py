"""A referee for Brisca bot competitions."""

import os
from collections.abc import Sequence
from typing import Any

from brisca.version import __version__

__all__ = ["__version__", "run_tournament"]

# gRPC's C core reads this once, when it is first imported, and chatters on standard error without it.
os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
# On macOS, Python starts a child process by forking, and gRPC's handlers for a fork then abort the child.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")

_Path = str | os.PathLike[str]


def run_tournament(
    bots: _Path | Sequence[_Path], out: _Path | None = None, **settings: Any
) -> dict[str, Any]:
    """Run a tournament as `brisca run` does, and return what its `--json` prints.

    `bots` are `[NAME=]SPEC`s, or one tournament file. `settings` are the command's flags, as in `matches=20,
    move_time="250ms", exchange=False, reference=["house:greedy"]`. Nothing is printed. It raises
    `brisca.errors.BriscaError` with the command's message, or for bad input its subclass `UsageError`.
    """
    # Imported here, since every Python bot imports this package and should start quickly.
    from brisca.running.start import start_from_keywords

    return start_from_keywords(bots, out, settings)
