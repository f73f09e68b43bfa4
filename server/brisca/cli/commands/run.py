"""`brisca run`"""

from typing import Annotated, Any

import typer

from brisca.cli import hosting
from brisca.cli.options import with_settings
from brisca.errors import UsageError


@with_settings
def command(
    bots: Annotated[
        list[str],
        typer.Argument(
            metavar="EVENT.toml | BOT BOT...", help="A tournament file, or each bot as [NAME=]SPEC."
        ),
    ],
    out: hosting.Out = None,
    as_json: hosting.AsJson = False,
    reference: Annotated[
        list[str] | None,
        typer.Option(metavar="BOT", help="Play a gauntlet against this bot. May be repeated."),
    ] = None,
    keep_going: hosting.KeepGoing = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only try the bots, and estimate how long the run would take.")
    ] = False,
    debug: hosting.Debug = None,
    cluster: hosting.Cluster = None,
    listen: hosting.Listen = None,
    tls_cert: hosting.TlsCert = None,
    tls_key: hosting.TlsKey = None,
    insecure: hosting.Insecure = False,
    web: hosting.Web = None,
    show_private: hosting.ShowPrivate = False,
    *,
    overrides: dict[str, Any],
) -> None:
    """Run a tournament, and print its standings.

    A SPEC is house:random, house:greedy, house:heuristic, house:expert, a Python file, a folder with a
    bot.toml, a command that speaks gRPC, stdio:COMMAND, or remote.
    """
    from brisca.cli import playing
    from brisca.tournament.event import load_event

    if dry_run and cluster is not None:
        raise UsageError("--dry-run tries the bots on this machine, so leave out --cluster.")
    event = load_event(bots, overrides, references=reference or (), keep_going=keep_going or dry_run)
    listening = hosting.listening_from(listen, tls_cert, tls_key, insecure)
    options = playing.options_for(event, listening, keep_going=keep_going, debug=debug, cluster=cluster)
    if dry_run:
        from brisca.cli.render.dry_run import print_dry_run

        return print_dry_run(event, options, out, as_json=as_json)
    return playing.conclude(
        playing.play_new(event, options, out, cluster=cluster, web=web, show_private=show_private),
        as_json=as_json,
    )
