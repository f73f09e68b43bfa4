"""Reads the stages of a tournament from the store, and works out which pairings come next.

Every tournament is a list of stages. A plain round robin has one stage.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats import format_of, has_references
from brisca.formats.base import Format, Merits
from brisca.records.pairings import StoredPairing, stored_pairings
from brisca.records.store import Store, Tournament
from brisca.results.stage import BegunStage
from brisca.results.tally import Tally


class Discrepancy(NamedTuple):
    """The first stage and round of a tournament in which the stored opponents are not those that the earlier
    results imply.
    """

    stage: BegunStage
    round: int
    """The number of the round whose pairings are wrong, or 0 if the list of bots in the stage is wrong."""
    reason: str


class Stages:
    """The stages of a tournament that have begun, and the placings and pairings that their results lead to.

    The stages read their matches only when needed, so use them within one snapshot or transaction.
    """

    def __init__(self, store: Store, tournament: Tournament, whole: Tally | None = None) -> None:
        """Read the tournament's stages from the database.

        `whole` holds the running totals of all the tournament's matches. If a caller passes the same object
        each time, only the matches that are new since the last time are read.
        """
        self._settings, whole = tournament.settings, whole or Tally(tournament.id)
        self.begun: list[BegunStage] = []
        rows = stored_pairings(store, tournament.id)
        for index in range(rows[-1].stage + 1 if rows else 1):
            tally = whole.of_deals(self._settings.deals_of_stage(index)) if self._settings.stage else whole
            own_rows = [row for row in rows if row.stage == index]
            self.begun.append(BegunStage(store, tournament, index, own_rows, tally))
        self.current = self.begun[-1]

    @property
    def finished(self) -> bool:
        return self.current.finished and not self.current.advancing

    @property
    def matches_left(self) -> int:
        """The number of matches still to be played, not counting tie-break matches that may turn out to be
        needed.
        """
        current = self.current
        field = [] if current.is_last else current.may_advance
        references = [entrant for entrant in current.entrants if entrant.reference]
        later = list(expected_formats(self._settings, [*field, *references], current.index))[1:]
        return current.matches_left + sum(format.scheduled_matches() for format in later)

    @property
    def merits(self) -> Merits:
        """Each entrant's sort key for the overall standings, keyed by entrant number.

        A higher tuple ranks higher.

        Bots are ranked by the last stage that they reached, and then by their rank in that stage.
        """
        return {
            number: (stage.index, *merit) for stage in self.begun for number, merit in stage.merits.items()
        }

    def due(self) -> list[StoredPairing]:
        """Return the rows to store next: the pairings of the next round, or the list of bots in the next
        stage.

        The list is empty while the matches that decide them are unfinished, and when nothing is left to pair.
        """
        stage = self.current
        if stage.finished:
            return _field(stage)
        ready = all(meeting.over for meetings in stage.rounds for meeting in meetings)
        return _round(stage, len(stage.rounds) + 1) if ready else []

    def discrepancy(self) -> Discrepancy | None:
        for before, stage in zip([None, *self.begun], self.begun, strict=False):
            if before and not before.finished:
                return Discrepancy(
                    stage, 0, f"{before.name} has matches to play, which may change who advances"
                )
            if before and before.advancing != stage.field:
                return Discrepancy(stage, 0, _difference(before, stage.field))
            for round, rows in enumerate(stage.rows, 1):
                if not all(meeting.over for meetings in stage.rounds[: round - 1] for meeting in meetings):
                    why = f"a round of {stage.name} has matches to play, which may change later pairings"
                    return Discrepancy(stage, round, why)
                if [row[:5] for row in rows] != [row[:5] for row in _round(stage, round)]:
                    return Discrepancy(
                        stage, round, f"round {round} of {stage.name} would have other pairings"
                    )
        return None

    def problems(self) -> Iterator[str]:
        """Yield a message for each way in which the stored pairings disagree with the results."""
        if wrong := self.discrepancy():
            yield f"the stored pairings do not follow from the results, by which {wrong.reason}"
        for stage in self.begun:
            names = {entrant.number: entrant.name for entrant in stage.entrants}
            for first, second in stage.strays():
                yield f"{names[first]} and {names[second]} have matches in {stage.name}, but no pairing"


def expected_formats(settings: Settings, entrants: Sequence[Entrant], first: int = 0) -> Iterator[Format]:
    """Yield the format (such as round robin or knockout) of each stage of a tournament, from index `first`
    on.

    Each format is given as many bots as its stage will have. It is not yet known who will advance, so the
    first of `entrants` are used as placeholders.
    """
    field = [entrant for entrant in entrants if not entrant.reference]
    for index in range(first, len(settings.stage) or 1):
        references = [
            entrant for entrant in entrants if entrant.reference and has_references(settings, index)
        ]
        yield format_of(settings.of_stage(index), [*field, *references])
        field = field[: settings.stage[index].advance if settings.stage else None]


def _field(before: BegunStage) -> list[StoredPairing]:
    return [
        StoredPairing(before.index + 1, 0, place, one.number, None)
        for place, one in enumerate(before.advancing)
    ]


def _round(stage: BegunStage, round: int) -> list[StoredPairing]:
    if round > stage.format.rounds:
        return []
    return [
        StoredPairing(stage.index, round, place, first.number, second.number if second else None)
        for place, (first, second) in enumerate(stage.format.next_round(stage.rounds[: round - 1]))
    ]


def _difference(before: BegunStage, field: Sequence[Entrant]) -> str:
    gone = ", ".join(entrant.name for entrant in field if entrant not in before.advancing)
    come = ", ".join(entrant.name for entrant in before.advancing if entrant not in field)
    if not gone and not come:
        return f"the bots that advance from {before.name} would have other seeds"
    if gone and come:
        return f"{come} would advance from {before.name} in place of {gone}"
    if gone:
        return f"{gone} would not advance from {before.name}"
    return f"{come} would advance from {before.name}"
