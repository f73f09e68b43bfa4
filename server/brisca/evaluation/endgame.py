"""Solves the end of a two-player round exactly.

Once the stock is gone, each player can work out the other's hand, so nothing is hidden.
"""

import numpy as np

from brisca.evaluation.array_rules import BEATS, LAST_TRICK, POINTS, Floats, Ints
from brisca.evaluation.rounds import Rounds

_OTHERS = {2: np.array([[1], [0]]), 3: np.array([[1, 2], [0, 2], [0, 1]])}
"""Maps the size of a hand to a table that gives, for each card played, the indexes of the cards left."""


def solve(rounds: Rounds) -> Floats:
    """Return side 0's final lead in points in each of the rounds, if both players play perfectly from here
    on.
    """
    rows, leader, size = np.arange(len(rounds.hands)), rounds.leader, rounds.hand_size
    leading, following = rounds.hands[rows, leader, :size], rounds.hands[rows, 1 - leader, :size]
    if rounds.on_table:
        leading[:, -1] = rounds.best
    by_lead = _margins(leading, following)
    gain = by_lead[:, -1] if rounds.on_table else by_lead.max(axis=1)
    margin: Floats = rounds.points[:, 0] - rounds.points[:, 1] + np.where(leader, -gain, gain)
    return margin.astype(np.float32)


def _margins(leading: Ints, following: Ints) -> Floats:
    """Return the points that the leader gains over the follower from now on, with perfect play.

    The result has a row for each round, and a column for each card that the leader could lead.
    """
    count, size = leading.shape
    led, reply = leading[:, :, None], following[:, None, :]
    lost = BEATS[reply, led]
    gain = POINTS[led] + POINTS[reply]
    if size == 1:
        gain = gain + LAST_TRICK
    else:
        ours, theirs = leading[:, _OTHERS[size]][:, :, None], following[:, _OTHERS[size]][:, None]
        winner = np.where(lost[..., None], theirs, ours).reshape(-1, size - 1)
        loser = np.where(lost[..., None], ours, theirs).reshape(-1, size - 1)
        gain = gain + _margins(winner, loser).max(axis=1).reshape(count, size, size)
    margins: Floats = np.where(lost, -gain, gain).min(axis=2)
    return margins
