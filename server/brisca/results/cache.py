"""Each tournament's standings, kept up to date at little cost."""

import json
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

from brisca.records.folder import Folder
from brisca.records.store import Entrant, Store, Tournament
from brisca.results.league import LeagueRow, league_table
from brisca.results.standings import Standing
from brisca.results.summary import Summary, summary_of
from brisca.results.tally import Tally

_KEPT = 64


@dataclass(frozen=True, eq=False)
class Board:
    """A tournament at one moment. Pages know a bot by its entrant number, which any name fits in a URL as."""

    tournament: Tournament
    entrants: list[Entrant]
    summary: Summary

    @cached_property
    def names(self) -> dict[int, str]:
        return {entrant.number: entrant.name for entrant in self.entrants}

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {entrant.name: entrant.number for entrant in self.entrants}

    @cached_property
    def rows(self) -> list[Standing]:
        return self.summary.standings + self.summary.references

    @cached_property
    def version(self) -> str:
        """Changes when the standings do, and not when the server restarts."""
        return f"{zlib.crc32(json.dumps(self.summary.to_json()).encode()):x}"


class _Follower:
    def __init__(self, tournament: int) -> None:
        self.tally = Tally(tournament)
        self._basis: object = None
        self._board: Board

    def board(self, store: Store, running: bool) -> Board:
        tally = self.tally
        tally.update(store)
        basis = (tally.matches, tally.tournament, tally.entrants, tally.corrections, running)
        if basis != self._basis:
            self._board = Board(tally.tournament, tally.entrants, summary_of(tally, running=running))
            self._basis = basis
        return self._board


class Boards:
    """It keeps no connection: one left open would stop the referee from folding its WAL into brisca.db."""

    def __init__(self, folder: Folder) -> None:
        self.referee_is_leaving = False
        """Then its lock on the folder no longer means that tournaments are running."""
        self._folder = folder
        self._follower = lru_cache(_KEPT)(_Follower)

    def board(self, store: Store, tournament: int) -> Board:
        # Asked first, or a referee that finishes in between would seem to have been interrupted.
        running = not self.referee_is_leaving and self._folder.has_referee()
        return self._follower(tournament).board(store, running)

    def league(self, boards: list[Board]) -> list[LeagueRow]:
        return league_table(self._follower(board.tournament.id).tally for board in boards)
