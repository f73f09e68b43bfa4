"""Builds a bot's review: what its mistakes cost, how it could play better, and its score without luck."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from brisca.review.advice import Advice, find_advice
from brisca.review.luck import match_lucks
from brisca.review.moves import JudgedMove, judged_moves
from brisca.rules import View
from brisca.stats.scores import Interval, Scores
from brisca.v1.replay_pb2 import Replay

PHASES = {"opening": "over 20", "middle": "9 to 20", "last_draws": "1 to 8", "endgame": "none"}
"""The four parts into which a review divides a round, each with the stock's size in cards during that part.
"""

_LEAST_COST = 0.01
"""A move is listed among a bot's worst only if it lowered the chance of winning the round by this much.

A smaller loss is within the error of the neural network that rates the moves.
"""
_WORST = 5
"""How many of a bot's worst endgame moves a review lists, and also how many of its worst other moves.

The endgame is solved exactly, so every mistake in it costs a whole round. In a single ranking, those mistakes
would crowd out all the others.
"""
_ROUNDS_AT_ONCE = 100


@dataclass(frozen=True)
class Review:
    """What one bot's matches show about its play."""

    bot: str
    matches: int
    sampled_from: int
    rounds: int
    phases: dict[str, float]
    """The chance of winning that the bot loses through mistakes in an average round, split by when it is
    lost.

    The keys are the parts of a round: "opening", "middle", "last_draws" and "endgame".
    """
    exact_phases: list[str]
    advice: list[Advice]
    worst: list[JudgedMove]
    score: Interval
    corrected_score: Interval

    @property
    def given_away(self) -> float:
        return sum(self.phases.values())

    def to_json(self) -> dict[str, Any]:
        def rounded(figures: dict[str, float]) -> dict[str, float]:
            return {name: round(figure, 5) for name, figure in figures.items()}

        return {
            **{name: getattr(self, name) for name in ("bot", "matches", "sampled_from", "rounds")},
            "given_away": round(self.given_away, 5),
            "phases": rounded(self.phases),
            "exact_phases": self.exact_phases,
            "patterns": [advice.to_json() for advice in self.advice],
            "worst": [move.to_json() for move in self.worst],
            "score": rounded(self.score._asdict()),
            "corrected_score": rounded(self.corrected_score._asdict()),
        }


def review(
    bot: str,
    replays: Sequence[Replay],
    sampled_from: int,
    unread: Iterable[Sequence[bool]] = (),
    advance: Callable[[int], object] = lambda matches: None,
) -> Review:
    """Review the bot's play in `replays`, which were sampled from a total of `sampled_from` matches.

    `unread` has an item for each deal that was left out of the sample, which says whether the bot won each of
    its matches. Those matches count in the bot's scores, but are not corrected for luck. `advance` reports
    progress: it is called with the number of matches that have just been analysed.
    """
    rounds = sum(len(replay.rounds) for replay in replays)
    phases = dict.fromkeys(PHASES, 0.0)
    every_move: list[JudgedMove] = []
    by_deal: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for some in _batches(replays):
        moves = judged_moves(some, bot)
        for move in moves:
            phases[_phase_of(move.view)] += move.cost / rounds
        every_move += moves
        for replay, luck in zip(some, match_lucks(some), strict=True):
            side = list(replay.seats).index(bot)
            won = float(replay.result.winning_side == side)
            by_deal[replay.deal_key].append((won, won + luck if side else won - luck))
        advance(len(some))
    score, corrected = Scores(), Scores()
    for deal in by_deal.values():
        score.add([won for won, _ in deal])
        corrected.add([net for _, net in deal])
    for results in unread:
        score.add(results)
        corrected.add(results)
    return Review(
        bot=bot,
        matches=len(replays),
        sampled_from=sampled_from,
        rounds=rounds,
        phases=phases,
        exact_phases=["endgame"] * all(replay.rules.players == 2 for replay in replays),
        advice=find_advice(replays, every_move),
        worst=[move for exact in (True, False) for move in _worst(every_move, exact=exact)],
        score=score.interval(),
        corrected_score=corrected.interval(),
    )


def _phase_of(view: View) -> str:
    stock = view.stock_size
    return "opening" if stock > 20 else "middle" if stock > 8 else "last_draws" if stock else "endgame"


def _worst(moves: Sequence[JudgedMove], *, exact: bool) -> list[JudgedMove]:
    costly = (move for move in moves if move.exact == exact and move.cost >= _LEAST_COST)
    return heapq.nlargest(_WORST, costly, key=lambda move: move.cost)


def _batches(replays: Sequence[Replay]) -> Iterator[Sequence[Replay]]:
    start = rounds = 0
    for stop, replay in enumerate(replays, 1):
        rounds += len(replay.rounds)
        if rounds >= _ROUNDS_AT_ONCE or stop == len(replays):
            yield replays[start:stop]
            start, rounds = stop, 0
