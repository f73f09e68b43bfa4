"""Where a tournament stands: what `brisca standings` prints and the pages show."""

import copy
import hashlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from math import comb
from typing import Any, Literal

from brisca.records.store import SCHEDULE_ORDER, Correction, Store, Tournament
from brisca.results.duel import Duel
from brisca.results.standings import Ranking, Standing
from brisca.results.tally import Tally, counting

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
        return replace(summary_of(tally, running=running), fingerprint=_fingerprint(store, tally))


def summary_of(tally: Tally, *, running: bool) -> Summary:
    """Of a tally as it was last updated. It has no fingerprint, which would mean reading every match."""
    tournament, entrants = tally.tournament, tally.entrants
    table = Ranking(tally)
    if tournament.settings.get("schedule") == "gauntlet":
        references = [entrant for entrant in entrants if entrant.reference]
        others = [entrant for entrant in entrants if not entrant.reference]
        standings = table.rows(others, references, ranked=True)
        apart = table.rows(references, others, ranked=False)
        pairings = _remaining(standings) * _remaining(apart)
    else:
        standings, apart = table.rows(entrants, entrants, ranked=True), []
        pairings = comb(_remaining(standings), 2)
    scheduled = tournament.settings["matches"] * pairings
    state: State = "running" if running else "interrupted"
    if tally.matches >= scheduled or tournament.stopped in ("decided", "benched"):
        state = "finished"
    elif tournament.stopped == "cancelled":
        state = "cancelled"
    return Summary(
        name=tournament.name,
        state=state,
        matches=tally.matches,
        scheduled=scheduled,
        moves=tally.moves,
        fingerprint=None,
        debug=tournament.options.get("debug") or None,
        standings=standings,
        references=apart,
        corrections=tally.corrections,
        duel=copy.deepcopy(tally.duel),
    )


def _remaining(rows: list[Standing]) -> int:
    return sum(row.status != "disqualified" for row in rows)


def _fingerprint(store: Store, tally: Tally) -> str:
    fingerprint = hashlib.sha256()
    for (digest,) in store.query(
        f"SELECT digest FROM matches WHERE tournament = ? AND {counting(tally.entrants)} "
        f"ORDER BY {SCHEDULE_ORDER}",
        (tally.tournament.id,),
    ):
        fingerprint.update(digest)
    return fingerprint.hexdigest()


def _correction_json(correction: Correction) -> dict[str, str]:
    return {
        "time": f"{datetime.fromtimestamp(correction.time, UTC):%Y-%m-%dT%H:%M:%SZ}",
        "kind": correction.kind,
        "bot": correction.bot,
        "reason": correction.reason,
    }
