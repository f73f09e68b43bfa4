"""Computes the chance of winning a two-player match at each turn after the stock has run out."""

from collections.abc import Iterator
from typing import NamedTuple

from brisca.evaluation.judge import is_exact, judge
from brisca.match.positions import walk
from brisca.review.luck import match_chance
from brisca.rules import Round, view_of
from brisca.v1.replay_pb2 import Replay


class ExactChance(NamedTuple):
    """Side 0's chance of winning the match, at one turn after the stock has run out.

    It assumes that both players finish this round perfectly, and that each side has a 50% chance of winning
    every later round.
    """

    round: int
    moves: int
    """How many moves have been made in the round."""
    chance: float


def exact_chances(replay: Replay) -> Iterator[ExactChance]:
    for step in walk(replay):
        if step.position.stock or not is_exact(view := view_of(step.match, step.seat)):
            continue
        if len(view.hand) > 1:
            winner = step.seat if max(judge([view])[0].values()) else 1 - step.seat
        else:
            winner = _winner_of_last_trick(step.position.copy())
        first, second = step.match.rounds_won
        score = (first, second + 1) if winner else (first + 1, second)
        yield ExactChance(step.round, step.number - 1, match_chance(view.rules.rounds_to_win, score))


def _winner_of_last_trick(position: Round) -> int:
    """The side that wins the round once the last cards, which leave no choice, have been played."""
    while position.result is None:
        position.apply(position.legal_actions()[0])
    return position.result.winning_side
