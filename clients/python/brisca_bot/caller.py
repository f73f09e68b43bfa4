"""Detects a call of `run` that happens only because something imported the bot's file."""

import os
import sys
import traceback

from brisca.errors import UsageError
from brisca_bot.imports import hiding

_FIRST_PROCESS = "BRISCA_BOT_PID"
_MEANT = frozenset(("code", "cmd", "this", "turtle"))
"""The names of standard library modules that a bot is unlikely to need.

If a bot imports one of these names and has a file with that name, the import is assumed to be meant for its
own file.
"""
_POOLS = ("multiprocessing", "concurrent.futures.process", "joblib")


def is_a_helpers_import() -> bool:
    """Return whether `run`, which starts the bot, is being called only because a child process imported the
    bot's script.

    Such a child is a multiprocessing worker or another process that the bot started. Raise UsageError if the
    bot's file was imported by mistake, in place of one of Python's modules.
    """
    frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
    modules = [frame.f_globals.get("__name__", "__main__") for frame in frames]
    importing = [
        name for name, frame in zip(modules, frames, strict=True) if frame.f_code.co_name == "<module>"
    ]
    if importing and importing[0] in sys.stdlib_module_names - _MEANT:
        raise UsageError(hiding(importing[0]))
    # That is the name under which multiprocessing imports the script in each worker.
    if "__mp_main__" in importing:
        return True
    if os.environ.get("BRISCA_TOKEN"):
        os.environ.setdefault(_FIRST_PROCESS, str(os.getpid()))
    in_a_child = os.environ.get(_FIRST_PROCESS, str(os.getpid())) != str(os.getpid())
    in_a_pool = any(name.startswith(_POOLS) for name in modules)
    return (in_a_child or in_a_pool) and any(name != "__main__" for name in importing)
