"""`house:random`: every legal action is equally likely."""

from brisca.rules import Action
from brisca_bot.turn import Turn


def choose(turn: Turn) -> Action:
    actions = turn.legal_actions
    return actions[0] if len(actions) == 1 else turn.rng.choice(actions)
