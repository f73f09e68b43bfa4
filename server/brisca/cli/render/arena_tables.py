"""Prints the responses of an arena's API to standard output, mostly as tables."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields

from brisca.arena.messages import STATES, league_row_from, summary_from
from brisca.cli.render.columns import Column, print_columns, print_wrapped, shown
from brisca.cli.render.spreadsheet import print_csv
from brisca.cli.render.tables import print_summary, rating_columns, rating_notes
from brisca.figures import LEAGUE_RULE, PROVISIONAL
from brisca.match.outcomes import result_in_words
from brisca.results.league import LeagueRow
from brisca.text import count, utc
from brisca.v1 import arena_pb2


def print_tokens(issued: Iterable[arena_pb2.IssuedToken]) -> None:
    for each in issued:
        print(f"{shown(each.bot.name)}\t{each.token}", flush=True)


def print_bots(bots: Sequence[arena_pb2.Bot]) -> None:
    states = ["revoked" if bot.revoked else "connected" if bot.connections else "away" for bot in bots]
    hosted = [str(bot.active_version or "") for bot in bots]
    approval = ["struck" if bot.struck else "waiting" if bot.unapproved else "given" for bot in bots]
    print_columns(
        [
            Column("Bot", [bot.name for bot in bots], text=True),
            Column("State", states, text=True),
            Column("Copies", [str(bot.connections) for bot in bots]),
            Column("Registered", [utc(bot.create_time.seconds, "minutes") for bot in bots], spare=True),
            *([Column("Approval", approval, text=True)] if any(bot.unapproved for bot in bots) else []),
            *([Column("Hosted", hosted)] if any(hosted) else []),
            Column("Version", [bot.version for bot in bots], text=True),
        ]
    )


def print_versions(versions: Sequence[arena_pb2.Version]) -> None:
    rows = [league_row_from(version.league) for version in versions]
    print_columns(
        [
            Column("Version", [str(version.number) for version in versions]),
            Column("", ["active" if version.active else "" for version in versions], text=True),
            Column("Submitted", [utc(version.create_time.seconds, "minutes") for version in versions]),
            Column("Won", [str(row.won) for row in rows]),
            Column("Lost", [str(row.lost) for row in rows]),
            *rating_columns(rows)[:2],
        ]
    )


def print_tournaments(rows: Sequence[arena_pb2.Tournament]) -> None:
    print_columns(
        [
            Column("Id", [str(row.id) for row in rows]),
            Column("Name", [row.settings.name for row in rows], text=True),
            Column("State", [STATES[row.state] for row in rows], text=True),
            Column("Bots", [str(len(row.bots) + len(row.references)) for row in rows]),
            Column("Matches", [f"{row.stored_matches:,} of {row.scheduled_matches:,}" for row in rows]),
            Column("Started", [utc(row.create_time.seconds, "minutes") for row in rows], spare=True),
        ]
    )


def print_standings(response: arena_pb2.GetTournamentResponse, format: str) -> None:
    for row in response.standings:
        if row.status == "benched" and not row.reason:
            row.reason = "the reason is private"
    print_summary(summary_from(response), format)


def print_match(match: arena_pb2.Match) -> None:
    print(
        shown(f"{match.match_id}  {result_in_words(match.sides, match.result, name_loser=True)}"), flush=True
    )


def print_league(league: arena_pb2.GetLeagueResponse, format: str) -> None:
    rows = [league_row_from(row) for row in league.rows]
    if format == "json":
        print(
            json.dumps({"tournaments": list(league.tournaments), "league": list(map(vars, rows))}, indent=2)
        )
    elif format == "csv":
        cells = (
            {**vars(row), "elo_labels": " ".join(row.elo_labels), "provisional": int(row.provisional)}
            for row in rows
        )
        print_csv([[field.name for field in fields(LeagueRow)], *(row.values() for row in cells)])
    else:
        _print_league_table(league, rows)


def _print_league_table(league: arena_pb2.GetLeagueResponse, rows: Sequence[LeagueRow]) -> None:
    versions = [str(row.version or "") for row in rows]
    deductions = [f"{row.deduction:,.0f}" if row.deduction else "" for row in rows]
    numbers = ", ".join(map(str, league.tournaments))
    print_wrapped(f"The league, over {count(len(league.tournaments), 'automatic tournament')}: {numbers}")
    print()
    print_columns(
        [
            Column("#", [str(row.rank or "-") for row in rows]),
            Column("Bot", [row.bot for row in rows], text=True),
            *([Column("Version", versions)] if any(versions) else []),
            Column("Entered", [str(row.tournaments) for row in rows], spare=True),
            Column("Won", [str(row.won) for row in rows]),
            Column("Lost", [str(row.lost) for row in rows]),
            Column("Forfeits", [str(row.forfeits) for row in rows]),
            Column("Walkovers", [str(row.walkovers) for row in rows]),
            *rating_columns(rows),
            *([Column("Deduction", deductions)] if any(deductions) else []),
            Column("", ["provisional" if row.provisional else "" for row in rows], text=True),
        ]
    )
    print()
    print_wrapped(f"{LEAGUE_RULE}.")
    if any(row.provisional for row in rows):
        print_wrapped(f"{PROVISIONAL}.")
    for note in rating_notes(rows):
        print_wrapped(note)
