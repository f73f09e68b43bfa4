"""The built-in bot `house:master`, which chooses its cards with a neural network and by simulating further
play.

Its network is larger than that of `house:expert`, and it infers the other seats' cards from how they played.
If it can, it shows the Black Hand (the 1, 3 and 12 of trumps), or else exchanges for the face-up card.
docs/testing-a-bot.md describes each part.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from brisca.evaluation.array_rules import Floats
from brisca.evaluation.features import describe_with_signs
from brisca.evaluation.inference import likelihoods
from brisca.evaluation.judge import best_network
from brisca.evaluation.network import worth
from brisca.evaluation.playouts import orders, outlook
from brisca.evaluation.rounds import Rounds, SteadyRounds
from brisca.rules import Action, ActionKind
from brisca_bot.turn import Turn


class _Search(NamedTuple):
    """Settings for the simulations that the bot runs before it chooses a card: how many, and how far they
    look ahead.
    """

    guesses: int
    """The number of guesses at where the hidden cards are.

    Each is weighted by how well it explains the others' plays.
    """
    plays: int
    """How many of the other seats' most recent plays are used to judge how likely a guess at the hidden cards
    is.
    """
    worlds: int
    """The largest number of guesses at the hidden cards from which the bot simulates further play."""
    turns: int
    """How many of its own turns the bot looks ahead before it stops and lets the neural network rate the
    position.
    """


# The networks are loaded on import, because the time to start is not on the bot's clock.
_NETWORKS = {players: best_network(players) for players in (2, 4)}
_TO_THE_END = 9
_SEARCHES = {
    2: {
        0: _Search(1, 1, 1, _TO_THE_END),
        2: _Search(120, 3, 120, _TO_THE_END),
        4: _Search(480, 3, 120, _TO_THE_END),
        6: _Search(720, 3, 300, _TO_THE_END),
        8: _Search(720, 3, 300, 2),
        10: _Search(480, 3, 200, 2),
    },
    4: {0: _Search(300, 9, 120, _TO_THE_END), 4: _Search(300, 9, 120, _TO_THE_END)},
}
"""How many simulations the bot runs before it chooses a card, and how far they look ahead.

The keys are the number of players, and then the number of cards left in the stock. The bot runs no
simulations when the stock has a size that is not listed.
"""
_TRUST_IN_SEARCH = 0.8
_CLEAR_LEAD = 0.15
"""The bot skips its search if the neural network rates one card this much higher than the second best.

The unit is roughly the chance of winning the round. A search would hardly ever overrule so clear a choice.
"""
_LEAST_SECONDS = 0.25
"""The bot searches only if it can spare this many seconds, which is several times what the longest search
takes.
"""


def choose(turn: Turn) -> Action:
    actions, view, clock = turn.legal_actions, turn.view, turn.clock
    if actions[-1].kind != ActionKind.PLAY or len(actions) == 1:
        return actions[-1]
    seen = SteadyRounds.seen_from(view)
    worths = worth(*_NETWORKS[view.rules.players].predict(describe_with_signs(seen)))[0]
    search = _SEARCHES[view.rules.players].get(view.stock_size)
    has_time = clock is None or (clock.move_ms + clock.bank_ms / 10) / 1000 >= _LEAST_SECONDS
    if search and (seen.solvable or (has_time and np.diff(np.sort(worths))[-1] < _CLEAR_LEAD)):
        worths += (1 if seen.solvable else _TRUST_IN_SEARCH) * (_searched(turn, seen, search) - worths)
    return actions[int(worths.argmax())]


def _searched(turn: Turn, seen: Rounds, search: _Search) -> Floats:
    """Return the value of playing each card in hand, averaged over simulations with likely guesses at the
    hidden cards.

    A value is the chance of winning the round, plus a small amount for each point of expected lead.
    """
    view, network = turn.view, _NETWORKS[seen.players]
    rng = np.random.default_rng(turn.rng.getrandbits(64))
    placings = orders(view, search.guesses, turn.rng)
    worlds = seen.imagine(view, placings)
    weights: NDArray[Any] = np.ones(len(placings))
    if len(placings) > 1:
        repeats = np.arange(len(placings)).repeat(search.guesses // len(placings))
        weights = np.bincount(repeats, likelihoods(network, view, worlds.take(repeats), search.plays, rng))
    if len(placings) > search.worlds:
        evenly = (np.arange(search.worlds) + rng.random()) / search.worlds * weights.sum()
        kept, weights = np.unique(weights.cumsum()[:-1].searchsorted(evenly), return_counts=True)
        worlds = worlds.take(kept)
    branches = worlds.branched()
    results = outlook(network, branches, np.full(len(branches.hands), view.seat), turns=search.turns)
    means: Floats = weights @ worth(results[:, 0], results[:, 1]).reshape(len(weights), -1) / weights.sum()
    return means
