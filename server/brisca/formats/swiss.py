"""The Swiss system, in which each round pairs bots that have similar scores and have not met."""

import itertools
import random
from collections import Counter
from collections.abc import Sequence

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec, Entrant
from brisca.errors import UsageError
from brisca.formats.base import Rounds
from brisca.formats.meeting import Decision, Meeting
from brisca.formats.rounds import RoundsFormat
from brisca.text import count

# Each kind of cost outweighs the sum of all those of the next kind, for up to a thousand bots.
_SCORE_COST, _PLACE_COST, _CHANCE_BITS = 1 << 72, 1 << 40, 30
_ABSENT_BYE_COST, _MOST_COST = 1 << 99, 1 << 100


class Swiss(RoundsFormat):
    """The format that plays a set number of rounds, and pairs each from the scores so far."""

    own_settings = ("swiss_rounds",)
    layout = "scores"

    @property
    def rounds(self) -> int:
        """The number of Swiss rounds to play.

        It is at most half the number of entrants. By Dirac's theorem, every round can then be paired without
        two bots meeting twice.
        """
        enough_for_a_winner = (len(self.entrants) - 1).bit_length()
        return min(self.settings.swiss_rounds or enough_for_a_winner + 2, len(self.entrants) // 2)

    @staticmethod
    def check(bots: Sequence[BotSpec], settings: Settings) -> None:
        if (settings.swiss_rounds or 0) > len(bots) // 2:
            raise UsageError(
                f"swiss_rounds is {settings.swiss_rounds}, but {count(len(bots), 'bot')} can play at most "
                f"{len(bots) // 2}, which is half the field. For more, use a round robin."
            )

    def pairings_in(self, round: int) -> int:
        return len(self.entrants) // 2

    def next_round(self, played: Rounds) -> list[tuple[Entrant, Entrant | None]]:
        """Return the pairs of the next round, in which bots meet opponents whose scores are as close as
        possible.

        Among bots with equal scores, the top half is paired against the bottom half. If the number of bots is
        odd, the lowest bot that has turned up to play and has not yet had a bye gets one, and is paired with
        None.
        """
        import rustworkx

        scores = self._half_points(played, as_played=True)
        order = sorted(self.entrants, key=lambda entrant: -scores[entrant])
        places, bye = {entrant: place for place, entrant in enumerate(order)}, len(order)
        points = [scores[entrant] for entrant in order]
        level, absent = Counter(points), _always_absent(played)
        met = {
            frozenset((places[meeting.first], places[meeting.second] if meeting.second else bye))
            for meeting in itertools.chain(*played)
        }

        def cost(high: int, low: int) -> int:
            if low == bye and order[high] in absent:
                return _ABSENT_BYE_COST
            if low == bye:
                return _SCORE_COST * (points[high] - points[-1] + 1) ** 2 + _PLACE_COST * (bye - high) * bye
            gap = points[high] - points[low]
            return (
                _SCORE_COST * gap**2
                + _PLACE_COST * (low - high - (1 if gap else level[points[high]] // 2)) ** 2
            )

        # A small seeded noise makes one matching strictly the best, so that every version of the library
        # finds it.
        chance = random.Random(len(played)).getrandbits
        graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
        graph.add_nodes_from(range(bye + bye % 2))
        graph.add_edges_from(
            [
                (high, low, _MOST_COST - cost(high, low) - chance(_CHANCE_BITS))
                for high, low in itertools.combinations(range(bye + bye % 2), 2)
                if frozenset((high, low)) not in met
            ]
        )
        matching = sorted(
            map(sorted, rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int))
        )
        pairs = [
            sorted((order[place] for place in pair if place != bye), key=self.seeds.__getitem__)
            for pair in matching
        ]
        return [(pair[0], pair[1] if pair[1:] else None) for pair in sorted(pairs, key=len, reverse=True)]

    def outcome(self, meeting: Meeting) -> Decision:
        if not meeting.second:
            return Decision(meeting.first, "bye")
        if any(meeting.disqualified):
            return Decision(
                next((one for one in meeting.sides if one.disqualified is None), None), "disqualified"
            )
        return _by_matches(meeting)

    def merits(self, played: Rounds) -> dict[Entrant, tuple[float, ...]]:
        """Each entrant's score, and then its Buchholz, which is the sum of its opponents' scores."""
        scores, buchholz = self._half_points(played, as_played=False), Counter[Entrant]()
        for meeting in itertools.chain(*played):
            if meeting.second and meeting.over:
                buchholz[meeting.first] += scores[meeting.second]
                buchholz[meeting.second] += scores[meeting.first]
        return {entrant: (scores[entrant] / 2, buchholz[entrant] / 2) for entrant in self.entrants}

    def scores(self, played: Rounds) -> dict[Entrant, tuple[float, ...]]:
        return self.merits(played)

    def _half_points(self, played: Rounds, *, as_played: bool) -> Counter[Entrant]:
        """Return twice each bot's score in the Swiss standings, so that the half point for a tie is a whole
        number.

        If `as_played` is true, disqualifications are ignored. Opponents are chosen from those scores, so that
        disqualifying a bot later does not change who should have met in earlier rounds.
        """
        scores = Counter[Entrant]()
        for meeting in (meeting for meeting in itertools.chain(*played) if meeting.over):
            whole = as_played and meeting.matches >= self.settings.matches
            winner, decided_by = _by_matches(meeting) if whole else self.outcome(meeting)
            if winner:
                scores[winner] += 2
            elif decided_by == "matches" and any(meeting.won):  # Two absent bots get nothing.
                scores.update(meeting.sides)
        # A bot that never turned up earns nothing from a bye or from a disqualified opponent.
        for entrant in _always_absent(played):
            scores[entrant] = 0
        return scores


def _always_absent(played: Rounds) -> set[Entrant]:
    """The bots that have had matches, and have turned up for none of them."""
    absent: set[Entrant] = set()
    present: set[Entrant] = set()
    for meeting in (meeting for meeting in itertools.chain(*played) if meeting.over and meeting.matches):
        for side, was_absent in zip(meeting.sides, meeting.absent, strict=True):
            (absent if was_absent else present).add(side)
    return absent - present


def _by_matches(meeting: Meeting) -> Decision:
    first, second = meeting.won
    return Decision(None if first == second else meeting.sides[second > first], "matches")
