"""`house:random`: every legal action is equally likely."""

from hashlib import blake2s

from brisca.rules import Action
from brisca.wire.game import ACTIONS_BY_FIELDS
from brisca_bot.turn import Turn


def choose(turn: Turn) -> Action:
    # This bot is the yardstick of speed, and seeding `turn.rng` for one draw would double its cost.
    message = turn.message
    seen, actions = message.observation, message.legal_actions
    moment = b"%d %d %d %d" % (message.seed, seen.round, len(seen.tricks), len(seen.exchanges))
    action = actions[int.from_bytes(blake2s(moment).digest()[:8]) % len(actions)]
    return ACTIONS_BY_FIELDS[action.kind, action.card]
