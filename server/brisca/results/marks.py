"""A student's mark, from the matches against the reference bots, and how far luck can move it."""

import bisect
import math
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from brisca.config.scale import Scale
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.stats.ratings import Z_95
from brisca.v1 import match_pb2

NO_MARK = "No mark was given, because "
"""The start of the reason of a benched bot whose failure may not be its author's fault."""

_MOST_MATCHES = 10**9


@dataclass(frozen=True)
class Part:
    """What a student earned against one reference."""

    reference: str
    scale: Scale
    won: int
    counted: int
    """The matches that count, which are all but those that the reference lost by a fault of its own."""
    left_out: int

    @property
    def share(self) -> float:
        return self.won / self.counted if self.counted else 0.0

    @property
    def points(self) -> float:
        """Rounded as it is shown, so that the parts on a student's page add up to the mark."""
        return round(self.scale.points(self.share), 2)


@dataclass(frozen=True)
class Mark:
    """One student's mark, and how it was reached."""

    parts: list[Part]
    withheld: str
    """Why the student has no mark, or empty if there is one."""

    @property
    def total(self) -> float | None:
        return None if self.withheld else round(sum(part.points for part in self.parts), 2)

    @property
    def out_of(self) -> float:
        return worth_of([part.scale for part in self.parts])


def worth_of(scales: Collection[Scale]) -> float:
    return round(sum(scale.worth for scale in scales), 2)


def mark_of(store: Store, board: Board, bot: str, scales: Mapping[str, Scale]) -> Mark:
    """The mark of an entrant in a finished gauntlet. `scales` are by the references' names."""
    number, row = board.numbers[bot], next(row for row in board.rows if row.bot == bot)
    won, counted, left_out = Counter[int](), Counter[int](), Counter[int]()
    for result in find_matches(store, board.tournament.id, bot=number):
        reference = result.first + result.second - number
        if result.winner == reference or result.ending == match_pb2.MATCH_ENDING_PLAYED:
            counted[reference] += 1
            won[reference] += result.winner == number
        else:
            left_out[reference] += 1
    parts = [
        Part(name, scale, *(counts[board.numbers[name]] for counts in (won, counted, left_out)))
        for name, scale in scales.items()
    ]
    if row.status == "disqualified":
        return Mark(parts, f"{NO_MARK}the bot was disqualified: {row.reason}")
    if row.reason.startswith(NO_MARK):
        return Mark(parts, row.reason)
    if failing := next((part for part in parts if part.left_out > part.counted), None):
        return Mark(parts, f"{NO_MARK}the reference {failing.reference} failed in most of their matches.")
    return Mark(parts, "")


def luck_margin(scales: Collection[Scale], matches: int) -> float:
    """How far the cards move a mark up or down, in 19 runs of 20, for the student whom they affect most.

    That student's share of wins lies between `none` and `full`, as close to 50% as that range allows.

    >>> round(luck_margin([Scale(worth=6, none="50%", full="80%")], 400), 2)
    0.98
    """
    margins = []
    for scale in scales:
        share = min(max(0.5, scale.none), scale.full)
        error = math.sqrt(share * (1 - share) / matches)
        margins.append(scale.worth * min(Z_95 * error / (scale.full - scale.none), 1))
    return math.hypot(*margins)


def matches_to_halve_luck(scales: Collection[Scale], matches: int) -> int:
    """The number of matches that halves the margin: four times as many, or more if there are very few.

    >>> scales = [Scale(worth=6, none="50%", full="80%")]
    >>> matches_to_halve_luck(scales, 400), matches_to_halve_luck(scales, 2)
    (1600, 43)
    """
    half = luck_margin(scales, matches) / 2 * (1 + 1e-9)
    numbers = range(matches, _MOST_MATCHES)
    return matches + bisect.bisect_left(numbers, True, key=lambda more: luck_margin(scales, more) <= half)
