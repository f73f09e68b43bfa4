"""The arguments that the commands which read a folder share."""

from pathlib import Path
from typing import Annotated

import typer

FolderArgument = Annotated[Path, typer.Argument(metavar="DIR", help="A tournament's folder, or an arena's.")]
TournamentOption = Annotated[
    str | None,
    typer.Option(
        metavar="ID|NAME", help="Which of an arena's tournaments. A name means the latest so named."
    ),
]
