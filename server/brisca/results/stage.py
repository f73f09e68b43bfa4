"""Reads the state of one stage of a tournament from the store: its bots, its rounds and who advances."""

import hmac
import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from brisca.config.spec import Entrant
from brisca.formats import FORMATS, format_of, has_references
from brisca.formats.base import Merits
from brisca.formats.meeting import Meeting
from brisca.match.outcomes import CONTESTED
from brisca.records import pairings, totals
from brisca.records.pairings import StoredPairing
from brisca.records.store import Store, Tournament
from brisca.results.standings import Ranking
from brisca.results.tally import Tally
from brisca.v1 import match_pb2


class BegunStage:
    """A stage of a tournament that has begun, which means that its field (the bots that compete) is known.

    The stage reads its matches only when they are needed, so the store must stay open while it is used.
    """

    def __init__(
        self, store: Store, tournament: Tournament, index: int, rows: Sequence[StoredPairing], tally: Tally
    ) -> None:
        """Build the tournament's stage with this `index` from `rows`, the database rows that say who plays
        whom in it.

        `tally` holds the running totals of the stage's matches. It may be out of date, because it is updated
        before use.
        """
        whole = tournament.settings
        self.index, self.deals = index, whole.deals_of_stage(index)
        self.name, self.settings = whole.stage_name(index), whole.of_stage(index)
        self.advance = whole.stage[index].advance if whole.stage else None
        self.is_last = index + 1 >= len(whole.stage)
        self._store, self._id, self._tally = store, tournament.id, tally
        self._secret = store.secret(tournament.id)
        self._old_rules = tournament.options.old_rules
        self._is_seeded = FORMATS[self.settings.schedule].is_seeded
        self.entrants = store.entrants(tournament.id)
        """All the tournament's entrants, whether or not they play in this stage."""
        by_number = {entrant.number: entrant for entrant in self.entrants}
        self.field = [by_number[row.first] for row in rows if not row.round] or self._first_field()
        """The bots that compete in the stage, with the best seed first."""
        self.references = [one for one in self.entrants if one.reference and has_references(whole, index)]
        self.format = format_of(self.settings, [*self._to_be_paired(rows), *self.references])
        self.attempt = max((row.attempt for row in rows), default=0)
        """How many times the record of who plays whom has been discarded and made again, as of this stage's
        last pairing.

        Each stored pairing carries that counter, and this is the highest value among those of this stage.
        """
        self.rows = [list(some) for round, some in groupby(rows, lambda row: row.round) if round]
        self.rounds = [[self._meeting(row, by_number) for row in some] for some in self.rows]

    @cached_property
    def tally(self) -> Tally:
        self._tally.update(self._store)
        return self._tally

    @property
    def opponents(self) -> list[Entrant]:
        """The bots that a competitor may face in this stage, including any fixed reference opponents."""
        return self.field + self.references if self.format.entrants_meet else self.references

    def _first_field(self) -> list[Entrant]:
        """Return the bots that compete in the first stage, with the best seed first.

        They are in order of entry, unless the format is seeded and the `seeding` setting asks for a random
        draw.
        """
        field = [entrant for entrant in self.entrants if not entrant.reference]
        if self._is_seeded and self.settings.seeding == "draw":
            field.sort(key=lambda entrant: self._lot(entrant, "seeding"))
        return field

    def _to_be_paired(self, rows: Sequence[StoredPairing]) -> list[Entrant]:
        """Return the stage's bots, without those that had failed to start or connect when round 1's opponents
        were chosen.

        Those bots would otherwise take byes, and give free wins to whoever was drawn against them. They are
        left out only if this is the tournament's first stage and it is a knockout or uses the Swiss system.
        """
        if self.index or self._old_rules or not self._is_seeded:
            return self.field
        paired = {number for row in rows for number in (row.first, row.second)}
        return [one for one in self.field if one.benched is None or one.number in paired]

    def awaited_before_pairing(self) -> list[Entrant]:
        """Return the bots that must connect over the network before opponents are chosen for round 1.

        Waiting for them keeps an absent bot from getting a bye.
        """
        if self.index or self.rows or self._old_rules or not self.format.advances_by_byes():
            return []
        return [one for one in self.format.entrants if one.spec.remote and one.disqualified is None]

    @cached_property
    def _scores(self) -> Mapping[tuple[int, int], Counter[str]]:
        """The totals of each bot against each opponent, keyed by their two entrant numbers."""
        scores: defaultdict[tuple[int, int], Counter[str]] = defaultdict(Counter)
        for *bots, ending, winner, matches, points0, points1, leg in pairings.scores(
            self._store, self._id, self.deals
        ):
            for side, points in enumerate((points0, points1)):
                given_up = winner != side and ending != match_pb2.MATCH_ENDING_PLAYED
                scores[bots[side], bots[1 - side]].update(
                    matches=matches,
                    won=matches if winner == side else 0,
                    given_up=matches if given_up else 0,
                    attended=matches if winner == side or ending in CONTESTED else 0,
                    points=points,
                    legs=leg,
                )
        return scores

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
        """Return how many more matches the two bots in `meeting` must play against each other, as far as is
        known now.
        """
        if not meeting.second or any(meeting.disqualified):
            return 0
        return max(self.format.matches_wanted(meeting) - meeting.matches, 0)

    @cached_property
    def fixed_matches_left(self) -> int:
        """The number of matches still to be played between bots that were paired from the start, as in a
        round robin.
        """
        scheduled = self.settings.matches * self.format.count_fixed_pairs()
        return scheduled and max(scheduled - totals.counted_matches(self._store, self._id, self.deals), 0)

    @cached_property
    def matches_left(self) -> int:
        later = sum(map(self.format.pairings_in, range(len(self.rounds) + 1, self.format.rounds + 1)))
        now = sum(self.matches_missing(meeting) for meetings in self.rounds for meeting in meetings)
        return self.fixed_matches_left + now + later * self.settings.matches

    @cached_property
    def finished(self) -> bool:
        paired = len(self.rounds) >= self.format.rounds
        return paired and not self.matches_left and all(one.over for some in self.rounds for one in some)

    def strays(self) -> list[tuple[int, int]]:
        """Return the pairs of entrant numbers that have matches in this stage but were not paired."""
        paired = {frozenset(row[3:5]) for rows in self.rows for row in rows}
        paired |= {frozenset((first.number, second.number)) for first, second in self.format.fixed_pairs()}
        # A format that drops a disqualified bot no longer lists the pairs that the bot had.
        dropped = {
            one.number for one in self.entrants if one.disqualified is not None and not self._is_seeded
        }
        return [
            pair
            for pair in self._scores
            if pair[0] < pair[1] and frozenset(pair) not in paired and dropped.isdisjoint(pair)
        ]

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.tally)

    @cached_property
    def _earned(self) -> Merits:
        """The sort key of each entrant that is not disqualified, keyed by entrant number.

        A higher tuple ranks higher.

        The keys depend only on results, and do not include the random draw that breaks any remaining ties.
        """
        return self.format.ranked(self.rounds, self.ranking.merits(self.field), self._never_started)

    @cached_property
    def _never_started(self) -> set[int]:
        return self.tally.never_started()

    @cached_property
    def may_advance(self) -> list[Entrant]:
        """The bots that are eligible for the next stage, which are this stage's competitors that are not
        disqualified.

        In the first stage, the bots that never started are left out too.
        """
        out = set() if self.index else self._never_started
        return [
            entrant for entrant in self.field if entrant.disqualified is None and entrant.number not in out
        ]

    @cached_property
    def drawn(self) -> list[Entrant]:
        """The bots whose order had to be decided by drawing lots, best first.

        These bots are tied on every tie-break, and the tie affects who advances or which seed they get.
        """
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
        """Return a pseudo-random sort key for the entrant, for use in a random draw.

        The key cannot be predicted without the tournament's secret. Each `purpose` gives an independent draw.
        """
        return hmac.digest(self._secret, json.dumps([purpose, self.index, entrant.name]).encode(), "sha256")

    @cached_property
    def merits(self) -> Merits:
        lots = {entrant.number: -place for place, entrant in enumerate(self.drawn)}
        return {number: (*merit, lots.get(number, 0)) for number, merit in self._earned.items()}

    @cached_property
    def advancing(self) -> list[Entrant]:
        """The bots that advance to the next stage, best first. It is empty until this stage finishes."""
        if self.is_last or not self.finished:
            return []
        ranked = sorted(self.may_advance, key=lambda entrant: self.merits[entrant.number], reverse=True)
        return ranked[: self.advance]
