"""`house:expert`: a learned judge of moves, checked by playouts late in the round, and exact at its end.

It always shows the Black Hand, or failing that exchanges. docs/testing-a-bot.md describes each part.
"""

import math
import time
from pathlib import Path

from brisca.evaluation.features import describe
from brisca.evaluation.network import load, worth
from brisca.evaluation.playouts import orders, play_out
from brisca.evaluation.rounds import Rounds
from brisca.rules import Action, ActionKind
from brisca_bot.turn import Clock, Turn

# Loaded now, because start-up is not thinking time.
_NETWORKS = {players: load(Path(__file__).with_name(f"players{players}.npz")) for players in (2, 4)}
_SEARCH_FROM_STOCK = 4
_WORLDS = 120
"""With two players and four cards in the stock, that is every world."""
_TRUST_IN_PLAYOUTS = 0.8
"""They take every seat for an expert. The rest goes to the network, which has noticed if one is not."""
_LEAST_SECONDS = 0.005


def choose(turn: Turn) -> Action:
    actions = turn.legal_actions
    if actions[-1].kind != ActionKind.PLAY or len(actions) == 1:
        return actions[-1]
    allowance = _seconds_to_spend(turn.clock)
    deadline = time.monotonic() + allowance
    view, network = turn.view, _NETWORKS[turn.rules.players]
    seen = Rounds.seen_from(view)
    worths = worth(*network.predict(describe(seen)))[0]
    if view.stock_size <= _SEARCH_FROM_STOCK and allowance >= _LEAST_SECONDS:
        results = play_out(network, seen.imagine(view, orders(view, _WORLDS, turn.rng)), deadline)
        if results is not None:
            worths += _TRUST_IN_PLAYOUTS * (results - worths)
    return actions[int(worths.argmax())]


def _seconds_to_spend(clock: Clock | None) -> float:
    """A small share, which leaves room for the step that is under way and for the reply to travel."""
    return math.inf if clock is None else (clock.move_ms / 3 + clock.bank_ms / 30) / 1000
