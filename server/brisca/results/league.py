"""Bots rated by name over several tournaments."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from brisca.records.store import Tournament
from brisca.results.figures import rounded
from brisca.results.ratings import Deals, Label, Ratings
from brisca.results.tally import Tally
from brisca.v1 import match_pb2

LEAGUE_TOURNAMENTS = 10


class LeagueResults:
    """What the league needs of one tournament, in a small part of its tally's memory."""

    def __init__(self, tally: Tally) -> None:
        self.names = [entrant.name for entrant in tally.entrants if entrant.disqualified is None]
        self.matches_for_a_bot = tally.tournament.settings.matches * (len(self.names) - 1)
        self.losses = tally.losses()
        self.walkovers_won = tally.walkovers_won()
        places = {name: place for place, name in enumerate(self.names)}
        self._rows = array("I")
        for (first, second), deals in tally.deals().items():
            for (won, lost), number in deals.items():
                self._rows.extend((places[first], places[second], won, lost, number))

    def deals(self) -> Iterator[tuple[str, str, int, int, int]]:
        """Two bots, the matches that each won of a deal, and how many deals went so."""
        for first, second, won, lost, number in zip(*[iter(self._rows)] * 5, strict=True):
            yield self.names[first], self.names[second], won, lost, number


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


def in_league(tournaments: list[Tournament]) -> list[Tournament]:
    """The tournaments that the league rates: an arena's latest automatic ones."""
    return [one for one in tournaments if one.options.league][-LEAGUE_TOURNAMENTS:]


def league_table(tournaments: Iterable[LeagueResults]) -> list[LeagueRow]:
    """Rank goes by rating, since the bots may have met different fields.

    A bot that leaves while it is ahead keeps a rating that is mostly luck. So it is provisional, and ranked
    below the others, until it has a whole tournament's rated matches, against at least half the other bots.
    A tournament gives fewer to a bot whose opponents stay away.
    """
    entered: Counter[str] = Counter()
    won: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    pairings: defaultdict[tuple[str, str], Deals] = defaultdict(Counter)
    endings: Counter[tuple[str, int]] = Counter()
    opponents: defaultdict[str, set[str]] = defaultdict(set)
    whole_tournament = 0
    excused: Counter[str] = Counter()
    for results in tournaments:
        entered.update(results.names)
        endings.update(results.losses)
        whole_tournament = max(whole_tournament, results.matches_for_a_bot)
        excused |= results.walkovers_won
        for first, second, wins, losses, number in results.deals():
            pairings[first, second][wins, losses] += number
            for bot, other, its_wins in ((first, second, wins), (second, first, losses)):
                opponents[bot].add(other)
                won[bot] += its_wins * number
                lost[other] += its_wins * number
    ratings = Ratings(pairings)
    elos = {name: rounded(ratings[name].elo) for name in entered}
    provisional = {
        name: won[name] + lost[name] < whole_tournament - excused[name]
        or 2 * len(opponents[name]) < len(entered) - 1
        for name in entered
    }
    places = {name: (elos[name] is None, provisional[name], -(elos[name] or 0)) for name in entered}
    names = sorted(entered, key=lambda name: (places[name], name.casefold(), name))
    best_first = [places[name] for name in names]
    return [
        LeagueRow(
            rank=None if elos[name] is None else best_first.index(places[name]) + 1,
            bot=name,
            tournaments=entered[name],
            played=won[name] + lost[name],
            won=won[name],
            lost=lost[name],
            **ratings.columns(name, below),
            provisional=provisional[name],
            forfeits=endings[name, match_pb2.MATCH_ENDING_FORFEIT],
            walkovers=endings[name, match_pb2.MATCH_ENDING_WALKOVER],
        )
        for name, below in zip(names, [*names[1:], None], strict=False)
    ]
