"""Who plays whom, with which cards."""

import hashlib
import hmac
import itertools
import json
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.match.ids import MatchId
from brisca.match.scoresheet import FinishedMatch
from brisca.match.settings import MatchSettings, ScheduledMatch

_BLOCK = 32


@dataclass(frozen=True, eq=False)
class Entry:
    """An entrant, as the referee needs it."""

    number: int
    spec: BotSpec
    program: dict[str, str] | None = None

    @property
    def name(self) -> str:
        return self.spec.name


class Place(NamedTuple):
    """One match of a pairing."""

    match_id: MatchId
    sides: tuple[Entry, Entry]
    scheduled: ScheduledMatch


class Leg(NamedTuple):
    match_id: MatchId
    bots: tuple[int, int]
    """Entrants' numbers, by side."""
    match: FinishedMatch


@dataclass(frozen=True, eq=False)
class Pairing:
    """Its matches fall in two lanes: those with `sides` as given, and those with them swapped."""

    tournament: int
    sides: tuple[Entry, Entry]
    duplicate: bool
    secret: bytes
    label: tuple[str | int, ...]
    shared: bool
    """Whether other pairings have the same label, and so the same deals."""
    deals: tuple[range, ...]
    """Those still to play."""
    lanes: tuple[int, ...] = field(default=(0, 1), kw_only=True)
    """Only one, where a cluster plays the other leg of these duplicate deals elsewhere."""

    @property
    def matches(self) -> int:
        return sum(map(len, self.deals)) * (len(self.lanes) if self.duplicate else 1)

    def lane_sides(self, lane: int) -> tuple[Entry, Entry]:
        return self.sides[lane], self.sides[1 - lane]

    def lane_deals(self, lane: int) -> list[range]:
        if self.duplicate:
            return list(self.deals) if lane in self.lanes else []
        return [deals[(deals.start - 1 - lane) % 2 :: 2] for deals in self.deals]

    def place(self, deal: int, lane: int) -> Place:
        first, second = sorted(entry.number for entry in self.sides)
        match_id = MatchId(self.tournament, first, second, deal, lane + 1 if self.duplicate else 0)
        sides = self.lane_sides(lane)
        scheduled = ScheduledMatch(
            match_id=str(match_id),
            sides=(sides[0].name, sides[1].name),
            key=hmac.digest(self.secret, json.dumps([*self.label, deal]).encode(), "sha256").hex(),
            deal_id=match_id.deal_id,
            leg=match_id.leg,
            key_is_reused=self.duplicate or self.shared,
        )
        return Place(match_id, sides, scheduled)


@dataclass(frozen=True)
class Schedule:
    tournament: int
    settings: Settings
    entries: Sequence[Entry]
    secret: bytes
    epoch: int
    stored: Mapping[tuple[int, int], Sequence[range]]
    """The deals that are done, by the entrants' numbers."""

    @property
    def matches(self) -> int:
        references = sum(entry.spec.reference for entry in self.entries)
        others = len(self.entries) - references
        gauntlet = self.settings.schedule == "gauntlet"
        return self.settings.matches * (references * others if gauntlet else others * (others - 1) // 2)

    def with_matches_left(self) -> list[Entry]:
        if not self.stored:
            return list(self.entries)
        playing = {entry for pairing in self.pairings() for entry in pairing.sides}
        return [entry for entry in self.entries if entry in playing]

    def pairings(self) -> Iterator[Pairing]:
        """Those with deals left, in a good order to play them."""
        launched = [entry for entry in self.entries if not entry.spec.remote]
        remote = (pair for pair in _spread(self.entries) if pair[0].spec.remote or pair[1].spec.remote)
        for first, second in itertools.chain(
            remote if len(launched) < len(self.entries) else (), _blocks(launched)
        ):
            if self.settings.schedule != "gauntlet" or first.spec.reference != second.spec.reference:
                pairing = self._pairing(first, second)
                if pairing.matches:
                    yield pairing

    def _pairing(self, first: Entry, second: Entry) -> Pairing:
        # Names fix the sides and the cards, so that neither depends on the order of entry.
        one, other = sorted((first, second), key=lambda entry: (entry.spec.reference, entry.name))
        remote = one.spec.remote or other.spec.remote
        duplicate = not remote and self.settings.deals != "independent"
        shared = other.spec.reference and not remote
        label: tuple[str | int, ...] = (
            ("gauntlet", other.name) if shared else ("pairing", one.name, other.name)
        )
        if remote:
            label += ("epoch", self.epoch)
        total = self.settings.matches // 2 if duplicate else self.settings.matches
        done = self.stored.get((min(one.number, other.number), max(one.number, other.number)), ())
        edges = [1, *(edge for deals in done for edge in (deals.start, deals.stop)), total + 1]
        left = tuple(filter(None, map(range, edges[::2], edges[1::2])))
        return Pairing(self.tournament, (one, other), duplicate, self.secret, label, shared, left)


def _spread(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Neighbours first, so that every bot has matches from the start."""
    for distance in range(1, len(entries)):
        yield from zip(entries, entries[distance:], strict=False)


def _blocks(entries: Sequence[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Group against group, so that a bounded pool of processes stays warm."""
    groups = [entries[start : start + _BLOCK] for start in range(0, len(entries), _BLOCK)]
    for index, group in enumerate(groups):
        yield from itertools.combinations(group, 2)
        for later in reversed(groups[index + 1 :]):
            yield from itertools.product(group, later)


def runs_of(deals: Iterable[tuple[int, int, int]]) -> dict[tuple[int, int], list[range]]:
    """`Schedule.stored`, from the entrants and deal of each stored match, in the schedule's order."""
    stored: dict[tuple[int, int], list[range]] = {}
    for first, second, deal in deals:
        runs = stored.setdefault((first, second), [])
        if runs and deal <= runs[-1].stop:
            runs[-1] = range(runs[-1].start, deal + 1)
        else:
            runs.append(range(deal, deal + 1))
    return stored


def new_secret(seed: str | None) -> bytes:
    return secrets.token_bytes(32) if seed is None else hashlib.sha256(seed.encode()).digest()


def match_settings(settings: Settings) -> MatchSettings:
    clock = settings.clock
    return MatchSettings(
        tournament=settings.name,
        rules=settings.rules.to_rules(),
        move=clock.move,
        bank=clock.bank,
        lag=clock.lag,
        join=clock.join,
        strikes=settings.faults.strikes,
    )
