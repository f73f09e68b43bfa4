"""Running totals of a tournament's matches."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from brisca.config.spec import Entrant
from brisca.match.outcomes import CONTESTED
from brisca.records import search, timing, totals
from brisca.records.packing import Result
from brisca.records.store import Correction, Store, Tournament
from brisca.results.duel import Duel, pair_number
from brisca.stats.ratings import Deals

_ROWS_AT_ONCE = 40_000


class Thinking(NamedTuple):
    """The time that a bot took for a move, in milliseconds: the median, 99th percentile and maximum."""

    median: float
    p99: float
    most: float


@dataclass
class Totals:
    """One entrant's totals of rounds, points, faults and thinking time."""

    rounds_won: int = 0
    rounds_lost: int = 0
    points_for: int = 0
    points_against: int = 0
    faults: Counter[int] = field(default_factory=Counter)
    """The number of the bot's failures of each `FaultKind`, such as timeouts and illegal moves."""
    most_us: int = 0

    def __post_init__(self) -> None:
        self._moves_by_bucket = np.zeros(timing.BUCKETS)

    def add(self, rows: Sequence[Sequence[Any]]) -> None:
        rounds_won, rounds_lost, points_for, points_against, faults, times, most = zip(*rows, strict=True)
        self.rounds_won += sum(rounds_won)
        self.rounds_lost += sum(rounds_lost)
        self.points_for += sum(points_for)
        self.points_against += sum(points_against)
        self.faults.update(bytes.fromhex("".join(faults)))
        self.most_us = max(self.most_us, *most)
        pairs = np.frombuffer(bytes.fromhex("".join(times)), np.uint8)
        self._moves_by_bucket += np.bincount(pairs[::2], pairs[1::2], timing.BUCKETS)

    def thinking(self) -> Thinking | None:
        running = self._moves_by_bucket.cumsum()
        if not running[-1]:
            return None
        buckets = running.searchsorted([0.5 * running[-1], 0.99 * running[-1]])
        median, p99 = (min(timing.bucket_microseconds(int(bucket)), self.most_us) for bucket in buckets)
        return Thinking(round(median) / 1000, round(p99) / 1000, self.most_us / 1000)


class _Pairing:
    """The played and forfeited matches between two bots, grouped by deal."""

    def __init__(self) -> None:
        self._whole: Deals = Counter()
        self._lone_legs: tuple[set[str], set[str]] = (set(), set())
        """The deals that are played twice with the sides swapped, but of which only one match has been added
        so far.

        The first set holds the deals in which the first bot lost that match, and the second those in which it
        won.
        """

    def add(self, deals: Sequence[str], *, first_won: bool, duplicate: bool) -> None:
        """Add one match for each of `deals`, all with the same winner.

        `duplicate` says whether each deal is played twice with the sides swapped. If so, the two matches of a
        deal must be added in separate calls.
        """
        if not duplicate:
            self._whole[int(first_won), int(not first_won)] += len(deals)
            return
        new = set(deals)
        for earlier_won, lone in enumerate(self._lone_legs):
            if both := new & lone:
                won = first_won + earlier_won
                self._whole[won, 2 - won] += len(both)
                new -= both
                lone -= both
        self._lone_legs[first_won].update(new)

    def deals(self) -> Deals:
        lost, won = map(len, self._lone_legs)
        return self._whole + Counter({(0, 1): lost, (1, 0): won})


class Tally:
    """The running totals of a tournament's matches, without the matches of disqualified bots.

    Each call of `update` reads only the matches that were stored since the previous call. A tally holds no
    database connection, and only one thread may use it at a time. It identifies bots by their entrant
    numbers.
    """

    def __init__(self, tournament: int, deals: range | None = None, *, only_bot: int | None = None) -> None:
        """Create empty running totals for the tournament with this id. Call `update` to fill them.

        If `deals` is given, only matches whose deal number is in that range are added up, which selects one
        stage of the tournament. If `only_bot` is a bot's number, only its matches are added up, including
        those that a disqualification leaves out.
        """
        self._only_bot = only_bot
        self._parts: dict[range, Tally] = {}
        self._deals = deals
        self._id = tournament
        self._basis: object = None
        self.tournament: Tournament
        self.entrants: list[Entrant] = []
        self.corrections: list[Correction] = []
        self._start_over()

    def of_deals(self, deals: range) -> "Tally":
        """Return the running totals of the matches whose deal numbers are in `deals`, which selects one
        tournament stage.

        The returned object is cached, so that updating it reads only new matches.
        """
        return self._parts.setdefault(deals, Tally(self._id, deals))

    def _start_over(self) -> None:
        self.matches = self.moves = 0
        self.totals: defaultdict[int, Totals] = defaultdict(Totals)
        self.wins: Counter[tuple[int, int, int]] = Counter()
        """The number of matches won, keyed by (winner, loser, MatchEnding)."""
        self.duel: Duel | None = None
        self._scheduled: set[int] = set()
        """The numbers of the bots that have a stored match, even one that they were absent from."""
        self._cursor = 0
        self._pairings: defaultdict[tuple[int, int], _Pairing] = defaultdict(_Pairing)
        self._half_pairs: dict[int, Result] = {}

    def update(self, store: Store) -> None:
        with store.snapshot():
            self.tournament = store.tournament(self._id)
            self.entrants = store.entrants(self._id)
            self.corrections = store.corrections(self._id)
            duel = self.tournament.options.duel
            left_out = {entrant.number for entrant in self.entrants if entrant.disqualified is not None}
            basis = (self.tournament.created, self.corrections, left_out, duel)
            if basis != self._basis:
                self._start_over()
            # If reading fails halfway, the totals are incomplete. Clearing the basis makes the next update
            # start again from nothing.
            self._basis = None
            if duel is not None and self.duel is None and len(self.entrants) > 1:
                self.duel = Duel(self.entrants[0].name, self.entrants[1].name, duel)
            before, last, latest = search.span(store, self._id)
            for start in range(max(self._cursor, before) + 1, last + 1, _ROWS_AT_ONCE):
                self._add(store, range(start, start + _ROWS_AT_ONCE))
            self._cursor, self._basis = latest, basis
            if self.duel:
                self.duel.note_conduct(self.losses(), self.entrants)

    def _add(self, store: Store, rows: range) -> None:
        sides = defaultdict(list)
        for bot0, bot1, ending, side, leg, matches, moves, deals, *sums in totals.groups_among(
            store, self._id, rows, self._deals, self._only_bot
        ):
            self.matches += matches
            self.moves += moves
            self._scheduled.update((bot0, bot1))
            sides[bot0].append(sums[: len(sums) // 2])
            sides[bot1].append(sums[len(sums) // 2 :])
            if side is None:
                continue
            winner, loser = (bot1, bot0) if side else (bot0, bot1)
            self.wins[winner, loser, ending] += matches
            if ending in CONTESTED:
                pairing = self._pairings[min(bot0, bot1), max(bot0, bot1)]
                pairing.add(deals.split(","), first_won=winner < loser, duplicate=leg > 0)
        for bot, groups in sides.items():
            self.totals[bot].add(groups)
        if self.duel:
            if self.duel.corrected:
                self.duel.luck.update(totals.luck_among(store, self._id, rows))
            for result in totals.results_among(store, self._id, rows):
                if other := self._half_pairs.pop(pair_number(result), None):
                    self.duel.add([other, result])
                else:
                    self._half_pairs[pair_number(result)] = result

    def never_started(self) -> set[int]:
        """Return the numbers of the bots that missed all their matches, or were taken out of play before they
        had any.
        """
        if self.tournament.options.old_rules:
            return set()
        present = {winner for winner, _, _ in self.wins}
        present |= {loser for _, loser, ending in self.wins if ending in CONTESTED}
        benched = {entrant.number for entrant in self.entrants if entrant.benched is not None}
        return (self._scheduled | benched) - present

    def losses(self) -> Counter[tuple[str, int]]:
        """Return the number of matches lost, keyed by the loser's name and the MatchEnding."""
        names = {entrant.number: entrant.name for entrant in self.entrants}
        losses: Counter[tuple[str, int]] = Counter()
        for (_, loser, ending), number in self.wins.items():
            losses[names[loser], ending] += number
        return losses

    def deals(self) -> dict[tuple[str, str], Deals]:
        """Return, for each two bots' names, how many deals ended with each (wins, losses) score for the first
        bot.

        `Ratings` computes Elo ratings from this.
        """
        names = {entrant.number: entrant.name for entrant in self.entrants}
        return {(names[first], names[second]): one.deals() for (first, second), one in self._pairings.items()}
