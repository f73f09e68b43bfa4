"""Who won a tournament, and where a match or a pairing stands within its stages."""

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
    """A pairing of a knockout or a Swiss, with its stage's index and its round's name."""

    stage: int
    round: str
    pairing: ShownPairing


def podium(summary: Summary) -> list[Standing]:
    """The rows of the first three places of a finished tournament. Several bots may share a place."""
    if summary.state != "finished" or summary.duel or not summary.matches:
        return []
    return [row for row in summary.standings if row.rank and row.rank <= _PODIUM]


def placed_pairings(summary: Summary) -> Iterator[PlacedPairing]:
    """Every pairing of two bots that has a round. The final comes first, and the earliest round last."""
    for index, stage in reversed(list(enumerate(summary.stages))):
        for shown in sorted(stage.rounds, key=lambda one: one.name != THIRD_PLACE)[::-1]:
            yield from (PlacedPairing(index, shown.name, one) for one in shown.pairings if all(one.bots))


def place_of_match(board: Board, match_id: MatchId) -> list[str]:
    """The names of the match's stage and round, as far as it has any, and whether it was an extra deal."""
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
    """Of a pairing's matches in order, the one after which its winner could no longer be caught."""
    wins: Counter[int | None] = Counter()
    for result in results:
        wins[result.winner] += 1
        if 2 * wins[result.winner] > len(results):
            return result
    return results[-1]
