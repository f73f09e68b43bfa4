"""Running totals of a tournament's matches."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import numpy as np

from brisca.records import timing
from brisca.records.packing import Result
from brisca.records.store import RESULT_COLUMNS, Correction, Entrant, Store, Tournament
from brisca.stats.duel import CONTESTED, Duel, pair_number
from brisca.stats.ratings import Deals

_ROWS_AT_ONCE = 5000


class Thinking(NamedTuple):
    """Milliseconds for a move."""

    median: float
    p99: float
    most: float


@dataclass
class Totals:
    """One entrant's."""

    rounds_won: int = 0
    rounds_lost: int = 0
    points_for: int = 0
    points_against: int = 0
    faults: Counter[int] = field(default_factory=Counter)
    """By FaultKind."""
    most_us: int = 0

    def __post_init__(self) -> None:
        self._moves_by_bucket = np.zeros(timing.BUCKETS)

    def add(self, rows: Sequence[tuple[int, int, int, int, bytes, bytes, int]]) -> None:
        rounds_won, rounds_lost, points_for, points_against, faults, times, most = zip(*rows, strict=True)
        self.rounds_won += sum(rounds_won)
        self.rounds_lost += sum(rounds_lost)
        self.points_for += sum(points_for)
        self.points_against += sum(points_against)
        self.faults.update(b"".join(faults))
        self.most_us = max(self.most_us, *most)
        pairs = np.frombuffer(b"".join(times), np.uint8)
        self._moves_by_bucket += np.bincount(pairs[::2], pairs[1::2], timing.BUCKETS)

    def thinking(self) -> Thinking | None:
        running = self._moves_by_bucket.cumsum()
        if not running[-1]:
            return None
        buckets = running.searchsorted([0.5 * running[-1], 0.99 * running[-1]])
        median, p99 = (min(timing.bucket_microseconds(int(bucket)), self.most_us) for bucket in buckets)
        return Thinking(round(median) / 1000, round(p99) / 1000, self.most_us / 1000)


class Tally:
    """The matches that count, added up. Each `update` reads only those stored since the last.

    It holds no connection, and is for one thread at a time. Bots are known here by their entrant numbers.
    """

    def __init__(self, tournament: int) -> None:
        self._id = tournament
        self._basis: object = None
        self.tournament: Tournament
        self.entrants: list[Entrant] = []
        self.corrections: list[Correction] = []
        self._start_over()

    def _start_over(self) -> None:
        self.matches = self.moves = 0
        self.totals: defaultdict[int, Totals] = defaultdict(Totals)
        self.wins: Counter[tuple[int, int, int]] = Counter()
        """By winner, loser and MatchEnding."""
        self.duel: Duel | None = None
        self._cursor = 0
        self._deals: defaultdict[tuple[int, int], Deals] = defaultdict(Counter)
        self._lone_legs: dict[tuple[int, int, int], tuple[int, int]] = {}
        self._half_pairs: dict[int, Result] = {}

    def update(self, store: Store) -> None:
        with store.snapshot():
            self.tournament = store.tournament(self._id)
            self.entrants = store.entrants(self._id)
            self.corrections = store.corrections(self._id)
            duel = self.tournament.options.get("duel")
            left_out = {entrant.number for entrant in self.entrants if entrant.disqualified is not None}
            basis = (self.tournament.created, self.corrections, left_out, duel)
            if basis != self._basis:
                self._start_over()
            # If reading fails halfway, the next update must not add to what is half added.
            self._basis = None
            if duel is not None and self.duel is None and len(self.entrants) > 1:
                self.duel = Duel(self.entrants[0].name, self.entrants[1].name, duel)
            if not self._cursor:
                [(self._cursor,)] = store.query(
                    "SELECT coalesce(min(id) - 1, (SELECT max(id) FROM matches), 0) FROM matches "
                    "WHERE tournament = ?",
                    (self._id,),
                )
            # The index would lead through all the tournament's rows, in an order that jumps about the file.
            rows = store.query(
                f"SELECT {RESULT_COLUMNS} FROM matches NOT INDEXED "
                f"WHERE id > ? AND tournament = ? AND {counting(self.entrants)}",
                (self._cursor, self._id),
            )
            while some := list(islice(rows, _ROWS_AT_ONCE)):
                self._add(some)
            [(self._cursor,)] = store.query("SELECT coalesce(max(id), 0) FROM matches")
            self._basis = basis

    def _add(self, rows: Sequence[Result]) -> None:
        """The rows are plain tuples, for speed."""
        sides = defaultdict(list)
        for row in rows:
            _, first, second, deal, leg, bot0, bot1, ending, side, r0, r1, p0, p1, moves, *_ = row
            faults0, faults1, timing0, timing1, most0, most1, _ = row[14:]
            sides[bot0].append((r0, r1, p0, p1, faults0, timing0, most0))
            sides[bot1].append((r1, r0, p1, p0, faults1, timing1, most1))
            self.moves += moves
            if side is None:
                continue
            winner, loser = (bot1, bot0) if side else (bot0, bot1)
            self.wins[winner, loser, ending] += 1
            if ending not in CONTESTED:
                continue
            score = (1, 0) if winner == first else (0, 1)
            if not leg:
                self._deals[first, second][score] += 1
            elif other := self._lone_legs.pop((first, second, deal), None):
                self._deals[first, second][score[0] + other[0], score[1] + other[1]] += 1
            else:
                self._lone_legs[first, second, deal] = score
        self.matches += len(rows)
        for bot, its_rows in sides.items():
            self.totals[bot].add(its_rows)
        if self.duel:
            for result in map(Result._make, rows):
                if half := self._half_pairs.pop(pair_number(result), None):
                    self.duel.add((half, result))
                else:
                    self._half_pairs[pair_number(result)] = result

    def deals(self) -> dict[tuple[str, str], Deals]:
        """What ratings are fitted to, by the names of each pairing."""
        names = {entrant.number: entrant.name for entrant in self.entrants}
        deals = defaultdict(Counter, {pairing: counts.copy() for pairing, counts in self._deals.items()})
        for (first, second, _), score in self._lone_legs.items():
            deals[first, second][score] += 1
        return {(names[first], names[second]): counts for (first, second), counts in deals.items()}


def counting(entrants: Sequence[Entrant]) -> str:
    """The SQL condition for a tournament's match to count."""
    left_out = ", ".join(str(entrant.number) for entrant in entrants if entrant.disqualified is not None)
    return f"superseded = 0 AND first NOT IN ({left_out}) AND second NOT IN ({left_out})"
