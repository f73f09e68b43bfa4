"""`brisca standings`"""

from brisca.cli.options import FolderArgument, Format, FormatOption, TournamentOption


def command(
    path: FolderArgument, format: FormatOption = Format.TABLE, tournament: TournamentOption = None
) -> None:
    """Print the standings, also while a tournament runs."""
    from brisca.cli.render.tables import print_summary
    from brisca.records.folder import Folder
    from brisca.results.summary import summarise

    # Asked first, so that a referee which ends in between is not taken to have been interrupted.
    running = Folder(path).has_referee()
    with Folder(path).open() as store:
        print_summary(summarise(store, store.tournament(tournament), running=running), format)
