"""Estimates the chance of winning the round after each legal move, using only what the mover can see."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random

from brisca.evaluation import hidden
from brisca.evaluation.features import describe_with_signs
from brisca.evaluation.network import Network, load
from brisca.evaluation.playouts import orders, outlook
from brisca.evaluation.rounds import Rounds
from brisca.rules import Action, ActionKind, Card, Exchange, View


@cache
def best_network(players: int) -> Network:
    """Return the neural network of the built-in bot `house:master`.

    `scripts/train_master.py` trains its weights.
    """
    return load(Path(__file__).with_name(f"master{players}.npz"))


def is_exact(view: View) -> bool:
    """Whether `judge` solves this position exactly, so that each move's chance of winning is 0 or 1."""
    return view.rules.players == 2 and not view.stock_size


def judge(views: Sequence[View]) -> list[dict[Action, float]]:
    """Return, for each view, the chance of winning the round after each legal action.

    Each view must belong to the seat to move, and that seat must hold at least two cards.
    """
    swaps = [
        {
            action: _after(view, action.card)
            for action in view.legal_actions
            if action.card and action.kind == ActionKind.EXCHANGE
        }
        for view in views
    ]
    of_swaps = iter(_of_plays([after for swap in swaps for after in swap.values()]))
    judged = []
    for view, swap, plays in zip(views, swaps, _of_plays(views), strict=True):
        # Declaring a Black Hand wins at once, so that action keeps this value.
        chances = dict.fromkeys(view.legal_actions, 1.0)
        chances.update(zip(map(Action.play, view.hand), plays, strict=True))
        if _faces_black_hand(view):
            chances.update(dict.fromkeys(map(Action.play, view.hand), 0.0))
        for exchange, after in swap.items():
            chances.update(
                _with_exchange(view, exchange, chances, dict(zip(after.hand, next(of_swaps), strict=True)))
            )
        judged.append(chances)
    return judged


def loses_exchange(view: View, exchange: Action, card: Card) -> bool:
    """Return whether playing `card` now means that the player can never exchange a low trump for the face-up
    card.
    """
    return card == exchange.card or view.stock_size <= view.rules.players


def _with_exchange(
    view: View, exchange: Action, before: dict[Action, float], after: dict[Card, float]
) -> dict[Action, float]:
    """Return each action's chance of winning, on a turn when the player may exchange a low trump for the
    face-up card.

    `before` has a neural network's estimate for playing each card now in hand, and `after` has its estimates
    for the hand that the exchange would leave.
    """
    best = max(after.values())
    chances = {exchange: best}
    for card in view.hand:
        # An exchange gives a worse card for a better one, so the network is wrong if it rates that as a loss.
        chance, play = after.get(card, best), Action.play(card)
        chances[play] = min(chance, before[play]) if loses_exchange(view, exchange, card) else chance
    return chances


def _after(view: View, given: Card) -> View:
    hand = tuple(sorted({*view.hand, view.face_up} - {given}))
    made = Exchange(view.seat, len(view.tricks), given, view.face_up)
    return view._replace(hand=hand, face_up=given, exchanges=(*view.exchanges, made))


def _faces_black_hand(view: View) -> bool:
    """Return whether the opponent is certain to hold the Black Hand: the 1, 3 and 12 of trumps, which win at
    once.

    This needs its own check, because the exact solver for the last tricks ignores that rule.
    """
    if not (view.rules.black_hand and is_exact(view)):
        return False
    theirs = {*hidden.unseen(view), *hidden.known(view)[1 - view.seat]}
    return theirs == {Card.of(view.trump, number) for number in (1, 3, 12)}


def _of_plays(views: Sequence[View]) -> list[list[float]]:
    """Return, for each position in `views`, the chance of winning the round after playing each card in hand.

    Positions that are at the same move of a round are evaluated together, for speed.
    """
    alike = defaultdict(list)
    for place, view in enumerate(views):
        alike[view.rules.players, len(view.tricks), len(view.table)].append(place)
    found: dict[int, list[float]] = {}
    for (players, _, _), places in alike.items():
        rounds, network = Rounds.joined([_rounds(views[place]) for place in places]), best_network(players)
        if rounds.solvable:
            results = outlook(network, rounds.branched(), rounds.to_move.repeat(rounds.hand_size))
            chances = results[:, 0].reshape(len(places), -1)
        else:
            chances = network.predict(describe_with_signs(rounds))[0]
        found.update(zip(places, chances.tolist(), strict=True))
    return [found[place] for place in range(len(views))]


def _rounds(view: View) -> Rounds:
    seen = Rounds.seen_from(view)
    return seen.imagine(view, orders(view, 1, Random(0))) if is_exact(view) else seen
