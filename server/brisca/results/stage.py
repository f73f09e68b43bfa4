"""One stage of a contest as it stands in the store: its field, its rounds and who goes on from it."""

import hmac
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats import format_of, has_references, has_rounds
from brisca.formats.base import RoundsFormat
from brisca.formats.knockout import Knockout
from brisca.formats.meeting import Meeting
from brisca.match.outcomes import CONTESTED
from brisca.records import pairings
from brisca.records.pairings import StoredPairing
from brisca.records.store import Store
from brisca.results.standings import Merits, Ranking
from brisca.results.tally import Tally
from brisca.v1 import match_pb2


class BegunStage:
    def __init__(self, store: Store, tally: Tally, index: int, rows: Sequence[StoredPairing]) -> None:
        """`tally` is of this stage's deals, and is up to date. `rows` are its stored pairings."""
        whole: Settings = tally.tournament.settings
        entrants = {entrant.number: entrant for entrant in tally.entrants}
        self.index, self.tally, self.deals = index, tally, whole.deals_of_stage(index)
        self.name, self.settings = whole.stage_name(index), whole.of_stage(index)
        self.advance = whole.stage[index].advance if whole.stage else None
        self.is_last = index + 1 >= len(whole.stage)
        self._secret = store.secret(tally.tournament.id)
        self._old_rules = tally.tournament.options.old_rules
        self.field = [entrants[row.first] for row in rows if not row.round] or self._first_field()
        """The best seed first."""
        self.references = [one for one in tally.entrants if one.reference and has_references(whole, index)]
        self.format = format_of(self.settings, [*self._to_be_paired(rows), *self.references])
        self.attempt = max((row.attempt for row in rows), default=0)
        """That of its latest pairings."""
        self.rows = [list(some) for round, some in groupby(rows, lambda row: row.round) if round]
        self._scores: defaultdict[tuple[int, int], Counter[str]] = defaultdict(Counter)
        """By a bot and its opponent."""
        if isinstance(self.format, RoundsFormat):
            self._read_scores(store)
        self.rounds = [[self._meeting(row, entrants) for row in some] for some in self.rows]

    def _first_field(self) -> list[Entrant]:
        """The field of the first stage, in the order of entry or of the draw, as `seeding` says."""
        field = [entrant for entrant in self.tally.entrants if not entrant.reference]
        if has_rounds(self.settings) and self.settings.seeding == "draw":
            field.sort(key=lambda entrant: self._lot(entrant, "seeding"))
        return field

    def _to_be_paired(self, rows: Sequence[StoredPairing]) -> list[Entrant]:
        """The field without the bots that had failed to start or to connect when the first round was paired.

        They would otherwise take byes, and hand free wins to whoever was drawn against them.
        """
        if self.index or self._old_rules or not has_rounds(self.settings):
            return self.field
        paired = {number for row in rows for number in (row.first, row.second)}
        return [one for one in self.field if one.benched is None or one.number in paired]

    def awaited_before_pairing(self) -> list[Entrant]:
        """The remote bots that must connect before round 1 is paired, so that no absent one gets a bye."""
        format = self.format
        if self.index or self.rows or self._old_rules or not isinstance(format, RoundsFormat):
            return []
        remote = [one for one in format.entrants if one.spec.remote and one.disqualified is None]
        return remote if format.advances_by_byes() else []

    def _read_scores(self, store: Store) -> None:
        for *bots, ending, winner, matches, points0, points1, leg in pairings.scores(
            store, self.tally.tournament.id, self.deals
        ):
            for side, points in enumerate((points0, points1)):
                given_up = winner != side and ending != match_pb2.MATCH_ENDING_PLAYED
                self._scores[bots[side], bots[1 - side]].update(
                    matches=matches,
                    won=matches * (winner == side),
                    given_up=matches * given_up,
                    attended=matches * (winner == side or ending in CONTESTED),
                    points=points,
                    legs=leg,
                )

    def _meeting(self, row: StoredPairing, entrants: Mapping[int, Entrant]) -> Meeting:
        if row.second is None:
            return Meeting(entrants[row.first], None, over=True)
        first, second = entrants[row.first], entrants[row.second]
        one, other = (
            self._scores.get(pair, Counter()) for pair in ((row.first, row.second), (row.second, row.first))
        )
        benched = (first.benched is not None, second.benched is not None)
        absent = [
            bool(side["matches"] and not side["attended"]) and not self._old_rules for side in (one, other)
        ]
        meeting = Meeting(
            first,
            second,
            matches=one["matches"],
            duplicate=bool(one["legs"]),
            won=(one["won"], other["won"]),
            given_up=(one["given_up"], other["given_up"]),
            points=(one["points"], other["points"]),
            benched=benched if row.benched is None else (bool(row.benched & 1), bool(row.benched & 2)),
            absent=(absent[0], absent[1]),
        )
        return replace(meeting, over=row.benched is not None and not self.matches_missing(meeting))

    def matches_missing(self, meeting: Meeting) -> int:
        """Those that a pairing is known to need, and has not got."""
        if not isinstance(self.format, RoundsFormat) or not meeting.second or any(meeting.disqualified):
            return 0
        return max(self.format.matches_wanted(meeting) - meeting.matches, 0)

    @cached_property
    def matches_left(self) -> int:
        format = self.format
        if not isinstance(format, RoundsFormat):
            return max(format.scheduled_matches() - self.tally.matches, 0)
        later = sum(map(format.pairings_in, range(len(self.rounds) + 1, format.rounds + 1)))
        now = sum(self.matches_missing(meeting) for meetings in self.rounds for meeting in meetings)
        return now + later * self.settings.matches

    @cached_property
    def finished(self) -> bool:
        paired = not isinstance(self.format, RoundsFormat) or len(self.rounds) >= self.format.rounds
        return paired and not self.matches_left and all(one.over for some in self.rounds for one in some)

    def strays(self) -> list[tuple[int, int]]:
        """The pairs of entrants that have matches in this stage, and no pairing."""
        if isinstance(self.format, RoundsFormat):
            paired = {frozenset(row[3:5]) for rows in self.rows for row in rows}
            return [pair for pair in self._scores if pair[0] < pair[1] and frozenset(pair) not in paired]
        inside = {entrant.number for entrant in self.format.entrants}
        return sorted({(min(pair), max(pair)) for *pair, _ in self.tally.wins if not inside.issuperset(pair)})

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.tally)

    @cached_property
    def _earned(self) -> Merits:
        """Without any draw, and of the entrants that are not disqualified."""
        usual = self.ranking.merits(self.field)
        if not isinstance(self.format, RoundsFormat):
            return usual
        own = {entrant.number: merit for entrant, merit in self.format.merits(self.rounds).items()}
        # A knockout's losers met different opponents, so their scores say nothing of their order.
        tie_breaks = dict.fromkeys(usual, ()) if isinstance(self.format, Knockout) else usual
        # A bot that never started goes below all the others, whatever round it was carried to.
        return {
            number: (0,) if number in self._never_started else (1, *own[number], *tie_breaks[number])
            for number in usual
        }

    @cached_property
    def _never_started(self) -> set[int]:
        return self.tally.never_started()

    @cached_property
    def may_advance(self) -> list[Entrant]:
        """The field without the disqualified bots, and without any that has never started at all."""
        out = set() if self.index else self._never_started
        return [
            entrant for entrant in self.field if entrant.disqualified is None and entrant.number not in out
        ]

    @cached_property
    def drawn(self) -> list[Entrant]:
        """Those that are level on every tie-break, at the cut or for a seed, in the order of the draw."""
        if self.is_last or not self.finished:
            return []
        merits = self._earned
        going_on = sorted(merits.values(), reverse=True)[: self.advance]
        shared = {merit for merit, bots in Counter(merits.values()).items() if bots > 1}.intersection(
            going_on
        )
        level = [entrant for entrant in self.may_advance if merits[entrant.number] in shared]
        return sorted(
            level, key=lambda entrant: (merits[entrant.number], self._lot(entrant, "draw")), reverse=True
        )

    def _lot(self, entrant: Entrant, purpose: str) -> bytes:
        """A random value that an entrant cannot foresee without the tournament's secret."""
        return hmac.digest(self._secret, json.dumps([purpose, self.index, entrant.name]).encode(), "sha256")

    @cached_property
    def merits(self) -> Merits:
        lots = {entrant.number: -place for place, entrant in enumerate(self.drawn)}
        return {number: (*merit, lots.get(number, 0)) for number, merit in self._earned.items()}

    @cached_property
    def advancing(self) -> list[Entrant]:
        """Once it is finished, the next stage's field."""
        if self.is_last or not self.finished:
            return []
        ranked = sorted(self.may_advance, key=lambda entrant: self.merits[entrant.number], reverse=True)
        return ranked[: self.advance]
