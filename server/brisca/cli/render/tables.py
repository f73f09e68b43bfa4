"""Prints a tournament's summary to standard output, as tables, JSON or CSV."""

import json
import shlex
import sys
from collections.abc import Sequence

from brisca.cli.render.bracket import print_bracket, print_pairings
from brisca.cli.render.columns import (
    NARROWEST_TEXT,
    Column,
    print_columns,
    print_wrapped,
    width_of,
    window_width,
)
from brisca.cli.render.spreadsheet import print_csv, standings_rows
from brisca.figures import CORRECTIONS, DRAWN, LABELS, SCHEDULES, TIMEOUTS_LEFT_OUT, percent, signed
from brisca.results.league import LeagueRow
from brisca.results.stage_summary import StageSummary
from brisca.results.standings import Standing
from brisca.results.summary import Summary
from brisca.text import count, utc


def print_summary(summary: Summary, format: str = "table") -> None:
    """Print a tournament's summary. `format` is "table", "json" or "csv".

    If the tournament is a duel, which tests whether one bot is stronger than another, the table is followed
    by a sentence that states the conclusion.
    """
    if format == "json":
        print(json.dumps(summary.to_json(), indent=2, allow_nan=False))
    elif format == "csv":
        print_csv(standings_rows(summary))
    else:
        _print_tables(summary)
    sys.stdout.flush()


def _print_tables(summary: Summary) -> None:
    matches = count(summary.matches, "match")
    if summary.state != "finished":
        matches = f"{summary.matches:,} of {count(summary.scheduled, 'match')}"
    print_wrapped(f"{summary.name}: {summary.state}, {matches}, {count(summary.moves, 'move')}")
    if summary.debug:
        print_wrapped(f"Debug run: {summary.debug} played with no clock.")
    everyone = summary.standings + summary.references
    # A duel reports the Elo difference between its two bots. Ratings are centred on 0, so each would show
    # only half of that difference, which would be confusing.
    rated = summary.duel is None
    for stage in summary.stages:
        _print_stage(stage)
    if summary.stages:
        print("\nOverall placing")
    _print_standings("Bot", summary.standings, rated=rated)
    if summary.references and not summary.stages:
        _print_standings("Reference", summary.references, rated=rated)
    _print_notes(everyone, rated=rated)
    if rated and summary.matches and not summary.stages:
        _print_crosstable(summary.standings, summary.references)
    _print_conduct(everyone)
    if summary.corrections:
        print("\nCorrections")
    for made in summary.corrections:
        reason = f": {made.reason}" if made.reason else ""
        what = f"{made.bot} {CORRECTIONS[made.kind]}".lstrip()
        print_wrapped(f"{utc(made.time)}  {what}{reason}")
    if summary.duel:
        print()
        print_wrapped(summary.duel.score_line())
        print_wrapped(summary.duel.sentence())


def _print_stage(stage: StageSummary) -> None:
    print()
    kind, state = SCHEDULES[stage.schedule], "not begun" if stage.state == "waiting" else stage.state
    print_wrapped(
        f"{kind}: {state}" if stage.name == stage.schedule else f"{stage.name}: {kind.lower()}, {state}"
    )
    rows = stage.standings
    if stage.layout == "bracket":
        print_bracket(stage.rounds)
        print_pairings(stage.rounds)
    elif stage.layout == "scores" and rows:
        print()
        print_columns(
            [
                Column("#", [str(row.rank or "-") for row in rows]),
                Column("Bot", [row.bot for row in rows], text=True),
                Column("Score", [f"{stage.scores[row.bot]:g}" for row in rows]),
                Column("Buchholz", [f"{stage.buchholz[row.bot]:g}" for row in rows]),
                Column("Won", [str(row.won) for row in rows]),
                Column("Lost", [str(row.lost) for row in rows]),
            ]
        )
        print_pairings(stage.rounds[-1:])
    elif rows:
        _print_standings("Bot", rows, rated=True)
        if stage.references:
            _print_standings("Reference", stage.references, rated=True)
        if stage.entrants_meet and any(row.played for row in rows):
            _print_crosstable(rows, [])
    notes = []
    if stage.drawn:
        notes.append(f"{DRAWN}: {', '.join(stage.drawn)}.")
    if stage.advanced:
        notes.append(f"Going on, by seed: {', '.join(stage.advanced)}.")
    if stage.rounds:
        notes.append(f"A pairing's matches: brisca matches DIR --stage {shlex.quote(stage.name)} --bot NAME")
    if notes:
        print()
    for note in notes:
        print_wrapped(note)


def _print_standings(heading: str, rows: list[Standing], *, rated: bool) -> None:
    columns = [
        Column("#", [str(row.rank or "-") for row in rows]),
        Column(heading, [row.bot for row in rows], text=True),
        Column("Won", [str(row.won) for row in rows]),
        Column("Lost", [str(row.lost) for row in rows]),
        Column("Rounds", [signed(row.rounds_won - row.rounds_lost) for row in rows], spare=True),
        Column("Points", [signed(row.points_for - row.points_against) for row in rows], spare=True),
    ]
    print()
    print_columns(columns + rating_columns(rows) if rated else columns)


def rating_columns(rows: Sequence[Standing | LeagueRow]) -> list[Column]:
    columns = [
        Column("Elo", [_elo(row) for row in rows]),
        Column("95% interval", [_interval(row) for row in rows]),
        Column("LOS", ["" if row.los_next is None else percent(row.los_next) for row in rows]),
    ]
    if any("disconnected" in row.elo_labels for row in rows):
        columns.append(Column("Group", [str(row.elo_group or "") for row in rows]))
    return columns


def _elo(row: Standing | LeagueRow) -> str:
    if row.elo is None:
        return "unrated"
    return f"~{signed(row.elo)}" if "approximate" in row.elo_labels else signed(row.elo)


def _interval(row: Standing | LeagueRow) -> str:
    if row.elo_low is None or row.elo_high is None:
        return ""
    return f"{signed(row.elo_low)} to {signed(row.elo_high):>4}"


def rating_notes(rows: Sequence[Standing | LeagueRow]) -> list[str]:
    notes = []
    labels = {label for row in rows for label in row.elo_labels}
    if any(row.los_next is not None for row in rows):
        notes.append("LOS is the likelihood that a bot is stronger than the one in the next row.")
    if "approximate" in labels:
        notes.append("~ marks an approximate interval: it rests on few deals, or one-sided ones.")
    if "disconnected" in labels:
        notes.append("No rated match links the groups, so compare ratings only within one.")
    for label, meaning in LABELS.items():
        if label in labels:
            notes.append(f"{meaning}: {', '.join(row.bot for row in rows if label in row.elo_labels)}.")
    return notes


def _print_notes(rows: list[Standing], *, rated: bool) -> None:
    notes = rating_notes(rows) if rated else []
    notes += [
        f"{row.bot} is {row.status}{f': {row.reason}' if row.reason else '.'}"
        for row in rows
        if row.status != "ok"
    ]
    if notes:
        print()
    for note in notes:
        first, *rest = note.split("\n")
        print_wrapped(first)
        for line in rest:
            print_wrapped(line.expandtabs(4), "    ")


def _print_crosstable(standings: list[Standing], references: list[Standing]) -> None:
    rows = [row for row in standings if row.status != "disqualified"]
    opponents = [row for row in references if row.status != "disqualified"] or rows
    if not opponents:
        return
    names = Column("Bot", [row.bot for row in rows], text=True)
    wins = [[str(row.wins_against.get(other.bot, "-")) for row in rows] for other in opponents]
    by_name = [names, *(Column(other.bot, cells) for other, cells in zip(opponents, wins, strict=True))]
    places = Column("", [str(place) for place in range(1, len(rows) + 1)])
    by_place = [places, names, *(Column(str(place), cells) for place, cells in enumerate(wins, 1))]
    if references or width_of(by_name) <= window_width():
        print("\nMatches won against each opponent")
        print_columns(by_name)
    elif width_of(by_place, NARROWEST_TEXT) <= window_width():
        print("\nMatches won against each opponent, by its row number")
        print_columns(by_place)
    else:
        _print_compact_crosstable(rows, places, names)


def _print_compact_crosstable(rows: list[Standing], places: Column, names: Column) -> None:
    """Print a grid of each bot's result against each other bot.

    Each cell is one character, so that sixty bots fit in eighty columns.
    """

    def tenths(row: Standing, other: Standing) -> str:
        won, lost = row.wins_against.get(other.bot, 0), other.wins_against.get(row.bot, 0)
        return "\\" if row is other else str(min(10 * won // (won + lost), 9)) if won + lost else "."

    print()
    print_wrapped(
        "Share of matches won against each opponent, by its row number: 0 is under 10%, "
        "9 is 90% or more. `brisca standings --format csv` has the counts."
    )
    across = max((window_width() - 20) // 10, 1) * 10
    for start in range(0, len(rows), across):
        some = rows[start : start + across]
        ruler = "".join(f"{start + 1 + place:<10}" for place in range(0, len(some), 10)).rstrip()
        cells = ["".join(tenths(row, other) for other in some) for row in rows]
        print_columns([places, names, Column(ruler.ljust(len(some)), cells)])


def _print_conduct(rows: list[Standing]) -> None:
    rows = [row for row in rows if row.played]
    if not rows:
        return
    columns = [Column("Bot", [row.bot for row in rows], text=True)]
    for place, heading in enumerate(("Median", "p99", "Most")):
        times = [_milliseconds(row.thinking_ms[place]) if row.thinking_ms else "-" for row in rows]
        columns.append(Column(heading, times))
    if any(row.version for row in rows):
        columns.append(Column("Version", [row.version for row in rows], text=True))
    print("\nThinking time for a move, in ms")
    print_columns(columns)
    if any(row.faults["timeout"] for row in rows):
        print_wrapped(TIMEOUTS_LEFT_OUT)
    troubles = [line for line in map(_troubles, rows) if line]
    if troubles:
        print("\nFaults and walkovers")
    for line in troubles:
        print_wrapped(line)


def _milliseconds(value: float) -> str:
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"


def _troubles(row: Standing) -> str:
    parts = [count(number, kind.replace("_", " ")) for kind, number in row.faults.items() if number]
    if row.forfeits:
        parts.append(f"{count(row.forfeits, 'match')} forfeited")
    if row.walkovers:
        parts.append(f"{count(row.walkovers, 'walkover')} given")
    return f"{row.bot}: {', '.join(parts)}" if parts else ""
