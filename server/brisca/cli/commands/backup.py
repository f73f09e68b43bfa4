"""Copy a folder safely, also while its referee runs.

Every command opens the copy. It has the results, the settings, the tokens and the versions, but no logs.
"""

from pathlib import Path

from brisca.arena.backup import back_up
from brisca.arena.folder import ArenaFolder
from brisca.cli import options
from brisca.cli.render.columns import print_wrapped
from brisca.event_loop import interrupted_by
from brisca.text import count


def command(
    path: Path = options.FOLDER,
    destination: Path = options.argument("COPY", "A folder that is new or empty."),
) -> None:
    with interrupted_by():
        tournaments, matches = back_up(ArenaFolder(path), destination)
    print_wrapped(f"Copied {count(tournaments, 'tournament')} and {count(matches, 'match')} to {destination}")
