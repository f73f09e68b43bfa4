"""Single elimination, with the usual seeding and byes for the best seeds."""

from collections.abc import Sequence

from brisca.config.settings import MOST_EXTRA_DEALS
from brisca.config.spec import Entrant
from brisca.formats.base import Rounds
from brisca.formats.chart import THIRD_PLACE, ShownPairing, ShownRound
from brisca.formats.meeting import DecidedBy, Decision, Meeting
from brisca.formats.rounds import RoundsFormat

_TITLES = ("Final", "Semi-finals", "Quarter-finals")


def bracket_order(rounds: int) -> list[int]:
    """Return the seed numbers in the order in which a knockout bracket lists them, from top to bottom.

    In this order the best seeds meet each other as late as possible.

    >>> bracket_order(3)
    [1, 8, 4, 5, 2, 7, 3, 6]
    """
    order = [1]
    for _ in range(rounds):
        order = [each for seed in order for each in (seed, 2 * len(order) + 1 - seed)]
    return order


class Knockout(RoundsFormat):
    """The single-elimination tournament format.

    If two bots play for third place, they are stored as the second pair of the last round, after the
    finalists.
    """

    own_settings = ("third_place",)
    layout = "bracket"

    @property
    def rounds(self) -> int:
        return max(len(self.entrants) - 1, 0).bit_length()

    @property
    def plays_for_third(self) -> bool:
        return self.settings.third_place and len(self.entrants) > 3

    def pairings_in(self, round: int) -> int:
        places = 1 << (self.rounds - round)
        third = self.plays_for_third and round == self.rounds
        return len(self.entrants) - places if round == 1 else places + third

    def advances_by_byes(self) -> bool:
        return len(self.entrants).bit_count() > 1

    def title(self, round: int) -> str:
        left = self.rounds - round
        return _TITLES[left] if left < len(_TITLES) else f"Round of {2 << left}"

    def next_round(self, played: Rounds) -> list[tuple[Entrant, Entrant | None]]:
        if not played:
            order, by_seed = bracket_order(self.rounds), dict(enumerate(self.entrants, 1))
            return [
                (by_seed[high], by_seed.get(low)) for high, low in zip(order[::2], order[1::2], strict=True)
            ]
        going_on = [self._winner(meeting) for meeting in played[-1]]
        if self.plays_for_third and len(played) == self.rounds - 1:
            going_on += [side for meeting in played[-1] for side in meeting.sides if side not in going_on]
        pairs = (
            sorted(pair, key=self.seeds.__getitem__)
            for pair in zip(going_on[::2], going_on[1::2], strict=True)
        )
        return [(first, second) for first, second in pairs]

    def matches_wanted(self, meeting: Meeting) -> int:
        regular, deal = self.settings.matches, 2 if meeting.duplicate else 1
        level = meeting.won[0] == meeting.won[1] and not any(meeting.benched)
        if meeting.matches >= regular and level:
            return min(meeting.matches + deal, regular + deal * MOST_EXTRA_DEALS)
        return regular

    def outcome(self, meeting: Meeting) -> Decision:
        if not meeting.second:
            return Decision(meeting.first, "bye")
        extra = meeting.matches > self.settings.matches
        tests: list[tuple[DecidedBy, Sequence[int]]] = [
            ("disqualified", [-out for out in meeting.disqualified]),
            ("benched", [-out for out in meeting.benched]),
            ("extra_deals" if extra else "matches", meeting.won),
            ("forfeits", [-number for number in meeting.given_up]),
            ("points", meeting.points),
        ]
        for name, (first, second) in tests:
            if first != second:
                return Decision(meeting.first if first > second else meeting.second, name)
        return Decision(meeting.first, "seed")

    def merits(self, played: Rounds) -> dict[Entrant, tuple[float, ...]]:
        """Return each entrant's sort key, as (the round in which it was knocked out, 1 if it won third place
        or else 0).

        An entrant that has not been knocked out gets the number of the last round plus one.
        """
        merits: dict[Entrant, tuple[float, ...]] = dict.fromkeys(self.entrants, (self.rounds + 1, 0))
        for round, meetings in enumerate(played, 1):
            for meeting in (meeting for meeting in meetings if meeting.over and meeting.second):
                winner = self._winner(meeting)
                if merits[winner][0] < round:
                    merits[winner] = (merits[winner][0], 1)
                else:
                    merits.update((side, (round, 0)) for side in meeting.sides if side != winner)
        return merits

    def tie_breaks(self, usual: tuple[float, ...]) -> tuple[float, ...]:
        """Return an empty tuple, so that bots which were knocked out in the same round share a rank.

        Their results cannot be compared, because they met different opponents.
        """
        return ()

    def chart(self, played: Rounds) -> list[ShownRound]:
        """The whole bracket, including the rounds still to come. Third place is shown after the final."""
        rounds, seeds = super().chart(played), {entrant.name: seed for entrant, seed in self.seeds.items()}
        while len(rounds) < self.rounds:
            known: list[str | None] = (
                [one.winner for one in rounds[-1].pairings] if rounds else [None] * 2**self.rounds
            )
            pairs = (known[place : place + 2] for place in range(0, len(known), 2))
            coming = [ShownPairing(pair, [seeds.get(bot or "") for bot in pair], [0, 0]) for pair in pairs]
            rounds.append(ShownRound(self.title(len(rounds) + 1), coming))
        if self.plays_for_third:
            last, unknown = rounds[-1].pairings, ShownPairing([None, None], [None, None], [0, 0])
            rounds.append(ShownRound(THIRD_PLACE, [last.pop() if last[1:] else unknown]))
        return rounds

    def _winner(self, meeting: Meeting) -> Entrant:
        return self.outcome(meeting).winner or meeting.first
