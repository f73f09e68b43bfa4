"""Builds the summary of a tournament, which `brisca standings` prints and the web pages show."""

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
    """A tournament's state, progress and standings at one moment."""

    name: str
    state: State
    matches: int
    scheduled: int
    moves: int
    fingerprint: str | None
    debug: str | None
    """The name of the bot that played with no time limit so that its author could debug it, or None."""
    standings: list[Standing]
    references: list[Standing]
    """The rows of the standings for the fixed opponents that the other bots are measured against.

    The list is empty if the tournament has no such opponents.
    """
    corrections: list[Correction]
    duel: Duel | None
    stages: list[StageSummary] = field(default_factory=list)
    """A summary of each stage of the tournament, such as a round robin followed by a knockout.

    The list is empty if the only stage is a round robin or is played against fixed opponents, because it
    would repeat the overall standings.
    """

    @property
    def over(self) -> bool:
        return self.state in ("finished", "cancelled")

    @property
    def shared_deals_are_over(self) -> bool:
        """Whether all the matches against reference bots, the fixed opponents of every entrant, have been
        played.

        Entrants get the same cards in those matches, so until then a replay could reveal cards that someone
        has yet to play. This is true once the tournament is over, or if it has stages and no unfinished stage
        has reference bots.
        """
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
    """Read all of a tournament's matches, and return its summary, including a hash of those matches.

    `running` says whether a referee is running in the tournament's folder.
    """
    tally = Tally(tournament.id)
    with store.snapshot():
        tally.update(store)
        summary = summary_of(store, tally, running=running)
        return replace(summary, fingerprint=totals.fingerprint(store, tournament.id))


def summary_of(store: Store, tally: Tally, *, running: bool) -> Summary:
    """Return a tournament's summary, computed from the running totals in `tally`, which must be up to date.

    The summary lacks its `fingerprint`, a hash of all the matches, because computing that would mean reading
    them all.
    """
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
    """Return the tournament's state, its number of stored matches and its number of scheduled matches.

    The state assumes that a referee is running, so it is never "interrupted".
    """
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
