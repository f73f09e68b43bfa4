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

# The networks are loaded on import, because the time to start is not on the bot's clock.
_NETWORKS = {players: load(Path(__file__).with_name(f"players{players}.npz")) for players in (2, 4)}
_SEARCH_FROM_STOCK = 4
_WORLDS = 120
"""How many placings of the hidden cards are played out. With two players and a stock of four, that is all."""
_TRUST_IN_PLAYOUTS = 0.8
"""The weight of the playouts in a move's value. The network's own opinion gets the rest.

Playouts assume that every seat is an expert, while the network has noticed if one is not.
"""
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
    """The time that this move may take.

    It is a small share of the clock, so that the reply has time to reach the referee.
    """
    return math.inf if clock is None else (clock.move_ms / 3 + clock.bank_ms / 30) / 1000
