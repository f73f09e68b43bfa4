"""Extracts from one tournament the results that count towards an arena's overall ranking of its teams."""

import math
import statistics
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from brisca.config.spec import Entrant
from brisca.match.outcomes import CONTESTED
from brisca.results.tally import Tally
from brisca.stats.ratings import Deals, Pairings
from brisca.v1 import match_pb2


class Entry(NamedTuple):
    """A team's name, and the version of its bot that played for it in one tournament."""

    team: str
    version: int
    """The number of the submitted bot version that the arena ran, or 0 if the team ran its bot itself."""


class LeagueResults:
    """The results of one tournament that count towards an arena's league ratings, stored compactly.

    A match that a bot did not turn up for counts as a loss if the arena runs that bot, because only the bot
    can be to blame. It is not counted if the team runs the bot on its own machine, because the network may be
    to blame.
    """

    def __init__(self, tally: Tally) -> None:
        counted = [entrant for entrant in tally.entrants if entrant.disqualified is None]
        self.entries = [Entry(entrant.name, entrant.spec.hosted_version) for entrant in counted]
        self.losses = tally.losses()
        self.played: Counter[str] = Counter()
        """The number of each team's matches in this tournament that count towards its rating, keyed by team
        name.
        """
        self.excused: Counter[str] = Counter()
        """The number of matches that each team could not play through no fault of its own, keyed by team
        name.

        In those matches the opponent was a bot that runs on its own team's machine, and it was not connected.
        """
        self._rows = array("I")
        places = {entrant.name: place for place, entrant in enumerate(counted)}
        for (first, second), deals in tally.deals().items():
            for (won, lost), number in deals.items():
                self._add(places[first], places[second], won, lost, number)
        by_number = {entrant.number: places[entrant.name] for entrant in counted}
        for (winner, loser, ending), number in tally.wins.items():
            if ending in CONTESTED:
                continue
            if self.entries[by_number[loser]].version:
                self._add(by_number[winner], by_number[loser], 1, 0, number)
            else:
                self.excused[self.entries[by_number[winner]].team] += number
        self.cut = tally.tournament.stopped == "cut"
        self.matches_for_a_team = tally.tournament.settings.matches * (len(counted) - 1)
        self.short = 2 * tally.matches < self.matches_for_a_team * len(counted)
        """Whether some matches of the schedule have not been played."""
        if self.short:
            self._add_walkovers_still_due(tally, counted)
        if self.cut:
            self.matches_for_a_team = statistics.median_low([self.played[name] for name in places] or [0])

    def _add_walkovers_still_due(self, tally: Tally, counted: Sequence[Entrant]) -> None:
        """Add losses for the matches that a failed bot will never play, and that have not been stored yet.

        This applies to bots that the arena runs itself and has benched (taken out of play for failing). Their
        unplayed matches are stored last, so a tournament that is still running or was cut short has none of
        them. Each pairing of such a bot is filled up with losses, until it has as many matches as the average
        pairing between working bots.
        """
        met: Counter[frozenset[int]] = Counter()
        for (winner, loser, _), number in tally.wins.items():
            met[frozenset((winner, loser))] += number
        playing = {entrant.number: place for place, entrant in enumerate(counted) if entrant.benched is None}
        usual = math.ceil(statistics.fmean([met[frozenset(two)] for two in combinations(playing, 2)] or [0]))
        for place, entrant in enumerate(counted):
            if entrant.benched is not None and entrant.spec.hosted_version:
                for opponent, opponents_place in playing.items():
                    if (due := usual - met[frozenset((entrant.number, opponent))]) > 0:
                        self._add(opponents_place, place, 1, 0, due)
                        self.losses[entrant.name, match_pb2.MATCH_ENDING_WALKOVER] += due

    def _add(self, first: int, second: int, won: int, lost: int, number: int) -> None:
        self._rows.extend((first, second, won, lost, number))
        for place in (first, second):
            self.played[self.entries[place].team] += (won + lost) * number

    def deals(self) -> Iterator[tuple[Entry, Entry, int, int, int]]:
        """Yield how often each score occurred between each two teams, where a score covers the matches on one
        deal of cards.

        Each tuple is (first team and its bot's version, second team and its bot's version, matches that the
        first won on the deal, matches that it lost, number of deals that had this score).
        """
        for first, second, won, lost, number in zip(*[iter(self._rows)] * 5, strict=True):
            yield self.entries[first], self.entries[second], won, lost, number

    def pairings(self, name_of: Callable[[Entry], str]) -> Pairings:
        """Return the results between each two teams, in the form from which `Ratings` computes Elo ratings.

        `name_of` gives the name under which a team and the version of its bot are rated.
        """
        pairings: defaultdict[tuple[str, str], Deals] = defaultdict(Counter)
        for first, second, won, lost, number in self.deals():
            pairings[name_of(first), name_of(second)][won, lost] += number
        return pairings

    def missed(self, teams: Iterable[str]) -> dict[str, int]:
        """Return how many matches each team missed, compared with the team that attended the most."""
        attended = self.played + self.excused
        most = max(attended.values(), default=0)
        # While a tournament is running, an entrant may be behind only because its pairings have not been
        # played yet, so it is not counted as having missed anything.
        waiting = {entry.team for entry in self.entries} if self.short and not self.cut else set()
        return {team: 0 if team in waiting else most - attended[team] for team in teams}
