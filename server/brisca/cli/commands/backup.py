"""`brisca backup`"""

from pathlib import Path
from typing import Annotated

import typer

from brisca.cli.options import FolderArgument


def command(
    path: FolderArgument,
    destination: Annotated[Path, typer.Argument(metavar="COPY", help="A folder that is new or empty.")],
) -> None:
    """Copy a folder safely, also while its referee runs.

    Every command opens the copy. It has the results, the settings and the tokens, but no logs.
    """
    from brisca.arena.backup import back_up
    from brisca.arena.folder import ArenaFolder
    from brisca.cli.render.columns import print_wrapped
    from brisca.text import count

    tournaments, matches = back_up(ArenaFolder(path), destination)
    print_wrapped(f"Copied {count(tournaments, 'tournament')} and {count(matches, 'match')} to {destination}")
