"""A pairing while it is played: which of its matches come next, and which deals are whole."""

import itertools
from collections import Counter

from brisca.match.scoresheet import FinishedMatch
from brisca.referee.connection import Connection
from brisca.tournament.schedule import Leg, Pairing, Place
from brisca.tournament.sink import Desk

_LEAD_IN_WAVES = 4


class Halves:
    """First legs that wait for their second, since a deal is stored whole or not at all."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._waiting: dict[str, Leg] = {}

    def add(self, leg: Leg) -> None:
        deal = leg.match_id.deal_id
        if not leg.match_id.leg:
            self._desk.report([leg])
        elif other := self._waiting.pop(deal, None):
            self._desk.report([other, leg] if other.match_id < leg.match_id else [leg, other])
        else:
            self._waiting[deal] = leg


class Contest:
    def __init__(self, pairing: Pairing, desk: Desk) -> None:
        self.pairing = pairing
        self.lanes = (Lane(self, 0), Lane(self, 1))
        self.seated: Counter[Connection] = Counter()
        """How many of its running matches each connection was given."""
        self.remotes = [entry for entry in pairing.sides if entry.spec.remote]
        self._desk = desk
        self._halves = Halves(desk)

    @property
    def left(self) -> int:
        """Matches that have not started."""
        return self.lanes[0].left + self.lanes[1].left

    @property
    def attended(self) -> bool:
        return bool(self.lanes[0].tables or self.lanes[1].tables)

    def wind_down(self) -> None:
        """Let each lane go only as far as the other has gone, or one match, so that every deal is whole."""
        furthest = max(1, *(lane.taken for lane in self.lanes))
        for lane in self.lanes:
            lane.left = min(lane.left, furthest - lane.taken)

    def finish(self, place: Place, match: FinishedMatch) -> None:
        leg = Leg(place.match_id, (place.sides[0].number, place.sides[1].number), match)
        if len(self.pairing.lanes) == 1:
            self._desk.report([leg])
        else:
            self._halves.add(leg)


class Lane:
    """The matches of a pairing that have the same bot on each side, and so can share a line-up."""

    def __init__(self, contest: Contest, number: int) -> None:
        deals = contest.pairing.lane_deals(number)
        self.contest = contest
        self.sides = contest.pairing.lane_sides(number)
        self.left = sum(map(len, deals))
        self.tables = 0
        self.running = 0
        self._number = number
        self._deals = itertools.chain.from_iterable(deals)
        self.taken = 0
        self._widest = 1

    @property
    def lead(self) -> int:
        return self.taken - self.contest.lanes[1 - self._number].taken

    @property
    def may_take(self) -> bool:
        """A leg is stored only with its other leg, so neither lane may get far ahead."""
        other = self.contest.lanes[1 - self._number]
        return self.left > 0 and (not other.left or self.lead < _LEAD_IN_WAVES * self._widest)

    def take(self) -> Place:
        self.left -= 1
        self.taken += 1
        self.running += 1
        self._widest = max(self._widest, self.running)
        return self.contest.pairing.place(next(self._deals), self._number)

    def finish(self, place: Place, match: FinishedMatch) -> None:
        self.running -= 1
        self.contest.finish(place, match)
