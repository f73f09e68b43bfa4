"""Turns pairs of bots into the matches that are still to be played, with their ids, sides and cards."""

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
    """A finished match, with its id and the entrant numbers of its two bots.

    It is called a leg because the same cards may be played twice, with the seats swapped, as two legs of one
    deal.
    """

    match_id: MatchId
    bots: tuple[int, int]
    """The entrant numbers of the bots on side 0 and side 1."""
    match: FinishedMatch

    def pack(self) -> PackedMatch:
        return pack(self.match_id, self.bots, self.match)


def whole_deal(leg: Leg, first_legs: dict[str, Leg]) -> list[Leg]:
    """Return all the matches that were played with this match's cards, or an empty list if one is unfinished.

    The same cards may be played twice, with the seats swapped. The match that finishes first is then kept in
    `first_legs`, by deal id, until the other one is passed in.
    """
    if not leg.match_id.leg:
        return [leg]
    if other := first_legs.pop(leg.match_id.deal_id, None):
        return sorted((leg, other), key=lambda each: each.match_id)
    first_legs[leg.match_id.deal_id] = leg
    return []


def processes_of_a_bot(players: int, duplicate: bool) -> int:
    """Return how many processes the referee must start for one bot, so that none sees another seat's cards.

    `players` is the number of seats at the table. `duplicate` says whether each deal is played twice with the
    sides swapped.
    """
    return players if duplicate or players > 2 else 1


@dataclass(frozen=True, eq=False)
class Pairing:
    """The matches that two bots have still to play against each other.

    Several methods take a `lane`, which selects one of the two seatings. With lane 0 the bots sit in the
    order of `sides`, and with lane 1 they are swapped.
    """

    tournament: int
    sides: Pair
    secret: bytes
    label: tuple[str | int, ...]
    """Values, such as the bots' names, that give this pair of bots its own sequence of shuffles.

    A deal's cards are derived from a hash of these values, `secret` and the deal's number.
    """
    deals: tuple[range, ...]
    """The numbers of the deals that the two bots have still to play, as ranges.

    A deal number selects the cards for one match, or for two if the cards are replayed with the seats
    swapped.
    """
    duplicate: bool = False
    shared: bool = False
    """Whether other pairs of bots get the same cards as this pair, to make their results comparable."""
    practice: str = ""
    """The prefix of the match ids if these are practice matches, outside any tournament. Otherwise empty."""

    @property
    def matches(self) -> int:
        return sum(map(len, self.deals)) * (2 if self.duplicate else 1)

    @property
    def has_remote(self) -> bool:
        return _has_remote(self.sides)

    def split(self, deals: int) -> tuple[Self, Self]:
        """Split the pairing in two: a pairing with the first `deals` deals, and a pairing with the rest."""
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
    """A group of pairings that can all be played without waiting for any further result.

    Examples are a whole round robin, one round of a knockout, or one extra deal for each tied pairing.
    """

    settings: Settings
    launched: Iterator[Pairing]
    """The pairs of bots, with their remaining matches, in which the referee runs both bots itself."""
    remote: Iterator[Pairing]
    """The pairs of bots, with their remaining matches, in which a bot connects from its author's machine."""
    matches: int
    title: str = ""
    later_matches: int = 0
    awaited: Sequence[Entrant] = ()
    """The remote bots that must connect before these matches begin.

    A bot that does not connect within the `clock.join` setting is taken out of play.
    """


@dataclass(frozen=True)
class Schedule:
    """Works out the pairings and deals that are left to play in a tournament, or in one of its stages.

    A stage's schedule is a copy that has the stage's own settings, entrants and deals.
    """

    tournament: int
    settings: Settings
    entrants: Sequence[Entrant]
    secret: bytes
    epoch: int
    stored: Mapping[tuple[int, int], Sequence[range]]
    """The numbers of the deals whose results are already in the database, as ranges, for each pair of bots.

    The key is the two entrants' numbers, lower first.
    """
    first_deal: int = 1
    attempt: int = 0
    """A number that is mixed into the shuffles, so that a stage or round that is played again gets new cards.

    It is 0 unless the organiser changed earlier results and so caused a replay.
    """
    never_repeats_deals: bool = False
    """Whether to avoid reusing cards that a bot may already have seen.

    If True, bots that play the same reference opponent each get different cards, and a bot whose matches the
    organiser has ordered to be replayed gets new cards. If False, the cards are reused in both cases.
    """
    restarts: Mapping[str, int] = field(default_factory=dict)
    """Maps a bot's name to the id of the organiser's latest change that made the bot replay its matches.

    With `never_repeats_deals`, the id is mixed into the shuffles so that the replayed matches have new cards.
    """

    @cached_property
    def format(self) -> Format:
        return format_of(self.settings, self.entrants)

    @cached_property
    def matches(self) -> int:
        return self.format.scheduled_matches()

    def pairings(self, *, remote: bool | None = None) -> Iterator[Pairing]:
        """Yield each pair of bots that has matches left and was fixed in advance, as in a round robin.

        With `remote` True, yield only the pairs that include a remote bot. With False, yield only the other
        pairs.
        """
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
        """Return the matches that the two bots must still play against each other to reach `matches`.

        Matches whose results are already stored are left out. `matches` defaults to the number in the
        settings.
        """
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
    """Add the number `deal` to `runs`, a sorted list of ranges of consecutive deal numbers.

    `deal` must not be lower than any number that is already in the list.
    """
    start = runs.pop().start if runs and deal <= runs[-1].stop else deal
    runs.append(range(start, deal + 1))


def runs_of(deals: Iterable[tuple[int, int, int]]) -> dict[tuple[int, int], list[range]]:
    """Group stored deals into ranges of consecutive numbers for each pair of entrants.

    `deals` has the two entrant numbers and the deal number of each stored match, in the schedule's order. The
    result has the form of `Schedule.stored`.
    """
    stored: dict[tuple[int, int], list[range]] = {}
    for first, second, deal in deals:
        extend_runs(stored.setdefault((first, second), []), deal)
    return stored


def new_secret(seed: str | None) -> bytes:
    return secrets.token_bytes(32) if seed is None else secret_of(seed)
