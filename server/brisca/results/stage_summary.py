"""A contest's stages, as the JSON, the terminal and the pages show them."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats.base import RoundsFormat
from brisca.formats.knockout import Knockout
from brisca.formats.meeting import DecidedBy, Meeting
from brisca.formats.swiss import Swiss
from brisca.results.contest import Contest
from brisca.results.stage import BegunStage
from brisca.results.standings import Standing


@dataclass(frozen=True)
class ShownPairing:
    """The fields are the keys of the JSON. A bot is None in a bye, and where it is not yet known."""

    bots: list[str | None]
    seeds: list[int | None]
    won: list[int]
    winner: str | None = None
    decided_by: DecidedBy | None = None
    """None until it is over."""


@dataclass(frozen=True)
class ShownRound:
    name: str
    pairings: list[ShownPairing]


@dataclass(frozen=True)
class StageSummary:
    name: str
    schedule: str
    state: Literal["waiting", "unfinished", "finished"]
    advance: int | None
    advanced: list[str] = field(default_factory=list)
    drawn: list[str] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    references: list[Standing] = field(default_factory=list)
    rounds: list[ShownRound] = field(default_factory=list)
    """In a knockout, the pairing for third place is a round of its own after the final."""
    scores: dict[str, float] = field(default_factory=dict)
    buchholz: dict[str, float] = field(default_factory=dict)

    def to_json(self) -> dict[str, Any]:
        def row(standing: Standing) -> dict[str, Any]:
            swiss = {"score": self.scores.get(standing.bot), "buchholz": self.buchholz.get(standing.bot)}
            return standing.to_json() | (swiss if self.schedule == "swiss" else {})

        keys = ("name", "schedule", "state", "advance", "advanced", "drawn")
        rounds = {"knockout": "bracket", "swiss": "rounds"}.get(self.schedule)
        return {
            **{key: getattr(self, key) for key in keys},
            "standings": list(map(row, self.standings)),
            "references": list(map(row, self.references)),
            **({rounds: list(map(asdict, self.rounds))} if rounds else {}),
        }


THIRD_PLACE = "Third place"


def stage_summaries(contest: Contest, settings: Settings) -> list[StageSummary]:
    waiting = settings.stage[len(contest.stages) :]
    return [
        *map(_summary, contest.stages),
        *(StageSummary(stage.name, stage.schedule, "waiting", stage.advance) for stage in waiting),
    ]


def _summary(stage: BegunStage) -> StageSummary:
    format = stage.format
    opponents = stage.references if stage.settings.schedule == "gauntlet" else stage.field + stage.references
    merits: dict[Entrant, tuple[float, ...]] = {}
    if isinstance(format, Swiss):  # A bot that failed to start is in the field, but was never paired.
        merits = dict.fromkeys(stage.field, (0.0, 0.0))
        merits |= format.merits(stage.rounds)
    return StageSummary(
        name=stage.name,
        schedule=stage.settings.schedule,
        state="finished" if stage.finished else "unfinished",
        advance=stage.advance,
        advanced=[entrant.name for entrant in stage.advancing],
        drawn=[entrant.name for entrant in stage.drawn],
        standings=stage.ranking.rows(stage.field, opponents, merits=stage.merits),
        references=stage.ranking.rows(stage.references, stage.field, ranked=False),
        rounds=list(_rounds(stage, format)) if isinstance(format, RoundsFormat) else [],
        scores={entrant.name: merit[0] for entrant, merit in merits.items()},
        buchholz={entrant.name: merit[1] for entrant, merit in merits.items()},
    )


def _rounds(stage: BegunStage, format: RoundsFormat) -> Iterator[ShownRound]:
    rounds = [[_pairing(meeting, format) for meeting in meetings] for meetings in stage.rounds]
    third = []
    if isinstance(format, Knockout) and format.rounds:
        seeds = {entrant.name: seed for entrant, seed in format.seeds.items()}
        while len(rounds) < format.rounds:
            known: list[str | None] = (
                [one.winner for one in rounds[-1]] if rounds else [None] * 2**format.rounds
            )
            pairs = (known[place : place + 2] for place in range(0, len(known), 2))
            rounds.append(
                [ShownPairing(pair, [seeds.get(bot or "") for bot in pair], [0, 0]) for pair in pairs]
            )
        if format.plays_for_third:
            unknown = ShownPairing([None, None], [None, None], [0, 0])
            third = [ShownRound(THIRD_PLACE, [rounds[-1].pop() if rounds[-1][1:] else unknown])]
    yield from (ShownRound(format.title(round), pairings) for round, pairings in enumerate(rounds, 1))
    yield from third


def _pairing(meeting: Meeting, format: RoundsFormat) -> ShownPairing:
    winner, decided_by = format.outcome(meeting) if meeting.over else (None, None)
    sides = (meeting.first, meeting.second)
    return ShownPairing(
        bots=[side.name if side else None for side in sides],
        seeds=[format.seeds[side] if side else None for side in sides],
        won=list(meeting.won),
        winner=winner.name if winner else None,
        decided_by=decided_by,
    )
