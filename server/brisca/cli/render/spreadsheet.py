"""Prints tables as CSV, and converts the standings to CSV rows."""

import sys
from collections.abc import Iterable, Iterator

from brisca.match.outcomes import FAULT_NAMES
from brisca.results.summary import Summary
from brisca.results.tally import Thinking
from brisca.spreadsheet import write_csv

_COLUMNS = (
    *("rank", "bot", "status", "reason", "played", "won", "lost", "rounds_won", "rounds_lost"),
    *("points_for", "points_against", "forfeits", "walkovers", *FAULT_NAMES.values()),
    *("elo", "elo_low", "elo_high", "elo_labels", "elo_group", "los_next"),
    *(f"thinking_{figure}_ms" for figure in Thinking._fields),
    *("reference", "version", "debug"),
)


def print_csv(rows: Iterable[Iterable[object]]) -> None:
    sys.stdout.flush()
    write_csv(sys.stdout.buffer, rows)


def standings_rows(summary: Summary) -> Iterator[list[object]]:
    """Yield the standings as CSV rows: first the headings, and then one row for each bot."""
    met = (
        summary.standings + summary.references if summary.stages else summary.references or summary.standings
    )
    opponents = [row.bot for row in met if row.status != "disqualified"]
    swiss: dict[str, dict[str, float]] = {}
    for stage in (stage for stage in summary.stages if stage.layout == "scores"):
        suffix = f":{stage.name}" if len(summary.stages) > 1 else ""
        swiss |= {f"score{suffix}": stage.scores, f"buchholz{suffix}": stage.buchholz}
    yield [*_COLUMNS, *(f"wins_against:{name}" for name in opponents), *swiss]
    for row in summary.standings + summary.references:
        fields = {
            **vars(row),
            **row.faults,
            "elo_labels": " ".join(row.elo_labels),
            "reference": int(row.reference),
            "debug": int(row.bot == summary.debug),
        }
        for figure, value in zip(Thinking._fields, row.thinking_ms or (), strict=False):
            fields[f"thinking_{figure}_ms"] = value
        swiss_figures = (by_bot.get(row.bot) for by_bot in swiss.values())
        yield [*map(fields.get, _COLUMNS), *map(row.wins_against.get, opponents), *swiss_figures]
