"""`brisca serve`"""

from pathlib import Path
from typing import Annotated

import typer

from brisca.cli import hosting
from brisca.errors import UsageError


def command(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The arena's folder, made if it is new.")],
    listen: Annotated[
        str | None,
        typer.Option(
            metavar="HOST:PORT",
            help="Where bots connect. Default: as before, and at first a free loopback port.",
        ),
    ] = None,
    tls_cert: hosting.TlsCert = None,
    tls_key: hosting.TlsKey = None,
    insecure: hosting.Insecure = False,
    web: hosting.Web = None,
    show_private: hosting.ShowPrivate = False,
    metrics: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Also serve Prometheus metrics there.")
    ] = None,
) -> None:
    """Host an arena: a referee that stays up.

    Bots connect when they like, practise, and are entered in tournaments. DIR/arena.toml may schedule those.
    Ctrl-C or SIGTERM stops it, and its tournaments go on at the next start.
    """
    import contextlib
    import shlex

    from brisca.arena.folder import ArenaFolder
    from brisca.arena.metrics import Metrics
    from brisca.arena.server import serve
    from brisca.cli.playing import pages
    from brisca.cli.render.progress import say
    from brisca.config.arena_settings import read_settings
    from brisca.event_loop import run_loop

    def remark(message: str) -> None:
        # An arena outlives the terminal or the pipe that it was started with.
        with contextlib.suppress(OSError):
            say(message)

    home, figures = ArenaFolder(directory), Metrics()
    settings = read_settings(home.settings)
    home.refuse_a_tournament()
    listening = hosting.listening_from(listen, tls_cert, tls_key, insecure, home.last_listening())
    if home.has_referee():
        raise UsageError(f"an arena is already running in {directory}: stop it first")
    listening.check()
    with contextlib.ExitStack() as stack:
        if metrics:
            say(f"Metrics at {stack.enter_context(figures.served(metrics))}")
        stack.enter_context(pages(home, web, show_private))
        home.make()
        stack.enter_context(home.locked())
        home.withdraw()
        if home.initialise():
            say(f"The admin token is in {home.admin_token}. To register bots:")
            say(f"  brisca arena bot add --dir {shlex.quote(str(directory))} NAME...")
        with contextlib.suppress(KeyboardInterrupt):
            run_loop(serve(home, settings, listening, figures, remark))
    remark("The arena has stopped.")
