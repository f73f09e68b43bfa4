"""Summarises each stage of a tournament for the JSON output, the terminal and the web pages."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from brisca.config.settings import Settings
from brisca.formats import FORMATS
from brisca.formats.base import Layout
from brisca.formats.chart import ShownRound
from brisca.results.stage import BegunStage
from brisca.results.stages import Stages
from brisca.results.standings import Standing


@dataclass(frozen=True)
class StageSummary:
    """The state, standings and rounds of one stage, ready to be displayed."""

    name: str
    schedule: str
    state: Literal["waiting", "unfinished", "finished"]
    advance: int | None
    advanced: list[str] = field(default_factory=list)
    drawn: list[str] = field(default_factory=list)
    standings: list[Standing] = field(default_factory=list)
    references: list[Standing] = field(default_factory=list)
    rounds: list[ShownRound] = field(default_factory=list)
    """The rounds of a knockout or Swiss stage.

    The pairing for third place is its own round, after the final.
    """
    scores: dict[str, float] = field(default_factory=dict)
    buchholz: dict[str, float] = field(default_factory=dict)

    @property
    def layout(self) -> Layout:
        return FORMATS[self.schedule].layout

    @property
    def entrants_meet(self) -> bool:
        return FORMATS[self.schedule].entrants_meet

    def to_json(self) -> dict[str, Any]:
        def row(standing: Standing) -> dict[str, Any]:
            scores = {"score": self.scores.get(standing.bot), "buchholz": self.buchholz.get(standing.bot)}
            return standing.to_json() | (scores if self.layout == "scores" else {})

        keys = ("name", "schedule", "state", "advance", "advanced", "drawn")
        rounds = {"bracket": "bracket", "scores": "rounds"}.get(self.layout)
        return {
            **{key: getattr(self, key) for key in keys},
            "standings": list(map(row, self.standings)),
            "references": list(map(row, self.references)),
            **({rounds: list(map(asdict, self.rounds))} if rounds else {}),
        }


def stage_summaries(stages: Stages, settings: Settings) -> list[StageSummary]:
    waiting = settings.stage[len(stages.begun) :]
    return [
        *map(_summary, stages.begun),
        *(StageSummary(stage.name, stage.schedule, "waiting", stage.advance) for stage in waiting),
    ]


def _summary(stage: BegunStage) -> StageSummary:
    # A bot that failed to start is in the field but was never paired, so the format gives it no score.
    unpaired = dict.fromkeys(stage.field if stage.format.layout == "scores" else (), (0.0, 0.0))
    scores = {**unpaired, **stage.format.scores(stage.rounds)}
    return StageSummary(
        name=stage.name,
        schedule=stage.settings.schedule,
        state="finished" if stage.finished else "unfinished",
        advance=stage.advance,
        advanced=[entrant.name for entrant in stage.advancing],
        drawn=[entrant.name for entrant in stage.drawn],
        standings=stage.ranking.rows(stage.field, stage.opponents, merits=stage.merits),
        references=stage.ranking.rows(stage.references, stage.field, ranked=False),
        rounds=stage.format.chart(stage.rounds),
        scores={entrant.name: score[0] for entrant, score in scores.items()},
        buchholz={entrant.name: score[1] for entrant, score in scores.items()},
    )
