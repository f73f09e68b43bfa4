"""Caches tournament standings and an arena's overall ranking of teams, for the web pages and the API."""

import json
import zlib
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from brisca.config.spec import Entrant
from brisca.figures import LEAGUE_TOURNAMENTS
from brisca.records import past_ratings, search, teams, totals
from brisca.records.pairings import stored_pairings
from brisca.records.store import Store, Tournament
from brisca.records.tournament_lists import league_tournaments
from brisca.results.league import League, LeagueRow
from brisca.results.league_results import LeagueResults
from brisca.results.standings import Standing
from brisca.results.summary import Summary, summary_of
from brisca.results.tally import Tally


@dataclass(frozen=True, eq=False)
class Board:
    """A tournament's leaderboard at one moment."""

    tournament: Tournament
    entrants: list[Entrant]
    summary: Summary

    def showing(self, summary: Summary) -> "Board":
        """Return a copy of this leaderboard in which `summary` replaces the tournament's full summary.

        Callers pass a summary from which private details have been removed. The copy keeps the checksum in
        `version`, which is expensive to compute.
        """
        board = replace(self, summary=summary)
        vars(board)["version"] = self.version
        return board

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
    def row_of(self) -> dict[str, Standing]:
        """Each bot's row in the overall standings, keyed by the bot's name."""
        return {row.bot: row for row in self.rows}

    @cached_property
    def _disqualified(self) -> set[int]:
        return {entrant.number for entrant in self.entrants if entrant.disqualified is not None}

    def counts(self, first: int, second: int) -> bool:
        """Return whether the matches between two bots count in the standings, which they do unless one is
        disqualified.
        """
        return not self._disqualified & {first, second}

    def left_out_for(self, *bots: int | None) -> set[int]:
        """Return the numbers of the entrants whose matches are left out of totals and lists about `bots`.

        Normally these are the disqualified entrants. If one of `bots` is itself disqualified, nothing is left
        out, so that its record is shown as it was played.
        """
        return set() if self._disqualified.intersection(bots) else self._disqualified

    @property
    def awaited(self) -> tuple[str, ...]:
        """The names of the absent bots that the running tournament has paused to wait for."""
        return self.tournament.options.awaited if self.summary.state == "running" else ()

    @cached_property
    def version(self) -> str:
        """A checksum that changes when the standings change, and stays the same across server restarts."""
        return f"{zlib.crc32(json.dumps([self.summary.to_json(), self.awaited]).encode()):x}"


class ResultsCache:
    """A cache of leaderboards and of the league, which recomputes them only when the stored data changes.

    Only one thread may use an instance. The cache holds no database connection, because an open connection
    would prevent a referee from merging SQLite's write-ahead log into the database file.
    """

    def __init__(self, tournaments: int, *, fingerprints: bool = False) -> None:
        """Create a cache that keeps running totals for up to `tournaments` tournaments at a time.

        If `fingerprints` is true, the summary of a tournament that is over includes a hash of all its
        matches.
        """
        self._fingerprints = fingerprints
        self._tally = lru_cache(tournaments)(Tally)
        self._boards: WeakKeyDictionary[Tally, tuple[object, Board]] = WeakKeyDictionary()
        self._rated: dict[int, tuple[object, LeagueResults]] = {}
        self._league: tuple[object, League] | None = None

    def board(self, store: Store, tournament: int, *, running: bool) -> Board:
        """Return the current leaderboard of the tournament with this id.

        `running` says whether a referee is running in the tournament's folder.
        """
        tally = self._tally(tournament)
        with store.snapshot():
            tally.update(store)
            pairings = stored_pairings(store, tournament)
            basis = (tally.matches, tally.tournament, tally.entrants, tally.corrections, pairings, running)
            if tally not in self._boards or self._boards[tally][0] != basis:
                summary = summary_of(store, tally, running=running)
                if self._fingerprints and summary.over:
                    summary = replace(summary, fingerprint=totals.fingerprint(store, tournament))
                self._boards[tally] = (basis, Board(tally.tournament, tally.entrants, summary))
        return self._boards[tally][1]

    def league(self, store: Store, until: int | None = None) -> tuple[list[int], League]:
        """Return the ids of the tournaments on which an arena's overall ranking of teams is based, and that
        ranking.

        If `until` is a tournament's id, all later tournaments are left out.
        """
        before, self._rated = self._rated, {}
        for tournament in league_tournaments(store, LEAGUE_TOURNAMENTS, until):
            number = tournament.id
            first, last, _ = search.span(store, number)
            basis = (first != last and (first, last), store.corrections(number), tournament.stopped)
            if number in before and before[number][0] == basis:
                self._rated[number] = before[number]
            else:
                self._tally(number).update(store)
                self._rated[number] = (basis, LeagueResults(self._tally(number)))
        active = {name: team.active for name, team in teams.teams(store).items()}
        if not self._league or self._league[0] != (self._rated, active):
            league = League([results for _, results in self._rated.values()], active)
            self._league = ((self._rated, active), league)
        return list(self._rated), self._league[1]

    def versions(self, store: Store, team: str) -> dict[int, LeagueRow]:
        """Return the rating and match counts of each version of a team's bot that has played, keyed by
        version number.

        A version that no longer plays keeps the figures that it had after its last tournament.
        """
        recent = self.league(store)[1].versions_of(team)
        stored = {
            version: replace(LeagueRow(**row), elo_labels=tuple(row["elo_labels"]))
            for version, row in past_ratings.version_records(store, team).items()
        }
        playing = {
            entrant.spec.hosted_version
            for tournament in league_tournaments(store, 1)
            for entrant in store.entrants(tournament.id)
            if entrant.name == team
        }
        return recent | {version: row for version, row in stored.items() if version not in playing}
