"""One bot's review: what it gives away, by which habits, and its score with the luck taken out."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from brisca.review.luck import match_lucks
from brisca.review.moves import JudgedMove, judged_moves
from brisca.review.patterns import PHASES, pattern_of, phase_of
from brisca.stats.scores import Interval, Scores
from brisca.v1.replay_pb2 import Replay

_LEAST_COST = 0.01
"""A move that costs less is within the judge's own error, and belongs to no pattern."""
_PATTERNS, _EXAMPLES = 6, 3
_WORST = 5
"""Of the exact moves, and as many of the others: every exact one costs a whole round, and would hide them."""
_ROUNDS_AT_ONCE = 100


@dataclass
class Pattern:
    text: str
    moves: int = 0
    cost: float = 0.0
    """Of all its moves."""
    exact: bool = True
    examples: list[JudgedMove] = field(default_factory=list)


@dataclass(frozen=True)
class Review:
    bot: str
    matches: int
    sampled_from: int
    rounds: int
    phases: dict[str, float]
    """The chance of winning that it gives away in each, in a mean round."""
    exact_phases: list[str]
    patterns: list[Pattern]
    worst: list[JudgedMove]
    score: Interval
    corrected_score: Interval

    @property
    def given_away(self) -> float:
        return sum(self.phases.values())

    def to_json(self) -> dict[str, Any]:
        def pattern(one: Pattern) -> dict[str, Any]:
            return {
                "text": one.text,
                "given_away": round(one.cost / self.rounds, 5),
                "times_a_round": round(one.moves / self.rounds, 4),
                "cost": round(one.cost / one.moves, 4),
                "exact": one.exact,
                "examples": [move.to_json() for move in one.examples],
            }

        def rounded(figures: dict[str, float]) -> dict[str, float]:
            return {name: round(figure, 5) for name, figure in figures.items()}

        return {
            **{name: getattr(self, name) for name in ("bot", "matches", "sampled_from", "rounds")},
            "given_away": round(self.given_away, 5),
            "phases": rounded(self.phases),
            "exact_phases": self.exact_phases,
            "patterns": list(map(pattern, self.patterns)),
            "worst": [move.to_json() for move in self.worst],
            "score": rounded(self.score._asdict()),
            "corrected_score": rounded(self.corrected_score._asdict()),
        }


def review(
    bot: str,
    replays: Sequence[Replay],
    sampled_from: int,
    advance: Callable[[int], object] = lambda matches: None,
) -> Review:
    """Each replay is of a match that the bot played. `advance` is told of so many more that are judged."""
    rounds = sum(len(replay.rounds) for replay in replays)
    phases, patterns = dict.fromkeys(PHASES, 0.0), dict[str, Pattern]()
    worst: list[JudgedMove] = []
    by_deal: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
    for some in _batches(replays):
        moves = judged_moves(some, bot)
        for move in moves:
            phases[phase_of(move.view)] += move.cost / rounds
            if move.cost >= _LEAST_COST:
                _count(patterns.setdefault(text := pattern_of(move), Pattern(text)), move)
        kinds = ([move for move in (*worst, *moves) if move.exact == exact] for exact in (True, False))
        worst = [move for kind in kinds for move in _costliest(kind, _WORST)]
        for replay, luck in zip(some, match_lucks(some), strict=True):
            side = list(replay.seats).index(bot)
            won = float(replay.result.winning_side == side)
            by_deal[replay.deal_key].append((won, won + luck if side else won - luck))
        advance(len(some))
    score, corrected = Scores(), Scores()
    for deal in by_deal.values():
        score.add([won for won, _ in deal])
        corrected.add([net for _, net in deal])
    return Review(
        bot=bot,
        matches=len(replays),
        sampled_from=sampled_from,
        rounds=rounds,
        phases=phases,
        exact_phases=["endgame"] * all(replay.rules.players == 2 for replay in replays),
        patterns=heapq.nlargest(_PATTERNS, patterns.values(), key=lambda pattern: pattern.cost),
        worst=worst,
        score=score.interval(),
        corrected_score=corrected.interval(),
    )


def _count(pattern: Pattern, move: JudgedMove) -> None:
    pattern.moves += 1
    pattern.cost += move.cost
    pattern.exact &= move.exact
    pattern.examples = _costliest([*pattern.examples, move], _EXAMPLES)


def _costliest(moves: Sequence[JudgedMove], most: int) -> list[JudgedMove]:
    return [
        move for move in heapq.nlargest(most, moves, key=lambda move: move.cost) if move.cost >= _LEAST_COST
    ]


def _batches(replays: Sequence[Replay]) -> Iterator[Sequence[Replay]]:
    start = rounds = 0
    for stop, replay in enumerate(replays, 1):
        rounds += len(replay.rounds)
        if rounds >= _ROUNDS_AT_ONCE or stop == len(replays):
            yield replays[start:stop]
            start, rounds = stop, 0
