"""`brisca matches`"""

from typing import Annotated

from brisca.cli.options import FolderArgument, TournamentOption, option
from brisca.errors import UsageError


def command(
    path: FolderArgument,
    bot: Annotated[str | None, option("NAME", "Only this bot's matches.")] = None,
    lost: Annotated[bool, option("", "Only those that --bot lost.", "--lost")] = False,
    faults: Annotated[
        bool, option("", "Only those with a fault: by --bot, if it is given.", "--faults")
    ] = False,
    tournament: TournamentOption = None,
) -> None:
    """Find matches, in the schedule's order."""
    from brisca.cli.render.match_list import print_matches
    from brisca.config.naming import entrant_named
    from brisca.records.folder import Folder
    from brisca.records.search import find_matches

    if lost and bot is None:
        raise UsageError("--lost needs to know whose losses to list: add --bot NAME")
    with Folder(path).open() as store, store.snapshot():
        chosen = store.tournament(tournament)
        number = None if bot is None else entrant_named(store.entrants(chosen.id), bot).number
        results = find_matches(store, chosen.id, bot=number, lost=lost, faults=faults)
        print_matches(chosen, store.entrants(chosen.id), results)
