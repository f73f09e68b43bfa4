"""One bot's review: what it gives away, how it could play better, and its score with the luck taken out."""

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
"""The phases of a round, each with the number of cards that the stock has in it."""

_LEAST_COST = 0.01
"""A move that costs less is within the judge's own error, and is not listed among the worst."""
_WORST = 5
"""How many of the worst moves are listed from each of two kinds: those judged exactly, and the others.

Every exact mistake costs a whole round, so in a single list those would hide the rest.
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
    """The chance of winning that the bot gives away in each phase of a mean round."""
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
    """Review the bot's play in these replays. `advance` is called with the number of matches just judged.

    `unread` has the results of the bot's other deals. They count in its scores, with their luck left in.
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
