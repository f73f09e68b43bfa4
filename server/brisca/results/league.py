"""Bots rated by name over several tournaments."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from brisca.records.store import Entrant, Tournament
from brisca.results.figures import probability, rounded
from brisca.results.ratings import Deals, Label, Ratings
from brisca.v1 import match_pb2

LEAGUE_TOURNAMENTS = 10


class Rated(Protocol):
    """A tally, or as much of one as a league needs."""

    tournament: Tournament
    entrants: list[Entrant]

    def losses(self) -> Counter[tuple[str, int]]: ...

    def deals(self) -> dict[tuple[str, str], Deals]: ...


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
    """An arena's latest automatic ones."""
    return [one for one in tournaments if one.options.get("league") is True][-LEAGUE_TOURNAMENTS:]


def league_table(tallies: Iterable[Rated]) -> list[LeagueRow]:
    """From updated tallies. Rank goes by rating, since the bots may have met different fields.

    A bot that leaves while it is ahead keeps a rating that is mostly luck. So it is provisional, and ranked
    below the others, until it has a whole tournament's rated matches, against at least half the other bots.
    """
    entered: Counter[str] = Counter()
    won: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    pairings: defaultdict[tuple[str, str], Deals] = defaultdict(Counter)
    endings: Counter[tuple[str, int]] = Counter()
    opponents: defaultdict[str, set[str]] = defaultdict(set)
    whole_tournament = 0
    for tally in tallies:
        field = [entrant.name for entrant in tally.entrants if entrant.disqualified is None]
        entered.update(field)
        endings.update(tally.losses())
        whole_tournament = max(whole_tournament, tally.tournament.settings["matches"] * (len(field) - 1))
        for (first, second), deals in tally.deals().items():
            pairings[first, second].update(deals)
            opponents[first].add(second)
            opponents[second].add(first)
            for (wins, losses), number in deals.items():
                won[first] += wins * number
                lost[second] += wins * number
                won[second] += losses * number
                lost[first] += losses * number
    ratings = Ratings(pairings)
    rated = {name: ratings[name] for name in entered}
    elos = {name: rounded(rating.elo) for name, rating in rated.items()}
    provisional = {
        name: won[name] + lost[name] < whole_tournament or 2 * len(opponents[name]) < len(entered) - 1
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
            elo=elos[name],
            elo_low=rounded(rated[name].low),
            elo_high=rounded(rated[name].high),
            elo_labels=rated[name].labels,
            elo_group=rated[name].group,
            los_next=probability(ratings.likelihood_stronger(name, below)) if below else None,
            provisional=provisional[name],
            forfeits=endings[name, match_pb2.MATCH_ENDING_FORFEIT],
            walkovers=endings[name, match_pb2.MATCH_ENDING_WALKOVER],
        )
        for name, below in zip(names, [*names[1:], None], strict=False)
    ]
