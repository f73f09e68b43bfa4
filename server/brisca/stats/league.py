"""Bots rated by name over several tournaments."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from brisca.records.store import Entrant, Tournament
from brisca.stats.figures import probability, rounded
from brisca.stats.ratings import Deals, Label, Ratings

LEAGUE_TOURNAMENTS = 10


class Rated(Protocol):
    """A tally, or as much of one as a league needs."""

    entrants: list[Entrant]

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


def in_league(tournaments: list[Tournament]) -> list[Tournament]:
    """An arena's latest automatic ones."""
    return [one for one in tournaments if one.options.get("league") is True][-LEAGUE_TOURNAMENTS:]


def league_table(tallies: Iterable[Rated]) -> list[LeagueRow]:
    """From updated tallies. Rank goes by rating, since the bots may have met different fields."""
    entered: Counter[str] = Counter()
    won: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    pairings: defaultdict[tuple[str, str], Deals] = defaultdict(Counter)
    for tally in tallies:
        entered.update(entrant.name for entrant in tally.entrants if entrant.disqualified is None)
        for (first, second), deals in tally.deals().items():
            pairings[first, second].update(deals)
            for (wins, losses), number in deals.items():
                won[first] += wins * number
                lost[second] += wins * number
                won[second] += losses * number
                lost[first] += losses * number
    ratings = Ratings(pairings)
    rated = {name: ratings[name] for name in entered}
    elos = {name: rounded(rating.elo) for name, rating in rated.items()}
    names = sorted(entered, key=lambda name: (elos[name] is None, -(elos[name] or 0), name.casefold(), name))
    best_first = [elos[name] for name in names]
    return [
        LeagueRow(
            rank=None if elos[name] is None else best_first.index(elos[name]) + 1,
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
        )
        for name, below in zip(names, [*names[1:], None], strict=False)
    ]
