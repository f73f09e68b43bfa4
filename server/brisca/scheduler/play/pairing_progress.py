"""Tracks a pairing while it is played: which of its matches are running, and which come next.

A pairing's matches are split into two lanes, by which bot is on which side. A duplicate deal is played once
in each lane, and each of those two matches is called a leg.
"""

import itertools
from collections import Counter
from collections.abc import Container

from brisca.config.spec import Entrant
from brisca.match.scoresheet import FinishedMatch, walkover
from brisca.match.settings import MatchSettings
from brisca.referee.connection import Connection
from brisca.tournament.schedule import Leg, Pairing
from brisca.tournament.sink import ResultSink

_LEAD_IN_WAVES = 4
_FULL_LANE = 100
"""The number of simultaneous matches that is enough to keep one pair of bot processes fully busy.

While that many are running, the return matches of the same deals, with the sides swapped, normally wait. A
lower `matches_at_once` setting replaces this number.
"""


class PairingProgress:
    """Tracks which matches of a pairing are running and which are still to be played.

    The matches are split into two `Lane` objects, one for each way of assigning the two bots to the two
    sides.
    """

    def __init__(self, pairing: Pairing, sink: ResultSink, matches_at_once: int | None = None) -> None:
        self.pairing = pairing
        self.sink = sink
        self.full_lane = min(matches_at_once or _FULL_LANE, _FULL_LANE)
        self.lanes = (Lane(self, 0), Lane(self, 1))
        self.seated: Counter[Connection] = Counter()
        """The number of this pairing's running matches that each connection was given."""
        self.remotes = [entrant for entrant in pairing.sides if entrant.spec.remote]

    @property
    def left(self) -> int:
        """The number of matches between these two bots that have not started."""
        return self.lanes[0].left + self.lanes[1].left

    @property
    def idle(self) -> bool:
        return not any(lane.has_line_up for lane in self.lanes)

    def keep_only_begun(self) -> None:
        """Drop the matches that have not started, except any that is needed to complete a started deal.

        A duplicate deal is played twice with the sides swapped, so its second match is kept if its first has
        begun.
        """
        for lane in self.lanes:
            lane.left = min(lane.left, max(-lane.lead, 0)) if self.pairing.duplicate else 0

    def unbegun_deals(self) -> list[int]:
        """Return the numbers of the deals of which no match has begun."""
        each = [
            list(itertools.chain(*self.pairing.lane_deals(one.number)))[one.taken :] for one in self.lanes
        ]
        return min(each, key=len) if self.pairing.duplicate else each[0] + each[1]

    def give_walkover(self, settings: MatchSettings, absent: Container[Entrant]) -> None:
        """Record the next match as a walkover, which the bots in `absent` lose without playing."""
        lane = min((lane for lane in self.lanes if lane.left), key=lambda lane: lane.lead)
        deal, present = lane.take(), (lane.sides[0] not in absent, lane.sides[1] not in absent)
        lane.finish(deal, walkover(settings, self.pairing.scheduled(deal, lane.number), present))


class Lane:
    """The half of a pairing's matches in which a given bot sits on side 0 and its opponent on side 1.

    The pairing's other lane has the sides swapped. All the matches of a lane can use the same bot processes.
    """

    def __init__(self, progress: PairingProgress, number: int) -> None:
        deals = progress.pairing.lane_deals(number)
        self.progress = progress
        self.number = number
        self.sides = progress.pairing.lane_sides(number)
        self.left = sum(map(len, deals))
        self.has_line_up = False
        self.running = self.taken = 0
        self._deals = itertools.chain.from_iterable(deals)
        self._widest = 1

    @property
    def lead(self) -> int:
        """How many more matches the two bots have started in this seating than with their sides swapped.

        The number is negative if they have started fewer in this seating.
        """
        return self.taken - self.progress.lanes[1 - self.number].taken

    @property
    def may_take(self) -> bool:
        """Whether the two bots may start another match in this seating now.

        They may not if this seating has no matches left, or if it must wait for their matches with the sides
        swapped.
        """
        other = self.progress.lanes[1 - self.number]
        # The lanes of duplicate deals have processes of their own. If one lane fills its batches, running the
        # other beside it gains nothing, and costs a fifth more CPU time in switches between processes.
        other_is_full = other.running > self.running and other.running >= self.progress.full_lane
        gives_way = other_is_full and self.progress.pairing.duplicate
        return self._is_within_reach and not (gives_way and other._is_within_reach)

    @property
    def _is_within_reach(self) -> bool:
        """Whether the two bots have matches left in this seating, and it is not too far ahead of the opposite
        one.

        Each seating may start only a limited number of matches more than the other. When the same cards are
        played in both seatings, neither result is stored until both matches are over.
        """
        other = self.progress.lanes[1 - self.number]
        return self.left > 0 and (not other.left or self.lead < _LEAD_IN_WAVES * self._widest)

    def take(self) -> int:
        """Mark the two bots' next match in this seating as running, and return the number of its deal."""
        self.left -= 1
        self.taken += 1
        self.running += 1
        self._widest = max(self._widest, self.running)
        return next(self._deals)

    def finish(self, deal: int, match: FinishedMatch) -> None:
        self.running -= 1
        match_id = self.progress.pairing.match_id(deal, self.number)
        self.progress.sink.report(Leg(match_id, (self.sides[0].number, self.sides[1].number), match))
