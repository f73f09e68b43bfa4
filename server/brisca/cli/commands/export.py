"""`brisca export`"""

import sys
from typing import Annotated

from brisca.cli.options import FolderArgument, TournamentOption, option
from brisca.errors import BriscaError


def command(
    path: FolderArgument,
    turns: Annotated[
        bool, option("", "A line for each turn, with its action and outcome, for training.", "--turns")
    ] = False,
    bot: Annotated[str | None, option("NAME", "Only this bot's matches, or its own turns.")] = None,
    tournament: TournamentOption = None,
) -> None:
    """Write every replay, or every turn, as JSON Lines."""
    from brisca.config.naming import entrant_named
    from brisca.records.export import replay_line, turn_lines
    from brisca.records.folder import Folder
    from brisca.records.search import find_replays

    with Folder(path).open() as store:
        chosen = store.tournament(tournament).id
        entrant = None if bot is None else entrant_named(store.entrants(chosen), bot)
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
