"""Host an arena: a referee that stays up.

Bots connect when they like, practise, and are entered in tournaments. DIR/arena.toml may schedule those.
Ctrl-C or SIGTERM stops it, and its tournaments go on at the next start.
"""

import contextlib
import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from brisca.api.playing import Host
from brisca.arena.folder import ArenaFolder
from brisca.arena.metrics import Metrics
from brisca.arena.server import serve
from brisca.cli import options
from brisca.cli.render.progress import Commentary
from brisca.config.arena_settings import read_settings
from brisca.errors import UsageError
from brisca.event_loop import run_loop
from brisca.referee.server import check_listening
from brisca.text import say


@options.with_listening
def command(
    listening: dict[str, Any],
    directory: Path = options.argument("DIR", "The arena's folder, made if it is new."),
    web: str | None = options.WEB,
    show_private: bool = options.SHOW_PRIVATE,
    metrics: str | None = options.option("HOST:PORT", "Also serve Prometheus metrics there."),
) -> None:
    folder, figures = ArenaFolder(directory), Metrics()
    settings = read_settings(folder.settings)
    folder.refuse_a_tournament()
    chosen = replace(folder.last_listening(), **listening)
    if folder.has_referee():
        raise UsageError(f"an arena is already running in {directory}: stop it first")
    check_listening(chosen)
    with contextlib.ExitStack() as stack:
        if metrics:
            say(f"Metrics at {stack.enter_context(figures.served(metrics))}")
        stack.enter_context(Host(Commentary(), web=web, show_private=show_private).pages(folder))
        folder.make()
        stack.enter_context(folder.locked())
        folder.forget_local_address()
        if folder.initialise():
            say(f"The admin token is in {folder.admin_token}. To register bots:")
            say(f"  brisca arena bot add --dir {shlex.quote(str(directory))} NAME...")
        with contextlib.suppress(KeyboardInterrupt):
            run_loop(serve(folder, settings, chosen, figures, _remark))
    _remark("The arena has stopped.")


def _remark(message: str) -> None:
    """An arena outlives the terminal or the pipe that it was started with."""
    with contextlib.suppress(OSError):
        say(message)
