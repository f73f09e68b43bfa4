"""`brisca resume`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from brisca.cli import hosting
from brisca.errors import UsageError

if TYPE_CHECKING:
    from brisca.referee.server import Listening


def command(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The tournament's folder.")],
    redo: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Take this bot off the bench, and play its walkovers."),
    ] = None,
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME[=SPEC]", help="Play all this bot's matches again, as it is now."),
    ] = None,
    add: Annotated[list[str] | None, typer.Option(metavar="[NAME=]SPEC", help="Enter a late bot.")] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="Recorded with those corrections.")] = "",
    as_json: hosting.AsJson = False,
    keep_going: hosting.KeepGoing = False,
    cluster: hosting.Cluster = None,
    listen: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Where remote bots connect. Default: as before.")
    ] = None,
    tls_cert: hosting.TlsCert = None,
    tls_key: hosting.TlsKey = None,
    insecure: hosting.Insecure = False,
    web: hosting.Web = None,
    show_private: hosting.ShowPrivate = False,
) -> None:
    """Finish an interrupted tournament, or correct a finished one."""
    from contextlib import ExitStack
    from dataclasses import asdict

    from brisca.cli import playing
    from brisca.cli.render.progress import say
    from brisca.config.settings import Settings
    from brisca.config.spec import BotSpec
    from brisca.records.folder import Folder
    from brisca.referee.server import Listening
    from brisca.results.summary import summarise
    from brisca.tournament.corrections import Corrections, correct, refuse_changed

    folder = Folder(directory)
    with folder.open() as store:
        tournaments = store.tournaments()
    if len(tournaments) != 1 or "listening" not in tournaments[0].options:
        raise UsageError(
            f"{directory} is an arena's folder. Its tournaments go on with: brisca serve {directory}"
        )
    with (
        folder.locked(),
        folder.open(write=True) as store,
        playing.pages(folder, web, show_private),
        ExitStack() as connections,
    ):
        tournament = store.tournament()
        keep_going = keep_going or tournament.options["keep_going"]
        corrections = Corrections(redo or (), replace or (), add or (), reason)
        with store.transaction():
            messages = correct(folder, store, corrections, keep_going=keep_going)
            summary = summarise(store, store.tournament(), running=False)
            if summary.state != "finished":
                entrants = store.entrants(tournament.id)
                refuse_changed(entrants)
                bots = [BotSpec.from_json(each.spec) for each in entrants if each.disqualified is None]
                settings = Settings.model_validate(tournament.settings)
                away = connections.enter_context(playing.joined(cluster, bots, settings, tournament.options))
                before = Listening(**tournament.options["listening"])
                listening = hosting.listening_from(listen, tls_cert, tls_key, insecure, before)
                listening = _usable(listening, fixed=bool(listen or store.token_hashes()))
                options = {**tournament.options, "listening": asdict(listening), "keep_going": keep_going}
                store.update_tournament(tournament.id, "options", options)
        for message in messages:
            say(message)
        if summary.state != "finished":
            summary = playing.play(folder, store, away, cluster)
    playing.conclude(summary, as_json=as_json)


def _usable(listening: "Listening", *, fixed: bool) -> "Listening":
    """Unless someone relies on the address, any free port will do when the old one is taken."""
    try:
        listening.check()
    except UsageError:
        if fixed:
            raise
        return type(listening)()
    return listening
