"""Host an arena: a referee that stays up.

Teams submit their bots or connect them, and are entered in tournaments, as DIR/arena.toml says.
Ctrl-C or SIGTERM stops it, and its tournaments go on at the next start.
"""

import contextlib
import shlex
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from brisca.arena.folder import ArenaFolder
from brisca.arena.metrics import Metrics
from brisca.arena.server import serve
from brisca.cli import options
from brisca.cli.render.progress import Commentary
from brisca.config.arena_settings import read_settings
from brisca.config.options import Options
from brisca.errors import UsageError
from brisca.event_loop import run_loop
from brisca.launching.sandbox import check_sandbox
from brisca.referee.listening import check_listening
from brisca.running.playing import Host
from brisca.terminal import say


@options.with_listening
def command(
    listening: dict[str, Any],
    directory: Path = options.argument("DIR", "The arena's folder, made if it is new."),
    web: str | None = options.WEB,
    show_private: bool = options.SHOW_PRIVATE,
    metrics: str | None = options.option("HOST:PORT", "Also serve Prometheus metrics at this address."),
    cluster: str | None = options.CLUSTER,
) -> None:
    folder, figures = ArenaFolder(directory), Metrics()
    settings = read_settings(folder.settings)
    folder.refuse_a_tournament()
    folder.refuse_to_overwrite_address()
    chosen = replace(folder.last_listening(), **listening)
    if folder.has_referee():
        raise UsageError(f"an arena is already running in {directory}: stop it first")
    check_listening(chosen)
    settings.about_text(folder.path)
    if settings.submissions.enabled:
        _prepare_to_host()
    elif cluster is not None:
        raise UsageError(f"--cluster plays submitted bots, and {folder.settings} does not enable submissions")
    host = Host(Commentary(), cluster, web, show_private)
    with contextlib.ExitStack() as stack:
        if metrics:
            say(f"Metrics at {stack.enter_context(figures.served(metrics))}")
        stack.enter_context(host.pages(folder, arena=True))
        on_cluster = None
        if cluster is not None:
            on_cluster = partial(stack.enter_context(host.workforce([], settings, Options())), folder)
        folder.make()
        stack.enter_context(folder.locked())
        folder.forget_local_address()
        if folder.initialise():
            say(f"The admin token is in {folder.admin_token}. To register bots:")
            say(f"  brisca arena bot add --dir {shlex.quote(str(directory))} NAME...")
        with contextlib.suppress(KeyboardInterrupt):
            run_loop(serve(folder, settings, chosen, figures, _remark, on_cluster))
    _remark("The arena has stopped.")


def _prepare_to_host() -> None:
    try:
        check_sandbox()
    except UsageError as error:
        raise UsageError(
            f"Submissions are on, and a stranger's code runs only in the sandbox. {error}"
        ) from None


def _remark(message: str) -> None:
    """Print a message to standard error, and ignore a failure to write it.

    An arena must keep running after the terminal or pipe that it was started with has closed.
    """
    with contextlib.suppress(OSError):
        say(message)
