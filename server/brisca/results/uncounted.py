"""Computes the record of a disqualified bot, whose matches the standings leave out."""

from dataclasses import replace

from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.results.standings import Ranking, Standing
from brisca.results.tally import Tally


def own_record(store: Store, board: Board, bot: str) -> tuple[Standing, list[Standing]]:
    """Return a bot's row of the standings, and the rows of all the bots to compare it with.

    The standings leave out a disqualified bot's matches, so for such a bot all the rows are computed again
    from its own matches only.
    """
    row = next(row for row in board.rows if row.bot == bot)
    if row.status != "disqualified":
        return row, board.rows
    tally = Tally(board.tournament.id, only_bot=board.numbers[bot])
    tally.update(store)
    everyone = [replace(entrant, disqualified=None) for entrant in board.entrants]
    played = {one.bot: one for one in Ranking(tally).rows(everyone, everyone, ranked=False)}
    others = [replace(played[one.bot], rank=one.rank) for one in board.rows]
    return replace(played[bot], status=row.status, reason=row.reason, version=row.version), others
