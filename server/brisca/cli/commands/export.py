"""`brisca export`."""

import sys
from typing import Annotated

import typer

from brisca.cli.reading import FolderArgument, TournamentOption, entrant_named
from brisca.errors import BriscaError


def command(
    path: FolderArgument,
    turns: Annotated[
        bool, typer.Option("--turns", help="A line for each turn, with its action and outcome, for training.")
    ] = False,
    bot: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this bot's matches, or its own turns.")
    ] = None,
    tournament: TournamentOption = None,
) -> None:
    """Write every replay, or every turn, as JSON Lines."""
    from brisca.records.export import replay_line, turn_lines
    from brisca.records.folder import Folder
    from brisca.records.search import find_replays

    with Folder(path).open() as store:
        chosen = store.tournament(tournament).id
        entrant = None if bot is None else entrant_named(store, chosen, bot)
        name, number = (entrant.name, entrant.number) if entrant else (None, None)
        try:
            for replay in find_replays(store, chosen, bot=number):
                for line in turn_lines(replay, name) if turns else [replay_line(replay)]:
                    sys.stdout.write(line + "\n")
            sys.stdout.flush()
        except BrokenPipeError:
            raise
        except OSError as error:
            raise BriscaError(
                f"the export is incomplete, since writing it failed: {error.strerror}"
            ) from None
