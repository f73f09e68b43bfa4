"""`brisca resume`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from brisca.cli import options

Several = list[str] | None


@options.with_listening
def command(
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="The tournament's folder.")],
    listening: dict[str, Any],
    redo: Annotated[
        Several, options.option("NAME", "Take this bot off the bench; play its walkovers.")
    ] = None,
    replace: Annotated[
        Several, options.option("NAME[=SPEC]", "Play its matches again, as it is now.")
    ] = None,
    add: Annotated[Several, options.option("[NAME=]SPEC", "Enter a late bot.")] = None,
    reason: Annotated[str, options.option("TEXT", "Recorded with those corrections.")] = "",
    as_json: options.AsJson = False,
    keep_going: options.KeepGoing = False,
    cluster: options.Cluster = None,
    web: options.Web = None,
    show_private: options.ShowPrivate = False,
) -> None:
    """Finish an interrupted tournament, or correct a finished one."""
    from brisca.api.playing import Host
    from brisca.api.resume import resume
    from brisca.cli.render.outcome import conclude
    from brisca.cli.render.progress import Commentary
    from brisca.records.folder import Folder
    from brisca.tournament.corrections import Corrections

    corrections = Corrections(redo or (), replace or (), add or (), reason)
    host = Host(Commentary(), cluster, web, show_private)
    conclude(resume(Folder(directory), corrections, listening, host, keep_going=keep_going), as_json=as_json)
