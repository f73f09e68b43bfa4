"""Standings and the league for the API, in memory that does not grow with the arena's history."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Container
from typing import TypeVar

from brisca.arena import messages
from brisca.arena.authorisation import Caller
from brisca.arena.queries import describe, find, is_over
from brisca.records.store import Store, Tournament
from brisca.results.league import in_league, league_table
from brisca.results.ratings import Deals
from brisca.results.summary import summarise, summary_of
from brisca.results.tally import Tally
from brisca.v1 import arena_pb2

Kept = TypeVar("Kept")

_KEPT = 4


class _Closed:
    """What the league needs of a tournament that is over, in a small part of its tally's memory."""

    def __init__(self, tally: Tally) -> None:
        self.tournament = tally.tournament
        self.entrants = tally.entrants
        self._losses = tally.losses()
        places = {entrant.name: place for place, entrant in enumerate(self.entrants)}
        self._rows = array("I")
        for (first, second), deals in tally.deals().items():
            for (won, lost), number in deals.items():
                self._rows.extend((places[first], places[second], won, lost, number))

    def losses(self) -> Counter[tuple[str, int]]:
        return self._losses

    def deals(self) -> dict[tuple[str, str], Deals]:
        pairings: defaultdict[tuple[str, str], Deals] = defaultdict(Counter)
        for first, second, won, lost, number in zip(*[iter(self._rows)] * 5, strict=True):
            pairings[self.entrants[first].name, self.entrants[second].name][won, lost] = number
        return pairings


class Scoreboard:
    """For the archive's thread alone."""

    def __init__(self) -> None:
        self._running: dict[int, Tally] = {}
        self._closed: dict[int, _Closed] = {}
        self._standings: dict[int, tuple[object, arena_pb2.GetTournamentResponse]] = {}

    def standings(self, store: Store, wanted: str, caller: Caller) -> arena_pb2.GetTournamentResponse:
        tournament = find(store, wanted)
        described = describe(store, tournament)
        basis = (described, store.entrants(tournament.id), store.corrections(tournament.id))
        known, whole = self._standings.pop(tournament.id, (None, arena_pb2.GetTournamentResponse()))
        if known != basis and described.state == arena_pb2.TOURNAMENT_STATE_RUNNING:
            whole = messages.standings(described, summary_of(self._tally(store, tournament), running=True))
        elif known != basis:
            self._running.pop(tournament.id, None)
            whole = messages.standings(described, summarise(store, tournament, running=True))
        _keep(self._standings, tournament.id, (basis, whole))
        response = arena_pb2.GetTournamentResponse()
        response.CopyFrom(whole)
        for row in response.standings:
            if row.status == "benched" and not caller.may_see_private(row.bot):
                row.reason = ""
        return response

    def league(self, store: Store, running: Container[int]) -> arena_pb2.GetLeagueResponse:
        rated = {one.id: self._rated(store, one, running) for one in in_league(store.tournaments())}
        self._closed = {number: one for number, one in rated.items() if isinstance(one, _Closed)}
        rows = map(messages.league_row, league_table(rated.values()))
        return arena_pb2.GetLeagueResponse(rows=rows, tournaments=rated)

    def _rated(self, store: Store, tournament: Tournament, running: Container[int]) -> Tally | _Closed:
        closed = self._closed.get(tournament.id)
        # A disqualification changes an entrant, and so which matches count.
        if closed and closed.entrants == store.entrants(tournament.id):
            return closed
        tally = self._tally(store, tournament)
        # A cancelled one is marked as stopped just before its last commit.
        settled = is_over(store, tournament) and tournament.id not in running
        return _Closed(self._running.pop(tournament.id)) if settled else tally

    def _tally(self, store: Store, tournament: Tournament) -> Tally:
        tally = self._running.pop(tournament.id, None) or Tally(tournament.id)
        tally.update(store)
        _keep(self._running, tournament.id, tally)
        return tally


def _keep(cache: dict[int, Kept], tournament: int, value: Kept) -> None:
    cache[tournament] = value
    if len(cache) > _KEPT:
        del cache[next(iter(cache))]
