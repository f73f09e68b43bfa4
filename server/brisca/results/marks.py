"""Computes a student's mark (grade) from matches against fixed opponents, and its margin of error."""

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
"""The opening words of every message that explains why a student was given no mark (grade).

The reason for taking a failing bot out of play also starts with these words, if the failure may not be the
fault of the bot's author.
"""

_MOST_MATCHES = 10**9


@dataclass(frozen=True)
class Part:
    """The part of a student's mark (grade) that is earned against one of the course's fixed opponents."""

    reference: str
    scale: Scale
    won: int
    counted: int
    """The number of the student's matches against this opponent that count towards the grade.

    A match is left out if it had no winner, or if the opponent gave it up.
    """
    left_out: int

    @property
    def share(self) -> float:
        return self.won / self.counted if self.counted else 0.0

    @property
    def points(self) -> float:
        """The points that the student earned against this opponent, rounded to two decimals.

        They are rounded here so that the displayed points add up to the displayed total.
        """
        return round(self.scale.points(self.share), 2)


@dataclass(frozen=True)
class Mark:
    """One student's grade, with the points that were earned against each of the course's fixed opponents."""

    parts: list[Part]
    withheld: str
    """The reason why the student has no mark, or an empty string if the student has one."""

    @property
    def total(self) -> float | None:
        return None if self.withheld else round(sum(part.points for part in self.parts), 2)

    @property
    def out_of(self) -> float:
        return worth_of([part.scale for part in self.parts])


def worth_of(scales: Collection[Scale]) -> float:
    return round(sum(scale.worth for scale in scales), 2)


def mark_of(store: Store, board: Board, bot: str, scales: Mapping[str, Scale]) -> Mark:
    """Return the grade of the student whose bot is named `bot`, in a finished tournament against fixed
    opponents.

    `scales` maps the name of each opponent to the scale that turns a share of wins against it into points.
    """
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
    """Return the largest 95% margin of error, in grade points, that the luck of the cards can give a
    student's grade.

    `scales` has the grading scale for each opponent, and `matches` is the number of matches against each. The
    margin is largest for a share of wins that is as close to 50% as possible, within the range in which the
    scale's points are still rising.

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
    """Return how many matches against each opponent would halve the margin of error that luck gives a grade.

    `matches` is the present number. The result is four times that, or more if `matches` is very small.

    >>> scales = [Scale(worth=6, none="50%", full="80%")]
    >>> matches_to_halve_luck(scales, 400), matches_to_halve_luck(scales, 2)
    (1600, 43)
    """
    half = luck_margin(scales, matches) / 2 * (1 + 1e-9)
    numbers = range(matches, _MOST_MATCHES)
    return matches + bisect.bisect_left(numbers, True, key=lambda more: luck_margin(scales, more) <= half)
