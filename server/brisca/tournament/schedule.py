"""From a format's pairs of bots to matches: their ids, sides and cards, less those that are stored."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.formats import format_of, has_one_phase, share_deals
from brisca.formats.base import Format, Pair
from brisca.match.ids import MatchId
from brisca.match.scoresheet import FinishedMatch
from brisca.match.settings import ScheduledMatch
from brisca.records.packing import PackedMatch, pack
from brisca.rules.deal import deal_key, secret_of


class Leg(NamedTuple):
    """A finished match, at its place in the schedule."""

    match_id: MatchId
    bots: tuple[int, int]
    """Entrants' numbers, by side."""
    match: FinishedMatch

    def pack(self) -> PackedMatch:
        return pack(self.match_id, self.bots, self.match)


def whole_deal(leg: Leg, first_legs: dict[str, Leg]) -> list[Leg]:
    """The matches of the leg's deal if that is now whole. Otherwise the leg is kept in `first_legs`."""
    if not leg.match_id.leg:
        return [leg]
    if other := first_legs.pop(leg.match_id.deal_id, None):
        return sorted((leg, other), key=lambda each: each.match_id)
    first_legs[leg.match_id.deal_id] = leg
    return []


def processes_of_a_bot(players: int, duplicate: bool) -> int:
    """How many processes a launched bot needs, so that none of them sees cards of another seat."""
    return players if duplicate or players > 2 else 1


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
    practice: str = ""
    """The start of its match ids, if it is practice and so has no place in a tournament."""

    @property
    def matches(self) -> int:
        return sum(map(len, self.deals)) * (2 if self.duplicate else 1)

    @property
    def has_remote(self) -> bool:
        return _has_remote(self.sides)

    def split(self, deals: int) -> tuple[Self, Self]:
        """So many of its first deals, and the rest."""
        first, rest = [], []
        for run in self.deals:
            first.append(run[:deals])
            rest.append(run[deals:])
            deals -= len(first[-1])
        return replace(self, deals=tuple(filter(None, first))), replace(self, deals=tuple(filter(None, rest)))

    def lane_sides(self, lane: int) -> Pair:
        return self.sides[lane], self.sides[1 - lane]

    def lane_deals(self, lane: int) -> list[range]:
        if self.duplicate:
            return list(self.deals)
        return [deals[(deals.start - 1 - lane) % 2 :: 2] for deals in self.deals]

    def match_id(self, deal: int, lane: int) -> MatchId:
        first, second = sorted(entrant.number for entrant in self.sides)
        return MatchId(self.tournament, first, second, deal, lane + 1 if self.duplicate else 0)

    def scheduled(self, deal: int, lane: int) -> ScheduledMatch:
        match_id, practice_id = self.match_id(deal, lane), self.practice and f"{self.practice}-{deal}"
        return ScheduledMatch(
            match_id=practice_id or str(match_id),
            sides=(self.sides[lane].name, self.sides[1 - lane].name),
            key=deal_key(self.secret, self.label, deal),
            deal_id=practice_id or match_id.deal_id,
            leg=match_id.leg,
            key_is_reused=self.duplicate or self.shared,
        )


class Phase(NamedTuple):
    """Pairings that need no further result: a round robin, one round, or a deal of each level pairing."""

    settings: Settings
    launched: Iterator[Pairing]
    """The pairings between two launched bots."""
    remote: Iterator[Pairing]
    """The pairings that have a remote bot."""
    matches: int
    title: str = ""
    later_matches: int = 0
    awaited: Sequence[Entrant] = ()
    """Remote bots to wait for first. Those that do not connect within `join` are benched."""


@dataclass(frozen=True)
class Schedule:
    """That of a tournament, or with one stage's settings, field and deals, that of the stage."""

    tournament: int
    settings: Settings
    entrants: Sequence[Entrant]
    secret: bytes
    epoch: int
    stored: Mapping[tuple[int, int], Sequence[range]]
    """The deals that are done, by the entrants' numbers."""
    first_deal: int = 1
    attempt: int = 0
    """Not 0 for a stage or a round that is played again after a correction, and so needs new cards."""
    never_repeats_deals: bool = False
    """As `Tournament.never_repeats_deals`."""
    restarts: Mapping[str, int] = field(default_factory=dict)
    """By a bot's name, the id of the latest correction that set its matches aside to be played again."""

    @cached_property
    def format(self) -> Format:
        return format_of(self.settings, self.entrants)

    @cached_property
    def matches(self) -> int:
        return self.format.scheduled_matches()

    def pairings(self, *, remote: bool | None = None) -> Iterator[Pairing]:
        """The unfinished pairings that need no result: all, or those with or without a remote bot."""
        kinds = Counter(entrant.spec.remote for entrant in self.entrants)
        if remote is not None and kinds[remote] < (1 if remote else 2):
            return iter(())
        pairs = (pair for pair in self.format.fixed_pairs() if remote in (None, _has_remote(pair)))
        return (pairing for pair in pairs if (pairing := self.pairing(pair)).matches)

    def with_matches_left(self) -> list[Entrant]:
        if not self.stored or not has_one_phase(self.settings):
            return list(self.entrants)
        playing = {entrant for pairing in self.pairings() for entrant in pairing.sides}
        return [entrant for entrant in self.entrants if entrant in playing]

    def pairing(self, pair: Pair, matches: int | None = None) -> Pairing:
        """What is left of its first `matches`, or by default of the usual number."""
        total = self._deals(matches or self.settings.matches, _has_remote(pair))
        return self._pairing(pair, range(self.first_deal, self.first_deal + total))

    def _is_duplicate(self, remote: bool) -> bool:
        return not remote and self.settings.deals != "independent"

    def _deals(self, matches: int, remote: bool) -> int:
        return matches // 2 if self._is_duplicate(remote) else matches

    def _pairing(self, pair: Pair, deals: range) -> Pairing:
        # Names fix the sides and the cards, so that neither depends on the order of entry.
        one, other = sorted(pair, key=lambda entrant: (entrant.reference, entrant.name))
        remote, shared = _has_remote(pair), share_deals(pair) and not self.never_repeats_deals
        label: tuple[str | int, ...] = (
            ("gauntlet", other.name) if shared else ("pairing", one.name, other.name)
        )
        if remote:
            label += ("epoch", self.epoch)
        if self.attempt:
            label += ("attempt", self.attempt)
        restart = max(self.restarts.get(one.name, 0), self.restarts.get(other.name, 0))
        if restart and self.never_repeats_deals:
            label += ("restart", restart)
        done = self.stored.get((min(one.number, other.number), max(one.number, other.number)), ())
        inner = (min(max(edge, deals.start), deals.stop) for run in done for edge in (run.start, run.stop))
        edges = [deals.start, *inner, deals.stop]
        left = tuple(filter(None, map(range, edges[::2], edges[1::2])))
        return Pairing(
            self.tournament, (one, other), self.secret, label, left, self._is_duplicate(remote), shared
        )


def _has_remote(pair: Pair) -> bool:
    return pair[0].spec.remote or pair[1].spec.remote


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
    return secrets.token_bytes(32) if seed is None else secret_of(seed)
