"""Computes an arena's league, a ranking of its teams over the latest tournaments that the arena started by
itself.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

from brisca.figures import RECENCY, rounded
from brisca.results.league_results import Entry, LeagueResults
from brisca.stats.ratings import ELO_PER_LOGIT, Label, Ratings
from brisca.text import alphabetical
from brisca.v1 import match_pb2

_LUCKIEST = 3
"""The largest lead, in standard errors, that luck alone is likely to give any team of a league."""


@dataclass(frozen=True)
class LeagueRow:
    """A team's row in an arena's overall ranking.

    The fields have the same meaning as in `Standing`, except that they include only the matches that count
    towards the team's Elo rating.
    """

    rank: int | None
    bot: str
    tournaments: int
    played: int
    won: int
    lost: int
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    elo_labels: tuple[Label, ...]
    elo_group: int | None
    los_next: float | None
    provisional: bool
    """Whether the team has too few rated matches, or too few opponents, to be ranked among the others."""
    forfeits: int
    walkovers: int
    version: int | None = None
    """The number of the team's submitted bot version that played in its latest tournament, if one did."""
    active_version: int | None = None
    deduction: float = 0.0
    """The Elo points that the team loses for matches that it did not play, such as by joining late.

    They are subtracted from `elo` to rank the team, so that a team cannot protect a lucky rating by not
    playing.
    """


class _Records:
    """The match counts and Elo ratings of an arena's teams, or of the individual versions of their bots.

    `name_of` maps each (team, version of its bot) to a name, and those that get the same name are counted
    together.
    """

    def __init__(
        self, tournaments: Sequence[LeagueResults], weights: Sequence[float], name_of: Callable[[Entry], str]
    ) -> None:
        self.wins: Counter[tuple[str, str]] = Counter()
        self.won: Counter[str] = Counter()
        self.lost: Counter[str] = Counter()
        self._entered = Counter(name_of(entry) for results in tournaments for entry in results.entries)
        self._endings: Counter[tuple[str, int]] = Counter()
        weighted = [(weight, one.pairings(name_of)) for weight, one in zip(weights, tournaments, strict=True)]
        for _, pairings in weighted:
            for (first, second), deals in pairings.items():
                for (won, lost), number in deals.items():
                    self.wins[first, second] += won * number
                    self.wins[second, first] += lost * number
        for (winner, loser), number in self.wins.items():
            self.won[winner] += number
            self.lost[loser] += number
        for results in tournaments:
            names = {entry.team: name_of(entry) for entry in results.entries}
            for (team, ending), number in results.losses.items():
                self._endings[names[team], ending] += number
        self.ratings = Ratings({}, older=weighted)
        self._name_of = name_of

    def row(self, entry: Entry, below: str | None = None) -> LeagueRow:
        """Return the row of the ranking for `entry`, which is a team and a version of its bot.

        The rank is left unset.

        `below` is the name in the next row. The returned `los_next` is the probability that this row's bot is
        stronger than that one.
        """
        name = self._name_of(entry)
        return LeagueRow(
            rank=None,
            bot=entry.team,
            tournaments=self._entered[name],
            played=self.won[name] + self.lost[name],
            won=self.won[name],
            lost=self.lost[name],
            **self.ratings.columns(name, below),
            provisional=False,
            forfeits=self._endings[name, match_pb2.MATCH_ENDING_FORFEIT],
            walkovers=self._endings[name, match_pb2.MATCH_ENDING_WALKOVER],
            version=entry.version or None,
        )


class League:
    """The league table of an arena's teams. A team's matches count whichever of its versions played them.

    Teams are ranked by rating, because teams that join and leave meet different opponents. A rating that is
    based on few matches is mostly luck, and a team could exploit that by joining late or by stopping while it
    leads. A team that misses matches therefore has Elo points deducted. A team with very few matches is
    marked as provisional, and is ranked below the others.
    """

    def __init__(self, tournaments: Sequence[LeagueResults], active: Mapping[str, int] = {}) -> None:
        """Compute the league from `tournaments`, which are ordered oldest first.

        `active` maps each team's name to the number of the version that now plays for it.
        """
        self._tournaments = tournaments
        self._weights = [RECENCY**age for age in reversed(range(len(tournaments)))]
        self._latest_entries = {entry.team: entry for results in tournaments for entry in results.entries}
        self._teams = _Records(tournaments, self._weights, attrgetter("team"))
        self.ratings = self._teams.ratings
        self.wins = self._teams.wins
        """The number of rated matches that each team has won against each other, keyed by (winner, loser)."""
        self.rows = self._table(active)

    def versions_of(self, team: str) -> dict[int, LeagueRow]:
        """Return the rating and match counts of each version of the team's bot that entered a tournament.

        The keys are version numbers. These ratings do not affect the team's rank.
        """
        entries = {entry for results in self._tournaments for entry in results.entries if entry.team == team}
        return {entry.version: self._versions.row(entry) for entry in sorted(entries)}

    @cached_property
    def _versions(self) -> _Records:
        # All tournaments have the same weight here. A version never changes, so its old matches say as much
        # about it as its new ones.
        return _Records(self._tournaments, [1] * len(self._tournaments), "{0.team}/{0.version}".format)

    def _provisional_teams(self) -> set[str]:
        """Return the teams that have played too little to be ranked among the others.

        Such a team has fewer rated matches than one whole tournament gives, or has met fewer than half of the
        other teams.
        """
        # If some tournaments were cut short, a running one may be cut short too. Its schedule then does not
        # show how many matches a whole tournament gives, so it is ignored.
        any_cut = any(results.cut for results in self._tournaments)
        telling = (results for results in self._tournaments if results.cut or not (any_cut and results.short))
        whole_tournament = max((results.matches_for_a_team for results in telling), default=0)
        opponents = Counter(team for team, _ in self.wins)
        provisional = set()
        for team in self._latest_entries:
            excused = max(results.excused[team] for results in self._tournaments)
            few_matches = self._teams.won[team] + self._teams.lost[team] < whole_tournament - excused
            if few_matches or 2 * opponents[team] < len(self._latest_entries) - 1:
                provisional.add(team)
        return provisional

    def _deductions(self) -> dict[str, float]:
        """Return the Elo points that each team loses for the matches that it missed.

        A rating that is high by luck tends to fall as the team plays more. The deduction is at least the fall
        that a very lucky team could expect from playing the matches that it missed, so a team gains nothing
        by missing them. The deduction is 0 for a team that missed nothing.
        """
        played: defaultdict[str, float] = defaultdict(float)
        missed: defaultdict[str, float] = defaultdict(float)
        squares: defaultdict[str, float] = defaultdict(float)
        for weight, results in zip(self._weights, self._tournaments, strict=True):
            for team, number in results.missed(self._latest_entries).items():
                played[team] += weight * results.played[team]
                missed[team] += weight * number
                squares[team] += weight**2 * (results.played[team] + number)
        deductions = dict.fromkeys(self._latest_entries, 0.0)
        for team in filter(played.get, deductions):
            # This is the standard error that the team's rating would have if it had missed no match and all
            # its opponents were as strong as it is.
            error = 2 * ELO_PER_LOGIT * math.sqrt(squares[team]) / (played[team] + missed[team])
            deductions[team] = round(_LUCKIEST * error * missed[team] / played[team], 1)
        return deductions

    def _table(self, active: Mapping[str, int]) -> list[LeagueRow]:
        provisional, deductions, places = self._provisional_teams(), self._deductions(), {}
        for team in self._latest_entries:
            elo = rounded(self.ratings[team].elo)
            places[team] = (elo is None, team in provisional, round(deductions[team] - (elo or 0), 1))
        order = sorted(places, key=lambda team: (places[team], alphabetical(team)))
        best_first = [places[team] for team in order]
        return [
            replace(
                self._teams.row(self._latest_entries[team], below),
                rank=None if places[team][0] else best_first.index(places[team]) + 1,
                provisional=team in provisional,
                active_version=active.get(team) or None,
                deduction=deductions[team],
            )
            for team, below in zip(order, [*order[1:], None], strict=False)
        ]
