"""Where a tournament stands: what `brisca standings` prints and the pages show."""

import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal

from brisca.formats import has_one_phase
from brisca.records import totals
from brisca.records.store import Correction, Store, Tournament
from brisca.results.duel import Duel
from brisca.results.stage_summary import StageSummary, stage_summaries
from brisca.results.stages import Stages
from brisca.results.standings import Ranking, Standing
from brisca.results.tally import Tally

State = Literal["running", "interrupted", "finished", "cancelled"]


@dataclass(frozen=True)
class Summary:
    name: str
    state: State
    matches: int
    scheduled: int
    moves: int
    fingerprint: str | None
    debug: str | None
    """The bot that played with no clock, in a debug run."""
    standings: list[Standing]
    references: list[Standing]
    """Empty except in a gauntlet."""
    corrections: list[Correction]
    duel: Duel | None
    stages: list[StageSummary] = field(default_factory=list)
    """Empty for a plain round robin or gauntlet, whose one stage would only repeat the standings."""

    @property
    def over(self) -> bool:
        return self.state in ("finished", "cancelled")

    @property
    def shared_deals_are_over(self) -> bool:
        """Whether no entrant has still to meet a reference on deals that are stored."""
        unfinished = (stage for stage in self.stages if stage.state == "unfinished")
        return self.over or (bool(self.stages) and not any(stage.references for stage in unfinished))

    def to_json(self) -> dict[str, Any]:
        fields = {
            **vars(self),
            "standings": [row.to_json() for row in self.standings],
            "references": [row.to_json() for row in self.references],
            "corrections": [_correction_json(correction) for correction in self.corrections],
            "stages": [stage.to_json() for stage in self.stages],
        }
        del fields["duel"]
        return {**fields, "duel": self.duel.to_json()} if self.duel else fields


def summarise(store: Store, tournament: Tournament, *, running: bool) -> Summary:
    """`running` is whether a referee is at work in the folder."""
    tally = Tally(tournament.id)
    with store.snapshot():
        tally.update(store)
        summary = summary_of(store, tally, running=running)
        return replace(summary, fingerprint=totals.fingerprint(store, tournament.id))


def summary_of(store: Store, tally: Tally, *, running: bool) -> Summary:
    """The summary of an up-to-date tally. It has no fingerprint, which would mean reading every match."""
    tournament, entrants, settings = tally.tournament, tally.entrants, tally.tournament.settings
    ranking, stages = Ranking(tally), Stages(store, tournament, tally)
    references = [entrant for entrant in entrants if entrant.reference]
    others = [entrant for entrant in entrants if not entrant.reference]
    opponents = entrants if settings.stage else stages.current.opponents
    return Summary(
        name=tournament.name,
        state=_state(tournament, stages, running=running),
        matches=tally.matches,
        scheduled=tally.matches + stages.matches_left,
        moves=tally.moves,
        fingerprint=None,
        debug=tournament.options.debug,
        standings=ranking.rows(others, opponents, merits=stages.merits),
        references=ranking.rows(references, others, ranked=False),
        corrections=tally.corrections,
        duel=copy.deepcopy(tally.duel),
        stages=[] if has_one_phase(settings) else stage_summaries(stages, settings),
    )


def progress_of(store: Store, tournament: Tournament) -> tuple[State, int, int]:
    """The tournament's state if a referee is at work, and the numbers of matches stored and scheduled."""
    with store.snapshot():
        stored, stages = totals.counted_matches(store, tournament.id), Stages(store, tournament)
        return _state(tournament, stages, running=True), stored, stored + stages.matches_left


def _state(tournament: Tournament, stages: Stages, *, running: bool) -> State:
    if stages.finished or tournament.stopped in ("decided", "benched", "cut"):
        return "finished"
    return "cancelled" if tournament.stopped else "running" if running else "interrupted"


def _correction_json(correction: Correction) -> dict[str, str]:
    return {
        "time": f"{datetime.fromtimestamp(correction.time, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "kind": correction.kind,
        "bot": correction.bot,
        "reason": correction.reason,
    }
