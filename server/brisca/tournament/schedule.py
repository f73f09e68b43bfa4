"""From a format's pairs of bots to matches: their ids, sides and cards, less those that are stored."""

import hashlib
import hmac
import json
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats import format_of
from brisca.formats.base import Format, Pair, Wins
from brisca.formats.gauntlet import share_deals
from brisca.match.ids import MatchId
from brisca.match.scoresheet import FinishedMatch
from brisca.match.settings import ScheduledMatch


class Leg(NamedTuple):
    """A finished match, at its place in the schedule."""

    match_id: MatchId
    bots: tuple[int, int]
    """Entrants' numbers, by side."""
    match: FinishedMatch


@dataclass(frozen=True, eq=False)
class Pairing:
    """Two bots' matches. They fall in two *lanes*: with `sides` as given, and with them swapped."""

    tournament: int
    sides: Pair
    secret: bytes
    label: tuple[str | int, ...]
    """With the secret and a deal's number, it gives that deal's key."""
    deals: tuple[range, ...]
    """Those still to play."""
    duplicate: bool = False
    shared: bool = False
    """Whether other pairings have the same label, and so the same deals."""
    lanes: tuple[int, ...] = (0, 1)
    """Only one, in a slice whose duplicate deals have their other leg played elsewhere."""
    practice: str = ""
    """The start of its match ids, if it is practice and so has no place in a tournament."""

    @property
    def matches(self) -> int:
        return sum(map(len, self.deals)) * (len(self.lanes) if self.duplicate else 1)

    def lane_sides(self, lane: int) -> Pair:
        return self.sides[lane], self.sides[1 - lane]

    def lane_deals(self, lane: int) -> list[range]:
        if self.duplicate:
            return list(self.deals) if lane in self.lanes else []
        return [deals[(deals.start - 1 - lane) % 2 :: 2] for deals in self.deals]

    def match_id(self, deal: int, lane: int) -> MatchId:
        first, second = sorted(entrant.number for entrant in self.sides)
        return MatchId(self.tournament, first, second, deal, lane + 1 if self.duplicate else 0)

    def scheduled(self, deal: int, lane: int) -> ScheduledMatch:
        match_id, practice_id = self.match_id(deal, lane), self.practice and f"{self.practice}-{deal}"
        return ScheduledMatch(
            match_id=practice_id or str(match_id),
            sides=(self.sides[lane].name, self.sides[1 - lane].name),
            key=hmac.digest(self.secret, json.dumps([*self.label, deal]).encode(), "sha256").hex(),
            deal_id=practice_id or match_id.deal_id,
            leg=match_id.leg,
            key_is_reused=self.duplicate or self.shared,
        )


@dataclass(frozen=True)
class Schedule:
    tournament: int
    settings: Settings
    entrants: Sequence[Entrant]
    secret: bytes
    epoch: int
    stored: Mapping[tuple[int, int], Sequence[range]]
    """The deals that are done, by the entrants' numbers."""

    @cached_property
    def format(self) -> Format:
        return format_of(self.settings, self.entrants)

    @cached_property
    def matches(self) -> int:
        return self.format.scheduled_matches()

    def phases(self, wins: Wins) -> Iterator[Iterator[Pairing]]:
        """For each of the format's phases, the pairings that have deals left."""
        for pairs in self.format.phases(wins):
            yield (pairing for pairing in map(self._pairing, pairs) if pairing.matches)

    def pairings(self) -> Iterator[Pairing]:
        """Those of the first phase, which need no result."""
        return next(self.phases(Counter))

    def with_matches_left(self) -> list[Entrant]:
        if not self.stored or self.format.waits_for_results:
            return list(self.entrants)
        playing = {entrant for pairing in self.pairings() for entrant in pairing.sides}
        return [entrant for entrant in self.entrants if entrant in playing]

    def _pairing(self, pair: Pair) -> Pairing:
        # Names fix the sides and the cards, so that neither depends on the order of entry.
        one, other = sorted(pair, key=lambda entrant: (entrant.reference, entrant.name))
        remote, shared = one.spec.remote or other.spec.remote, share_deals(pair)
        duplicate = not remote and self.settings.deals != "independent"
        label: tuple[str | int, ...] = (
            ("gauntlet", other.name) if shared else ("pairing", one.name, other.name)
        )
        if remote:
            label += ("epoch", self.epoch)
        total = self.settings.matches // 2 if duplicate else self.settings.matches
        done = self.stored.get((min(one.number, other.number), max(one.number, other.number)), ())
        edges = [1, *(edge for deals in done for edge in (deals.start, deals.stop)), total + 1]
        left = tuple(filter(None, map(range, edges[::2], edges[1::2])))
        return Pairing(self.tournament, (one, other), self.secret, label, left, duplicate, shared)


def extend_runs(runs: list[range], deal: int) -> None:
    """Add a deal to ranges of consecutive deals, none of which is later."""
    start = runs.pop().start if runs and deal <= runs[-1].stop else deal
    runs.append(range(start, deal + 1))


def runs_of(deals: Iterable[tuple[int, int, int]]) -> dict[tuple[int, int], list[range]]:
    """`Schedule.stored`, from the entrants and deal of each stored match, in the schedule's order."""
    stored: dict[tuple[int, int], list[range]] = {}
    for first, second, deal in deals:
        extend_runs(stored.setdefault((first, second), []), deal)
    return stored


def new_secret(seed: str | None) -> bytes:
    return secrets.token_bytes(32) if seed is None else hashlib.sha256(seed.encode()).digest()
