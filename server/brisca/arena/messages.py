"""Converts settings and results to the messages of the arena's API, and back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from google.protobuf import json_format
from google.protobuf.timestamp_pb2 import Timestamp

from brisca.config.spec import BotSpec, Entrant
from brisca.errors import UsageError
from brisca.formats.chart import ShownPairing, ShownRound
from brisca.match.outcomes import FAULT_NAMES
from brisca.records.packing import Result
from brisca.records.store import Correction, Tournament
from brisca.records.teams import Submission
from brisca.results.cache import Board
from brisca.results.league import LeagueRow
from brisca.results.privacy import Reader
from brisca.results.stage_summary import StageSummary
from brisca.results.standings import Standing
from brisca.results.summary import State, Summary
from brisca.results.tally import Thinking
from brisca.text import alphabetical
from brisca.v1 import arena_pb2, match_pb2

STATES: dict[int, State] = {
    arena_pb2.TOURNAMENT_STATE_RUNNING: "running",
    arena_pb2.TOURNAMENT_STATE_FINISHED: "finished",
    arena_pb2.TOURNAMENT_STATE_CANCELLED: "cancelled",
}
_DEALS = {"auto": "DEALS_UNSPECIFIED", "duplicate": "DEALS_DUPLICATE", "independent": "DEALS_INDEPENDENT"}
_RATING = [field.name for field in arena_pb2.Rating.DESCRIPTOR.fields]


def timestamp(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds))


def settings_message(values: Mapping[str, Any]) -> arena_pb2.TournamentSettings:
    """Convert validated settings, nested as in a tournament file, to the API's message.

    Settings that the message has no field for are left out.
    """
    written = {
        **_with_durations(values),
        "deals": _DEALS[values.get("deals", "auto")],
        "stage": list(map(_with_durations, values.get("stage", ()))),
    }
    return json_format.ParseDict(written, arena_pb2.TournamentSettings(), ignore_unknown_fields=True)


def _with_durations(values: Mapping[str, Any]) -> dict[str, Any]:
    clock = values.get("clock", {})
    times = {key: f"{seconds:.3f}s" for key, seconds in clock.items() if seconds is not None}
    return {**values, "clock": {**times, "untimed": clock.get("move", 0) is None}}


def settings_values(message: arena_pb2.TournamentSettings) -> dict[str, Any]:
    """Return the settings that the message sets, nested as in a tournament file and not yet validated."""
    try:
        values = json_format.MessageToDict(message, preserving_proto_field_name=True)
    except (ValueError, json_format.Error):
        raise UsageError("a time in settings.clock is not a valid Duration") from None
    if isinstance(values.get("deals"), str):
        values["deals"] = values["deals"].removeprefix("DEALS_")
    for clock in (table.get("clock", {}) for table in (values, *values.get("stage", ()))):
        if clock.pop("untimed", False) and clock.setdefault("move", None) is not None:
            raise UsageError("settings.clock has both move and untimed: leave one out")
    return values


def tournament(
    row: Tournament, entrants: Sequence[Entrant], state: State, stored: int, scheduled: int
) -> arena_pb2.Tournament:
    return arena_pb2.Tournament(
        id=row.id,
        state=f"TOURNAMENT_STATE_{state.upper()}",
        settings=settings_message(row.settings.model_dump()),
        bots=[entrant.name for entrant in entrants if not entrant.reference],
        references=[entrant.name for entrant in entrants if entrant.reference],
        automatic=row.options.league,
        create_time=timestamp(row.created),
        stored_matches=stored,
        scheduled_matches=scheduled,
    )


def matches(results: Iterable[Result], entrants: Sequence[Entrant]) -> list[arena_pb2.Match]:
    bots = {entrant.number: entrant.spec for entrant in entrants}
    return [_match(result, (bots[result.bot0], bots[result.bot1])) for result in results]


def _match(result: Result, sides: Sequence[BotSpec]) -> arena_pb2.Match:
    return arena_pb2.Match(
        match_id=str(result.match_id),
        sides=[bot.name for bot in sides],
        versions=[bot.hosted_version for bot in sides],
        result=match_pb2.MatchResult(
            ending=match_pb2.MatchEnding.Name(result.ending),
            winning_side=result.winning_side,
            rounds_won=(result.rounds0, result.rounds1),
        ),
        points=(result.points0, result.points1),
        moves=result.moves,
        faults=(len(result.faults0), len(result.faults1)),
    )


def submission(stored: Submission) -> arena_pb2.Submission:
    return arena_pb2.Submission(
        id=stored.id,
        bot=stored.team,
        state=f"SUBMISSION_STATE_{stored.state.upper()}",
        create_time=timestamp(stored.received),
        ahead=stored.ahead,
        waiting=stored.reason,
        needs_organiser=stored.needs_organiser,
        version=stored.version,
        findings=stored.findings,
        log=stored.log,
    )


def league_row(row: LeagueRow) -> arena_pb2.LeagueRow:
    return arena_pb2.LeagueRow(**_message_fields(vars(row), arena_pb2.LeagueRow))


def standings(board: Board, reader: Reader) -> arena_pb2.GetTournamentResponse:
    reader = reader.among(board.entrants)
    summary = reader.summary(board.summary)
    return arena_pb2.GetTournamentResponse(
        tournament=tournament(
            board.tournament, board.entrants, summary.state, summary.matches, summary.scheduled
        ),
        standings=_rows(board.rows, reader),
        stages=[_stage(stage, reader) for stage in summary.stages],
        moves=summary.moves,
        fingerprint=summary.fingerprint,
        corrections=[
            arena_pb2.Correction(time=timestamp(made.time), kind=made.kind, bot=made.bot, reason=made.reason)
            for made in summary.corrections
        ],
    )


def _rows(standings: Iterable[Standing], reader: Reader) -> list[arena_pb2.Standing]:
    rows = [arena_pb2.Standing(**_message_fields(row.to_json(), arena_pb2.Standing)) for row in standings]
    for row in rows:
        if not reader.sees_private(row.bot):
            row.reason = ""
    return rows


def _stage(stage: StageSummary, reader: Reader) -> arena_pb2.Stage:
    def pairing(one: ShownPairing) -> dict[str, Any]:
        return {
            **vars(one),
            "bots": [bot or "" for bot in one.bots],
            "seeds": [seed or 0 for seed in one.seeds],
        }

    values = {key: value for key, value in vars(stage).items() if key != "references"}
    values["standings"] = _rows(stage.standings + stage.references, reader)
    values["rounds"] = [
        {"name": one.name, "pairings": list(map(pairing, one.pairings))} for one in stage.rounds
    ]
    return arena_pb2.Stage(**values)


def _stage_from(stage: Any) -> StageSummary:
    def pairing(one: Any) -> ShownPairing:
        bots, seeds = [bot or None for bot in one.bots], [seed or None for seed in one.seeds]
        return ShownPairing(bots, seeds, list(one.won), one.winner or None, one.decided_by or None)

    rows = [_standing_from(row) for row in stage.standings]
    return StageSummary(
        name=stage.name,
        schedule=stage.schedule,
        state=stage.state,
        advance=stage.advance or None,
        advanced=list(stage.advanced),
        drawn=list(stage.drawn),
        standings=[row for row in rows if not row.reference],
        references=[row for row in rows if row.reference],
        rounds=[ShownRound(one.name, list(map(pairing, one.pairings))) for one in stage.rounds],
        scores=dict(stage.scores),
        buchholz=dict(stage.buchholz),
    )


def _message_fields(values: Mapping[str, Any], kind: Any) -> dict[str, Any]:
    """Return the arguments for a message of the class `kind`, taken from a table row's `values`."""
    rating = arena_pb2.Rating(**{name: values[name] for name in _RATING})
    return {
        "rating": rating,
        **{name: values[name] for name in kind.DESCRIPTOR.fields_by_name if name in values},
    }


def summary_from(response: arena_pb2.GetTournamentResponse) -> Summary:
    rows = [_standing_from(row) for row in response.standings]
    corrections: list[Any] = list(response.corrections)
    return Summary(
        name=response.tournament.settings.name,
        state=STATES[response.tournament.state],
        matches=response.tournament.stored_matches,
        scheduled=response.tournament.scheduled_matches,
        moves=response.moves,
        fingerprint=response.fingerprint or None,
        debug=None,
        standings=[row for row in rows if not row.reference],
        references=[row for row in rows if row.reference],
        corrections=[
            Correction(number, made.time.seconds, made.kind, made.bot, made.reason)
            for number, made in enumerate(corrections, 1)
        ],
        duel=None,
        stages=list(map(_stage_from, response.stages)),
    )


def league_row_from(row: arena_pb2.LeagueRow) -> LeagueRow:
    return LeagueRow(**_values(row, LeagueRow, played=row.won + row.lost))


def _standing_from(row: arena_pb2.Standing) -> Standing:
    thinking = row.thinking_ms
    return Standing(
        **_values(
            row,
            Standing,
            faults={name: row.faults[name] for name in FAULT_NAMES.values()},
            thinking_ms=Thinking(thinking.median, thinking.p99, thinking.most)
            if row.HasField("thinking_ms")
            else None,
            wins_against=dict(sorted(row.wins_against.items(), key=lambda item: alphabetical(item[0]))),
        )
    )


def _values(row: Any, kind: Any, **given: object) -> dict[str, Any]:
    """Convert a protobuf message for one table row into keyword arguments for the dataclass `kind`.

    The fields of the row's nested rating are included. An optional field that is not set becomes None. The
    values in `given` override those of the message.
    """
    values: dict[str, Any] = {"elo_labels": tuple(row.rating.elo_labels), **given}
    for name in (field.name for field in fields(kind) if field.name not in values):
        message = row.rating if name in _RATING else row
        unset = message.DESCRIPTOR.fields_by_name[name].has_presence and not message.HasField(name)
        values[name] = None if unset else getattr(message, name)
    return values
