"""Where a tournament stands: what `brisca standings` prints and the pages show."""

import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal

from brisca.config.spec import Entrant
from brisca.formats import format_of, is_contest
from brisca.records import totals
from brisca.records.store import Correction, Store, Tournament
from brisca.results.contest import Contest
from brisca.results.duel import Duel
from brisca.results.stage_summary import StageSummary, stage_summaries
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
    """Empty except in a contest."""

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
        return replace(
            summary_of(tally, contest_of(store, tally), running=running),
            fingerprint=totals.fingerprint(store, tournament.id),
        )


def contest_of(store: Store, tally: Tally) -> Contest | None:
    tournament = tally.tournament
    return Contest(store, tournament, tally.stages) if is_contest(tournament.settings) else None


def summary_of(tally: Tally, contest: Contest | None = None, *, running: bool) -> Summary:
    """Of a tally as it was last updated. It has no fingerprint, which would mean reading every match."""
    tournament, entrants = tally.tournament, tally.entrants
    ranking = Ranking(tally)
    references = [entrant for entrant in entrants if entrant.reference]
    others = [entrant for entrant in entrants if not entrant.reference]
    state, scheduled = _state(tournament, entrants, tally.matches, contest, running=running)
    opponents = entrants if contest else references or others
    return Summary(
        name=tournament.name,
        state=state,
        matches=tally.matches,
        scheduled=scheduled,
        moves=tally.moves,
        fingerprint=None,
        debug=tournament.options.debug,
        standings=ranking.rows(others, opponents, merits=contest.merits if contest else None),
        references=ranking.rows(references, others, ranked=False),
        corrections=tally.corrections,
        duel=copy.deepcopy(tally.duel),
        stages=stage_summaries(contest, tournament.settings) if contest else [],
    )


def progress_of(store: Store, tournament: Tournament) -> tuple[State, int, int]:
    """Its state if a referee is at work, and the matches stored and scheduled."""
    stored = totals.counted_matches(store, tournament.id)
    contest = Contest(store, tournament) if is_contest(tournament.settings) else None
    state, scheduled = _state(tournament, store.entrants(tournament.id), stored, contest, running=True)
    return state, stored, scheduled


def _state(
    tournament: Tournament, entrants: list[Entrant], stored: int, contest: Contest | None, *, running: bool
) -> tuple[State, int]:
    """With the number of matches scheduled."""
    if contest:
        scheduled, done = stored + contest.matches_left, contest.finished
    else:
        scheduled = format_of(tournament.settings, entrants).scheduled_matches()
        done = stored >= scheduled or tournament.stopped in ("decided", "benched", "cut")
    unfinished: State = "cancelled" if tournament.stopped else "running" if running else "interrupted"
    return "finished" if done else unfinished, scheduled


def _correction_json(correction: Correction) -> dict[str, str]:
    return {
        "time": f"{datetime.fromtimestamp(correction.time, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "kind": correction.kind,
        "bot": correction.bot,
        "reason": correction.reason,
    }
