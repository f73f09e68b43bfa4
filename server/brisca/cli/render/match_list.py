"""Prints a list of matches to standard output, one line for each, while they are read from the store."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from brisca.cli.render.columns import Column, fitted, terminal_width, width_of
from brisca.cli.render.spreadsheet import print_csv
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.match.ids import MatchId
from brisca.match.outcomes import ENDING_NAMES, NOT_PLAYED_OUT, fault_words
from brisca.records.packing import Result
from brisca.records.store import Tournament
from brisca.text import count
from brisca.v1 import match_pb2

_ENDINGS = NOT_PLAYED_OUT | {match_pb2.MATCH_ENDING_VOID: "void, so nobody won"}


_KEYS = (
    *("match_id", "bot0", "bot1", "winner", "ending", "rounds0", "rounds1", "points0", "points1", "moves"),
    *("faults0", "faults1", "counted", "stage"),
)


def print_match_data(
    settings: Settings, entrants: Sequence[Entrant], results: Iterable[Result], format: str
) -> None:
    """Print the matches as JSON or CSV. `format` is "json" or "csv", and both have the same fields."""
    names: dict[int | None, str] = {entrant.number: entrant.name for entrant in entrants}
    disqualified = {entrant.number for entrant in entrants if entrant.disqualified is not None}
    deals_a_stage = len(settings.deals_of_stage(0))
    rows = (
        (
            str(one.match_id),
            *(names[one.bot0], names[one.bot1], names.get(one.winner)),
            *(ENDING_NAMES[one.ending], one.rounds0, one.rounds1, one.points0, one.points1, one.moves),
            *(len(one.faults0), len(one.faults1), disqualified.isdisjoint((one.bot0, one.bot1))),
            settings.stage_name((one.deal - 1) // deals_a_stage),
        )
        for one in results
    )
    if format == "csv":
        print_csv(chain([_KEYS], ((*row[:-2], int(row[-2]), row[-1]) for row in rows)))
        return
    print("[", end="")
    for place, row in enumerate(rows):
        print("," if place else "", json.dumps(dict(zip(_KEYS, row, strict=True))), sep="\n  ", end="")
    print("\n]")


def print_matches(tournament: Tournament, entrants: Sequence[Entrant], results: Iterable[Result]) -> None:
    settings = tournament.settings
    last_deal = settings.deals_of_stage(len(settings.stage) - 1).stop if settings.stage else settings.matches
    longest_id = MatchId(tournament.id, len(entrants), len(entrants), last_deal, 1)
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
            kinds = [count(times, fault_words(kind)) for kind, times in Counter(faults).items()]
            remarks.append(f"{names[bot]}: {', '.join(kinds)}")
    return remarks
