"""Chooses which replays to include in an HTML report or a static website, since there may be too many for
all.

Matches that the report or website links to are chosen first.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, zip_longest

from brisca.match.ids import MatchId
from brisca.match.outcomes import CONTESTED
from brisca.records.packing import Result
from brisca.records.search import find_matches
from brisca.records.store import Store
from brisca.results.cache import Board
from brisca.results.placing import deciding_match, placed_pairings
from brisca.web.handout import Handout

_USUAL = 20
_MOST_POINTED_TO = 64
_LINKED_FAULTS = 5


def deciding_matches(store: Store, board: Board) -> dict[tuple[int, frozenset[str | None]], Result]:
    """Return the match that decided each pairing of a knockout or a Swiss.

    Each key is the index of the stage and the names of the two bots.
    """
    found = {}
    for stage, _, pairing in islice(placed_pairings(board.summary), _MOST_POINTED_TO):
        first, second = (board.numbers[bot or ""] for bot in pairing.bots)
        deals = board.tournament.settings.deals_of_stage(stage) if board.tournament.settings.stage else None
        results = list(find_matches(store, board.tournament.id, bot=first, opponent=second, deals=deals))
        if board.counts(first, second) and (played := [one for one in results if one.ending in CONTESTED]):
            decider = deciding_match(results)
            found[stage, frozenset(pairing.bots)] = decider if decider in played else played[-1]
    return found


def for_a_tournament(
    store: Store, board: Board, deciders: Iterable[Result], most: int | None
) -> list[Result]:
    """Choose the matches whose replays go into a tournament's report or static site.

    `deciders`, the matches that decided knockout or Swiss pairings, come first. The rest are taken one deal
    at a time from each pair of bots. `most` is the largest number to return. If it is None, all of `deciders`
    are returned, and others are added to bring the total up to `_USUAL`.
    """
    settings = board.tournament.settings
    stages: list[range | None] = [*map(settings.deals_of_stage, reversed(range(len(settings.stage))))]
    by_stage = [
        _by_turns(store, board, _USUAL if most is None else most, deals) for deals in stages or [None]
    ]
    others = (one for turn in zip_longest(*by_stage, fillvalue=()) for some in turn for one in some)
    return _first(list(deciders), others, most)


def for_a_handout(store: Store, board: Board, handout: Handout, most: int | None) -> list[Result]:
    """Choose the replays for one entrant's report.

    The matches that are linked from its first faults, its worst moves and its advice are chosen first, then
    its other losses, and then its wins. `most` limits the number, as in `for_a_tournament`.
    """
    bot = board.numbers[handout.row.bot]
    advice, worst = (handout.review.advice, handout.review.worst) if handout.review else ([], [])
    faults = [fault.match_id for fault in handout.faults[:_LINKED_FAULTS]]
    lists = [
        faults,
        [move.match_id for move in worst],
        *([move.match_id for move in one.examples] for one in advice),
    ]
    wanted = dict.fromkeys(MatchId.parse(name) for turn in zip_longest(*lists) for name in turn if name)
    own = find_matches(store, board.tournament.id, bot=bot, left_out=board.left_out_for(bot))
    results = {one.match_id: one for one in own if one.ending in CONTESTED}
    pointed_to = [results[match_id] for match_id in wanted if match_id in results]
    chosen = _first(pointed_to, _losses_first(bot, list(results.values())), most)
    return sorted(chosen, key=lambda one: (one.winner == bot, one.match_id))


def _first(pointed_to: list[Result], others: Iterable[Result], most: int | None) -> list[Result]:
    def each_once() -> Iterator[Result]:
        seen = set()
        for result in chain(pointed_to, others):
            if result.match_id not in seen:
                seen.add(result.match_id)
                yield result

    return list(islice(each_once(), max(len(pointed_to), _USUAL) if most is None else most))


def _losses_first(bot: int, results: list[Result]) -> Iterator[Result]:
    """Yield the bot's losses and then its wins, taking one match from each opponent in turn.

    For each opponent, the matches in which the bot had a fault come first.
    """
    for won in (False, True):
        wanted = (one for one in results if (one.winner == bot) == won)
        pairings = [
            sorted(matches, key=lambda one: not (one.faults0 if one.bot0 == bot else one.faults1))
            for _, matches in groupby(wanted, lambda one: (one.first, one.second))
        ]
        yield from (result for turn in zip_longest(*pairings) for result in turn if result)


def _by_turns(store: Store, board: Board, most: int, numbers: range | None) -> Iterator[list[Result]]:
    """Yield lists of matches that are spread evenly over the pairs of bots that met.

    The first list has the matches of each pair's first deal, the second those of its second deal, and so on,
    for at most `most` deals. The highest-ranked bots come first in each list. `numbers` limits the deals to a
    range of deal numbers, or is None for all deals.
    """
    places = {board.numbers[row.bot]: place for place, row in enumerate(board.rows)}
    deals: dict[tuple[int, int], list[list[Result]]] = {}
    results = (
        find_matches(store, board.tournament.id, deals=numbers, left_out=board.left_out_for()) if most else ()
    )
    for (first, second, _), legs in groupby(results, lambda one: (one.first, one.second, one.deal)):
        kept = deals.setdefault((first, second), [])
        if len(kept) < most and (dealt := [leg for leg in legs if leg.ending in CONTESTED]):
            kept.append(dealt)
    pairings = sorted(deals, key=lambda pairing: sorted((places[bot] for bot in pairing), reverse=True))
    for turn in zip_longest(*(deals[pairing] for pairing in pairings), fillvalue=()):
        yield [leg for deal in turn for leg in deal]
