"""Finds the winners of a tournament, and the stage and round that a match or a pairing belongs to."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brisca.formats.chart import THIRD_PLACE, ShownPairing
from brisca.match.ids import MatchId
from brisca.records.packing import Result
from brisca.results.cache import Board
from brisca.results.standings import Standing
from brisca.results.summary import Summary

_PODIUM = 3


class PlacedPairing(NamedTuple):
    """Two bots that meet in a knockout or Swiss round, with the index of the tournament's stage and the
    round's name.
    """

    stage: int
    round: str
    pairing: ShownPairing


def podium(summary: Summary) -> list[Standing]:
    """Return the rows of the standings for the first three places, which several bots may share.

    The list is empty if the tournament is unfinished, has no matches, or is a duel (a test of one bot against
    another).
    """
    if summary.state != "finished" or summary.duel or not summary.matches:
        return []
    return [row for row in summary.standings if row.rank and row.rank <= _PODIUM]


def placed_pairings(summary: Summary) -> Iterator[PlacedPairing]:
    """Yield every pairing of two bots in a knockout or Swiss round, from the last round to the first."""
    for index, stage in reversed(list(enumerate(summary.stages))):
        for shown in sorted(stage.rounds, key=lambda one: one.name != THIRD_PLACE)[::-1]:
            yield from (PlacedPairing(index, shown.name, one) for one in shown.pairings if all(one.bots))


def place_of_match(board: Board, match_id: MatchId) -> list[str]:
    """Return labels that say where a match belongs in its tournament.

    The labels are the names of the match's stage and round, if it has them, followed by a remark if the match
    was an extra deal to break a tie.
    """
    settings, bots = board.tournament.settings, {board.names[match_id.first], board.names[match_id.second]}
    index = settings.stage_of_deal(match_id.deal)
    words = [settings.stage[index].name] if settings.stage else []
    placed = placed_pairings(board.summary)
    words += [one.round for one in placed if one.stage == index and set(one.pairing.bots) == bots][:1]
    matches, legs = settings.of_stage(index).matches, 2 if match_id.leg else 1
    is_extra = (match_id.deal - settings.deals_of_stage(index).start) * legs >= matches
    if is_extra and board.summary.stages and board.summary.stages[index].layout == "bracket":
        words.append("an extra deal, to break a tie")
    return list(dict.fromkeys(words))


def deciding_match(results: Sequence[Result]) -> Result:
    """Return the match after which the winner of a series between two bots could no longer be caught.

    `results` are the matches of the series in order. If no bot won more than half of them, return the last
    one.
    """
    wins: Counter[int | None] = Counter()
    for result in results:
        wins[result.winner] += 1
        if 2 * wins[result.winner] > len(results):
            return result
    return results[-1]
