"""`brisca run`"""

from typing import Annotated, Any

import typer

from brisca.cli import options

_BOTS = typer.Argument(
    metavar="EVENT.toml | BOT BOT...", help="A tournament file, or each bot as [NAME=]SPEC."
)
_DRY_RUN = options.option("", "Only try the bots, and estimate how long the run would take.", "--dry-run")


@options.with_settings()
@options.with_listening
def command(
    bots: Annotated[list[str], _BOTS],
    overrides: dict[str, Any],
    listening: dict[str, Any],
    out: options.Out = None,
    as_json: options.AsJson = False,
    reference: options.References = None,
    keep_going: options.KeepGoing = False,
    dry_run: Annotated[bool, _DRY_RUN] = False,
    debug: options.Debug = None,
    cluster: options.Cluster = None,
    web: options.Web = None,
    show_private: options.ShowPrivate = False,
) -> None:
    """Run a tournament, and print its standings.

    A SPEC is house:random, house:greedy, house:heuristic, house:expert, a Python file, a folder with a
    bot.toml, a command that speaks gRPC, stdio:COMMAND, or remote.
    """
    from brisca.api.playing import Host
    from brisca.api.start import start
    from brisca.cli.render.outcome import conclude
    from brisca.cli.render.progress import Commentary

    host = Host(Commentary(), cluster, web, show_private)
    more: dict[str, Any] = {"references": reference or (), "keep_going": keep_going, "dry_run": dry_run}
    conclude(start(bots, overrides, listening, host, out, debug=debug, **more), as_json=as_json)
