"""Print the standings, also while a tournament runs."""

from pathlib import Path

from brisca.cli import options
from brisca.cli.output_file import with_output_file
from brisca.cli.render.tables import print_summary
from brisca.records.folder import Folder
from brisca.results.summary import summarise


@with_output_file
def command(
    path: Path = options.FOLDER,
    format: options.OutputFormat = options.FORMAT,
    tournament: str | None = options.TOURNAMENT,
) -> None:
    # Check for a referee before reading the results. In the other order, a tournament that finished between
    # the two steps would be reported as interrupted.
    running = Folder(path).has_referee()
    with Folder(path).open() as store:
        print_summary(summarise(store, store.tournament(tournament), running=running), format)
