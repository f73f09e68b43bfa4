"""A pairing while it is played: which of its matches come next, and which deals are whole."""

import itertools
from collections import Counter

from brisca.match.scoresheet import FinishedMatch
from brisca.referee.connection import Connection
from brisca.tournament.schedule import Leg, Pairing, Place
from brisca.tournament.sink import ResultSink

_LEAD_IN_WAVES = 4


class Halves:
    """First legs that wait for their second, since a deal is stored whole or not at all."""

    def __init__(self, sink: ResultSink) -> None:
        self._sink = sink
        self._waiting: dict[str, Leg] = {}

    def add(self, leg: Leg) -> None:
        deal = leg.match_id.deal_id
        if not leg.match_id.leg:
            self._sink.report([leg])
        elif other := self._waiting.pop(deal, None):
            self._sink.report([other, leg] if other.match_id < leg.match_id else [leg, other])
        else:
            self._waiting[deal] = leg


class PairingProgress:
    def __init__(self, pairing: Pairing, sink: ResultSink) -> None:
        self.pairing = pairing
        self.lanes = (Lane(self, 0), Lane(self, 1))
        self.seated: Counter[Connection] = Counter()
        """How many of its running matches each connection was given."""
        self.remotes = [entry for entry in pairing.sides if entry.spec.remote]
        self._sink = sink
        self._halves = Halves(sink)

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
            self._sink.report([leg])
        else:
            self._halves.add(leg)


class Lane:
    """The matches of a pairing that have the same bot on each side, and so can share a line-up."""

    def __init__(self, progress: PairingProgress, number: int) -> None:
        deals = progress.pairing.lane_deals(number)
        self.progress = progress
        self.sides = progress.pairing.lane_sides(number)
        self.left = sum(map(len, deals))
        self.tables = 0
        self.running = 0
        self._number = number
        self._deals = itertools.chain.from_iterable(deals)
        self.taken = 0
        self._widest = 1

    @property
    def lead(self) -> int:
        return self.taken - self.progress.lanes[1 - self._number].taken

    @property
    def may_take(self) -> bool:
        """A leg is stored only with its other leg, so neither lane may get far ahead."""
        other = self.progress.lanes[1 - self._number]
        return self.left > 0 and (not other.left or self.lead < _LEAD_IN_WAVES * self._widest)

    def take(self) -> Place:
        self.left -= 1
        self.taken += 1
        self.running += 1
        self._widest = max(self._widest, self.running)
        return self.progress.pairing.place(next(self._deals), self._number)

    def finish(self, place: Place, match: FinishedMatch) -> None:
        self.running -= 1
        self.progress.finish(place, match)
