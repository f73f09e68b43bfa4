"""`house:random`: every legal action is equally likely."""

from hashlib import blake2s

from brisca.rules import Action
from brisca_bot.turn import Turn


def choose(turn: Turn) -> Action:
    # This bot is used to measure the referee's speed, and seeding `turn.rng` for one draw would double its
    # cost.
    seen, actions = turn._seen, turn.legal_actions
    moment = b"%d %d %d %d" % (turn.seed, seen.round, len(seen.tricks), len(seen.exchanges))
    return actions[int.from_bytes(blake2s(moment).digest()[:8]) % len(actions)]
