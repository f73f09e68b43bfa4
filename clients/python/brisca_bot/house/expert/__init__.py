"""The built-in bot `house:expert`, which chooses its cards with a neural network.

Late in a round it also simulates the rest of the round for each card, and it solves the last tricks of a
two-player round exactly. It always shows the Black Hand if it can, and otherwise makes any exchange that is
allowed. docs/testing-a-bot.md describes each part.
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
"""The number of guesses at the hidden cards for which the bot simulates the rest of the round.

With two players and four cards in the stock, this covers every possibility.
"""
_TRUST_IN_PLAYOUTS = 0.8
"""The weight of the simulated results in a move's value. The neural network's estimate gets the rest.

The simulations assume that every seat plays like this bot, whereas the network takes account of how the other
seats have really played.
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
    """Return the number of seconds that the bot may think about this move.

    It is a small share of the time that is left, so that the reply has time to reach the referee.
    """
    return math.inf if clock is None else (clock.move_ms / 3 + clock.bank_ms / 30) / 1000
