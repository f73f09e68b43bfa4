"""Converts a finished match to the values that are stored for it in the database."""

from typing import NamedTuple

from brisca.match.ids import MatchId
from brisca.match.scoresheet import FinishedMatch
from brisca.records.compression import compress
from brisca.records.timing import histogram


class Result(NamedTuple):
    """One match's result, as the columns of the `matches` table apart from `id` and `superseded`."""

    tournament: int
    first: int
    second: int
    deal: int
    leg: int
    bot0: int
    bot1: int
    ending: int
    winning_side: int | None
    rounds0: int
    rounds1: int
    points0: int
    points1: int
    moves: int
    faults0: bytes
    faults1: bytes
    timing0: bytes
    timing1: bytes
    most_us0: int
    most_us1: int
    digest: bytes

    @property
    def match_id(self) -> MatchId:
        return MatchId(self.tournament, self.first, self.second, self.deal, self.leg)

    @property
    def winner(self) -> int | None:
        """The winning entrant's number."""
        return None if self.winning_side is None else (self.bot0, self.bot1)[self.winning_side]


class PackedMatch(NamedTuple):
    """A finished match that is ready to be stored: its result and its compressed replay."""

    result: Result
    replay: bytes
    luck: float | None = None
    """How much the cards that were dealt added to side 0's chance of winning the match.

    It is None except in a duel (a comparison of two bots) that corrects its result for luck.
    """


def pack(match_id: MatchId, bots: tuple[int, int], match: FinishedMatch) -> PackedMatch:
    """Convert a finished match to its stored form. `bots` has the entrant numbers of side 0 and side 1."""
    faults = [bytes(kind for side, kind in match.faults if side == wanted) for wanted in (0, 1)]
    times0, times1 = match.thinking_us
    result = Result(
        *match_id,
        *bots,
        match.ending,
        match.winning_side,
        *match.rounds_won,
        *match.points,
        match.moves,
        faults[0],
        faults[1],
        histogram(times0),
        histogram(times1),
        max(times0, default=0),
        max(times1, default=0),
        match.digest,
    )
    return PackedMatch(result, compress(match.replay))
