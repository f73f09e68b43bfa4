"""`brisca disqualify`"""

from typing import Annotated

import typer

from brisca.cli.options import FolderArgument, TournamentOption, option, storable
from brisca.errors import UsageError
from brisca.text import count


def command(
    path: FolderArgument,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The bot.")],
    reason: Annotated[
        str, typer.Option(metavar="TEXT", callback=storable, help="Why. It is shown under the standings.")
    ] = "",
    undo: Annotated[bool, option("", "Let its matches count again.", "--undo")] = False,
    tournament: TournamentOption = None,
) -> None:
    """Make a bot's matches count for nobody. They stay stored."""
    from brisca.cli.render.columns import print_wrapped
    from brisca.config.naming import entrant_named
    from brisca.records.disqualification import disqualify
    from brisca.records.folder import Folder

    if not undo and not reason.strip():
        raise UsageError('say why, since the standings will show it: add --reason "TEXT"')
    with Folder(path).open(write=True) as store:
        chosen = store.tournament(tournament).id
        entrant = entrant_named(store.entrants(chosen), name)
        matches = count(disqualify(store, chosen, entrant.number, reason.strip(), undo=undo), "stored match")
    if undo:
        print_wrapped(f"{entrant.name} is reinstated, with its {matches}.")
    else:
        print_wrapped(f"{entrant.name} is disqualified, and its {matches} will count for nobody.")
