"""Builds each bot's row in the standings, and orders the rows by wins and tie-breaks."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

from brisca.config.spec import Entrant
from brisca.formats.base import Merits
from brisca.match.outcomes import FAULT_NAMES
from brisca.results.tally import Tally, Thinking
from brisca.stats.ratings import Label, Ratings
from brisca.text import alphabetical
from brisca.v1 import match_pb2

Bot = TypeVar("Bot", str, int)


@dataclass(frozen=True)
class Standing:
    """One bot's row in the standings. The fields are the JSON keys that docs/results.md describes."""

    rank: int | None
    bot: str
    status: Literal["ok", "benched", "disqualified"]
    reason: str
    reference: bool
    version: str
    played: int
    won: int
    lost: int
    rounds_won: int
    rounds_lost: int
    points_for: int
    points_against: int
    forfeits: int
    walkovers: int
    faults: dict[str, int]
    elo: float | None
    elo_low: float | None
    elo_high: float | None
    elo_labels: tuple[Label, ...]
    elo_group: int | None
    los_next: float | None
    thinking_ms: Thinking | None
    wins_against: dict[str, int]

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "elo_labels": list(self.elo_labels),
            "thinking_ms": self.thinking_ms and self.thinking_ms._asdict(),
        }


class Ranking:
    """Ranks any group of the entrants in a `Tally`, and builds their rows of the standings."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._beat: defaultdict[int, Counter[int]] = defaultdict(Counter)
        self._lost: defaultdict[int, Counter[int]] = defaultdict(Counter)
        for (winner, loser, ending), number in tally.wins.items():
            self._beat[winner][loser] += number
            self._lost[loser][ending] += number

    @cached_property
    def _ratings(self) -> Ratings:
        return Ratings(self._tally.deals())

    def rows(
        self,
        entrants: Sequence[Entrant],
        opponents: Sequence[Entrant],
        *,
        ranked: bool = True,
        merits: Merits | None = None,
    ) -> list[Standing]:
        """Return a row for each of `entrants`, with the best first and the disqualified last.

        Each row lists the bot's wins against `opponents`. If `ranked` is false, the rows have no rank. If
        `merits` is given, it decides the order instead of the figures from the `merits` method.
        """
        merits = self.merits(entrants) if merits is None else merits
        best_first = sorted(merits.values(), reverse=True)
        ranks = {number: best_first.index(merit) + 1 for number, merit in merits.items()}
        ordered = sorted(entrants, key=lambda one: (ranks.get(one.number, len(ranks) + 1), *_by_name(one)))
        opponents = sorted((one for one in opponents if one.disqualified is None), key=_by_name)
        return [
            self._row(entrant, ranks.get(entrant.number) if ranked else None, below, opponents)
            for entrant, below in zip(ordered, [*ordered[1:], None], strict=False)
        ]

    def merits(self, entrants: Sequence[Entrant]) -> Merits:
        """Return the sort key that ranks each bot that is not disqualified, keyed by the bot's number.

        A higher tuple is better. A bot that never started ranks below all that did. After that, bots are
        compared by matches won, matches won against the bots that have as many wins, fewer matches forfeited
        or missed, round difference, and point difference. The two differences must come last, because a match
        that is given up stops counting rounds and points.
        """
        won = {one.number: self._beat[one.number].total() for one in entrants if one.disqualified is None}
        merits: dict[int, tuple[float, ...]] = {}
        absent = self._tally.never_started()
        for number, wins in won.items():
            totals = self._tally.totals[number]
            lost = self._lost[number]
            given_up = lost.total() - lost[match_pb2.MATCH_ENDING_PLAYED]
            merits[number] = (
                number not in absent,
                wins,
                _wins_among_level(self._beat[number], wins, won),
                -given_up,
                totals.rounds_won - totals.rounds_lost,
                totals.points_for - totals.points_against,
            )
        return merits

    def _row(
        self, entrant: Entrant, rank: int | None, below: Entrant | None, opponents: Sequence[Entrant]
    ) -> Standing:
        totals = self._tally.totals[entrant.number]
        beat, lost = self._beat[entrant.number], self._lost[entrant.number]
        disqualified = entrant.disqualified is not None
        return Standing(
            rank=rank,
            bot=entrant.name,
            status="disqualified" if disqualified else "ok" if entrant.benched is None else "benched",
            reason=entrant.disqualified or entrant.benched or "",
            reference=entrant.reference,
            version=entrant.version,
            played=beat.total() + lost.total(),
            won=beat.total(),
            lost=lost.total(),
            rounds_won=totals.rounds_won,
            rounds_lost=totals.rounds_lost,
            points_for=totals.points_for,
            points_against=totals.points_against,
            forfeits=lost[match_pb2.MATCH_ENDING_FORFEIT],
            walkovers=lost[match_pb2.MATCH_ENDING_WALKOVER],
            faults={name: totals.faults[kind] for kind, name in FAULT_NAMES.items()},
            **self._ratings.columns(entrant.name, below.name if below else None),
            thinking_ms=totals.thinking(),
            wins_against={
                other.name: beat[other.number]
                for other in opponents
                if other.number != entrant.number and not disqualified
            },
        )


def _by_name(entrant: Entrant) -> tuple[str, str]:
    return alphabetical(entrant.name)


def won_among_level(rows: Sequence[Standing]) -> dict[str, int]:
    """Return the first tie-break of each ranked bot that is tied on wins, keyed by the bot's name.

    That tie-break is the number of matches that the bot won against the bots that it is tied with.
    """
    won = {row.bot: row.won for row in rows if row.rank is not None}
    times = Counter(won.values())
    tied = (row for row in rows if row.bot in won and times[row.won] > 1)
    return {row.bot: _wins_among_level(row.wins_against, row.won, won) for row in tied}


def _wins_among_level(wins_against: Mapping[Bot, int], own_wins: int, won: Mapping[Bot, int]) -> int:
    """Return how many matches a bot won against the bots that have the same total of wins as it has."""
    return sum(times for other, times in wins_against.items() if won.get(other) == own_wins)
