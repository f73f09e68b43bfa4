"""Matches on standard output, a line each, as they are read."""

import sys
from collections import Counter
from collections.abc import Iterable, Sequence

from brisca.cli.render.columns import Column, fitted, terminal_width, width_of
from brisca.match.ids import MatchId
from brisca.records.packing import Result
from brisca.records.store import Entrant, Tournament
from brisca.results.figures import fault_count
from brisca.text import count
from brisca.v1 import match_pb2

_ENDINGS: dict[int, str] = {
    match_pb2.MATCH_ENDING_FORFEIT: "forfeit",
    match_pb2.MATCH_ENDING_WALKOVER: "walkover",
    match_pb2.MATCH_ENDING_VOID: "void, so nobody won",
}


def fault_words(kind: int) -> str:
    """
    >>> fault_words(match_pb2.FAULT_KIND_BOT_ERROR)
    'bot error'
    """
    known = match_pb2.FaultKind.DESCRIPTOR.values_by_number.get(kind)
    return known.name.removeprefix("FAULT_KIND_").lower().replace("_", " ") if known else "fault"


def print_matches(tournament: Tournament, entrants: Sequence[Entrant], results: Iterable[Result]) -> None:
    longest_id = MatchId(tournament.id, len(entrants), len(entrants), tournament.settings["matches"], 1)
    id_width = len(str(longest_id))
    name_width = width_of([Column("Winner", [entrant.name for entrant in entrants])])
    if room := terminal_width():
        name_width = min(name_width, max(room // 4, 12))
    cells = {entrant.number: fitted(entrant.name, name_width) for entrant in entrants}
    names = {number: cell.rstrip() for number, cell in cells.items()}
    disqualified = {entrant.number for entrant in entrants if entrant.disqualified is not None}
    listed = 0
    for result in results:
        if not listed:
            print(f"{'Match':{id_width}}  {'Winner':{name_width}}  {'Loser':{name_width}}  Rounds   Points")
        listed += 1
        order = -1 if result.winning_side else 1
        winner, loser = (result.bot0, result.bot1)[::order]
        rounds = "{}-{}".format(*(result.rounds0, result.rounds1)[::order])
        points = "{}-{}".format(*(result.points0, result.points1)[::order])
        remarks = _remarks(result, names)
        if not disqualified.isdisjoint((winner, loser)):
            remarks.append("counts for nobody")
        line = f"{result.match_id!s:{id_width}}  {cells[winner]}  {cells[loser]}  {rounds:>6}  {points:>7}"
        print(f"{line}  {'; '.join(remarks)}".rstrip())
    sys.stdout.flush()
    print(count(listed, "match") if listed else "No stored match fits.", file=sys.stderr)


def _remarks(result: Result, names: dict[int, str]) -> list[str]:
    remarks = [_ENDINGS[result.ending]] if result.ending in _ENDINGS else []
    for bot, faults in ((result.bot0, result.faults0), (result.bot1, result.faults1)):
        if faults:
            kinds = [fault_count(times, fault_words(kind)) for kind, times in Counter(faults).items()]
            remarks.append(f"{names[bot]}: {', '.join(kinds)}")
    return remarks
