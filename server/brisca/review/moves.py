"""Rates each move of finished matches, using only the cards that the player could see at the time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from brisca.evaluation.judge import is_exact, judge
from brisca.match.positions import walk
from brisca.rules import Action, View, view_of
from brisca.v1.replay_pb2 import Replay


class JudgedMove(NamedTuple):
    """A move that a bot made, with the estimated chance of winning the round after each move it could have
    made.
    """

    match_id: str
    deal_key: str
    turn: str
    """The round's number and the move's number within that round, such as "2:17" for move 17 of round 2."""
    view: View
    played: Action
    better: Action
    """The legal move with the highest chance of winning the round. It may be the move that the bot made."""
    cost: float
    """The chance of winning the round after the best move, minus the chance after the move that the bot made.
    """
    chances: dict[Action, float]
    """The chance of winning the round after each legal move."""

    @property
    def exact(self) -> bool:
        return is_exact(self.view)

    def to_json(self) -> dict[str, Any]:
        return {
            "match_id": self.match_id,
            "turn": self.turn,
            "hand": list(map(str, self.view.hand)),
            "table": list(map(str, self.view.table)),
            "trump": str(self.view.trump),
            "played": str(self.played),
            "better": str(self.better),
            "cost": round(self.cost, 4),
            "exact": self.exact,
        }


def judged_moves(replays: Sequence[Replay], bot: str | None = None) -> list[JudgedMove]:
    """Rate the moves that `bot` made in these replays, or the moves of every bot if `bot` is None.

    A move is skipped if the bot held only one card, or if the referee made it for the bot after a fault.
    """
    made = []
    for replay in replays:
        for step in walk(replay):
            if (
                step.move
                and step.action
                and not step.move.substituted
                and bot in (None, replay.seats[step.seat])
            ):
                view = view_of(step.match, step.seat)
                if len(view.hand) > 1:
                    made.append((replay, f"{step.round}:{step.number}", view, step.action))
    judged = []
    for (replay, turn, view, played), chances in zip(made, judge([move[2] for move in made]), strict=True):
        best = max(chances, key=lambda action: (chances[action], action == played))
        cost = chances[best] - chances[played]
        judged.append(JudgedMove(replay.match_id, replay.deal_key, turn, view, played, best, cost, chances))
    return judged
