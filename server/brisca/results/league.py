"""Bots rated over several tournaments. Each version of a hosted bot is rated apart."""

import statistics
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from brisca.figures import rounded
from brisca.results.tally import Tally
from brisca.stats.ratings import Deals, Label, Rating, Ratings
from brisca.text import alphabetical
from brisca.v1 import match_pb2

LEAGUE_TOURNAMENTS = 10


class Rated(NamedTuple):
    """What has a rating of its own."""

    bot: str
    version: int
    """0 for a remote bot."""

    def __str__(self) -> str:
        return f"{self.bot}/{self.version}" if self.version else self.bot


class LeagueResults:
    """What the league needs of one tournament, in a small part of its tally's memory."""

    def __init__(self, tally: Tally) -> None:
        counted = [entrant for entrant in tally.entrants if entrant.disqualified is None]
        self.entered = [Rated(entrant.name, entrant.spec.hosted_version) for entrant in counted]
        self.losses = tally.losses()
        self.walkovers_won = tally.walkovers_won()
        places = {entrant.name: place for place, entrant in enumerate(counted)}
        self._rows = array("I")
        played = [0] * len(counted)
        for (first, second), deals in tally.deals().items():
            for (won, lost), number in deals.items():
                self._rows.extend((places[first], places[second], won, lost, number))
                for name in (first, second):
                    played[places[name]] += (won + lost) * number
        self.cut = tally.tournament.stopped == "cut"
        self.matches_for_a_bot = tally.tournament.settings.matches * (len(counted) - 1)
        self.short = 2 * tally.matches < self.matches_for_a_bot * len(counted)
        """Whether matches of its schedule are missing."""
        if self.cut:
            self.matches_for_a_bot = statistics.median_low(played or [0])

    def deals(self) -> Iterator[tuple[Rated, Rated, int, int, int]]:
        """Two bots, the matches that each won of a deal, and how many deals went so."""
        for first, second, won, lost, number in zip(*[iter(self._rows)] * 5, strict=True):
            yield self.entered[first], self.entered[second], won, lost, number


@dataclass(frozen=True)
class LeagueRow:
    """The fields mean what they do in the standings, but the counts are of rated matches alone."""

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
    """It has too few rated matches, or too few opponents, to be ranked among the others."""
    forfeits: int
    walkovers: int
    version: int | None = None
    """The hosted version that the figures are of."""
    active_version: int | None = None


class League:
    """Rank goes by rating, since the bots may have met different fields.

    A bot that leaves while it is ahead keeps a rating that is mostly luck. So it is provisional, and ranked
    below the others, until it has a whole tournament's rated matches, against at least half the other bots.
    A tournament gives fewer to a bot whose opponents stay away.
    """

    def __init__(self, tournaments: Sequence[LeagueResults], active: Mapping[str, int] = {}) -> None:
        """`tournaments` are the oldest first. `active` has the version that plays for each team."""
        self.wins: Counter[tuple[str, str]] = Counter()
        """By the names of winner and loser, whatever their versions."""
        self._active = active
        self._entered: Counter[Rated] = Counter()
        self._won: Counter[Rated] = Counter()
        self._lost: Counter[Rated] = Counter()
        self._endings: Counter[tuple[Rated, int]] = Counter()
        self._excused: Counter[Rated] = Counter()
        self._opponents: defaultdict[Rated, set[str]] = defaultdict(set)
        self._versions: dict[str, dict[Rated, None]] = {}
        """Each team's, the one that played last at the end."""
        pairings: defaultdict[tuple[str, str], Deals] = defaultdict(Counter)
        for results in tournaments:
            self._add(results, pairings)
        self._ratings = Ratings(pairings)
        # Where tournaments are cut short, a running one's schedule says nothing of what it will give.
        any_cut = any(results.cut for results in tournaments)
        telling = (results for results in tournaments if results.cut or not (any_cut and results.short))
        self._whole_tournament = max((results.matches_for_a_bot for results in telling), default=0)
        self.rows = self._table()

    def rating(self, rated: Rated) -> Rating:
        return self._ratings[str(rated)]

    def versions_of(self, bot: str) -> dict[int, LeagueRow]:
        """An unranked row for each that entered."""
        return {rated.version: self._row(rated, None, None) for rated in self._versions.get(bot, ())}

    def _add(self, results: LeagueResults, pairings: Mapping[tuple[str, str], Deals]) -> None:
        self._entered.update(results.entered)
        by_name = {rated.bot: rated for rated in results.entered}
        for rated in results.entered:
            self._versions.setdefault(rated.bot, {}).pop(rated, None)
            self._versions[rated.bot][rated] = None
            self._excused[rated] = max(self._excused[rated], results.walkovers_won[rated.bot])
        for (name, ending), number in results.losses.items():
            self._endings[by_name[name], ending] += number
        for first, second, wins, losses, number in results.deals():
            pairings[str(first), str(second)][wins, losses] += number
            for one, other, its_wins in ((first, second, wins), (second, first, losses)):
                self._opponents[one].add(other.bot)
                self._won[one] += its_wins * number
                self._lost[other] += its_wins * number
                self.wins[one.bot, other.bot] += its_wins * number

    def _is_provisional(self, rated: Rated) -> bool:
        few_matches = self._won[rated] + self._lost[rated] < self._whole_tournament - self._excused[rated]
        return few_matches or 2 * len(self._opponents[rated]) < len(self._versions) - 1

    def _standing_for(self, bot: str) -> Rated:
        """The version that played last, or while that is provisional the latest that is not.

        An active version counts only once it has played, or a team could show a lucky one and play another.
        """
        latest_first = reversed(self._versions[bot])
        return min(latest_first, key=lambda one: (self._is_provisional(one), self.rating(one).elo is None))

    def _table(self) -> list[LeagueRow]:
        places = {}
        for rated in map(self._standing_for, self._versions):
            elo = rounded(self.rating(rated).elo)
            places[rated] = (elo is None, self._is_provisional(rated), -(elo or 0))
        order = sorted(places, key=lambda rated: (places[rated], alphabetical(rated.bot)))
        best_first = [places[rated] for rated in order]
        return [
            self._row(rated, None if places[rated][0] else best_first.index(places[rated]) + 1, below)
            for rated, below in zip(order, [*order[1:], None], strict=False)
        ]

    def _row(self, rated: Rated, rank: int | None, below: Rated | None) -> LeagueRow:
        return LeagueRow(
            rank=rank,
            bot=rated.bot,
            tournaments=self._entered[rated],
            played=self._won[rated] + self._lost[rated],
            won=self._won[rated],
            lost=self._lost[rated],
            **self._ratings.columns(str(rated), str(below) if below else None),
            provisional=self._is_provisional(rated),
            forfeits=self._endings[rated, match_pb2.MATCH_ENDING_FORFEIT],
            walkovers=self._endings[rated, match_pb2.MATCH_ENDING_WALKOVER],
            version=rated.version or None,
            active_version=self._active.get(rated.bot) or None,
        )
