"""Where a tournament stands: what `brisca standings` prints and the pages show."""

import copy
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from brisca.formats import format_of
from brisca.records import totals
from brisca.records.store import Correction, Store, Tournament
from brisca.results.duel import Duel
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

    @property
    def over(self) -> bool:
        return self.state in ("finished", "cancelled")

    def to_json(self) -> dict[str, Any]:
        fields = {
            **vars(self),
            "standings": [row.to_json() for row in self.standings],
            "references": [row.to_json() for row in self.references],
            "corrections": [_correction_json(correction) for correction in self.corrections],
        }
        del fields["duel"]
        return {**fields, "duel": self.duel.to_json()} if self.duel else fields


def summarise(store: Store, tournament: Tournament, *, running: bool) -> Summary:
    """`running` is whether a referee is at work in the folder."""
    tally = Tally(tournament.id)
    with store.snapshot():
        tally.update(store)
        return replace(
            summary_of(tally, running=running), fingerprint=totals.fingerprint(store, tournament.id)
        )


def summary_of(tally: Tally, *, running: bool) -> Summary:
    """Of a tally as it was last updated. It has no fingerprint, which would mean reading every match."""
    tournament, entrants = tally.tournament, tally.entrants
    ranking = Ranking(tally)
    references = [entrant for entrant in entrants if entrant.reference]
    others = [entrant for entrant in entrants if not entrant.reference]
    scheduled = format_of(tournament.settings, entrants).scheduled_matches()
    return Summary(
        name=tournament.name,
        state=state_of(tournament, tally.matches, scheduled, running=running),
        matches=tally.matches,
        scheduled=scheduled,
        moves=tally.moves,
        fingerprint=None,
        debug=tournament.options.debug,
        standings=ranking.rows(others, references or others, ranked=True),
        references=ranking.rows(references, others, ranked=False),
        corrections=tally.corrections,
        duel=copy.deepcopy(tally.duel),
    )


def progress_of(store: Store, tournament: Tournament) -> tuple[State, int, int]:
    """Its state if a referee is at work, and the matches stored and scheduled, without adding them up."""
    stored = totals.counted_matches(store, tournament.id)
    scheduled = format_of(tournament.settings, store.entrants(tournament.id)).scheduled_matches()
    return state_of(tournament, stored, scheduled, running=True), stored, scheduled


def state_of(tournament: Tournament, stored: int, scheduled: int, *, running: bool) -> State:
    if stored >= scheduled or tournament.stopped in ("decided", "benched"):
        return "finished"
    return "cancelled" if tournament.stopped else "running" if running else "interrupted"


def _correction_json(correction: Correction) -> dict[str, str]:
    return {
        "time": f"{datetime.fromtimestamp(correction.time, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "kind": correction.kind,
        "bot": correction.bot,
        "reason": correction.reason,
    }
