"""`brisca standings`."""

from enum import StrEnum
from typing import Annotated

import typer

from brisca.cli.reading import FolderArgument, TournamentOption


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def command(
    path: FolderArgument,
    format: Annotated[Format, typer.Option(help="For a person, a program or a spreadsheet.")] = Format.TABLE,
    tournament: TournamentOption = None,
) -> None:
    """Print the standings, also while a tournament runs."""
    from brisca.cli.render.tables import print_summary
    from brisca.records.folder import Folder
    from brisca.results.summary import summarise

    folder = Folder(path)
    # Asked first, so that a referee which ends in between is not taken to have been interrupted.
    running = folder.has_referee()
    with folder.open() as store:
        summary = summarise(store, store.tournament(tournament), running=running)
    print_summary(summary, format)
