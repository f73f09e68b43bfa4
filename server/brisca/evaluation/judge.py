"""The chance of winning the round after each legal move, from what the seat to move can see and no more."""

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
    """That of house:master. `scripts/train_master.py` makes its weights."""
    return load(Path(__file__).with_name(f"master{players}.npz"))


def is_exact(view: View) -> bool:
    """Whether its chances are those of perfect play by both, and so each 0 or 1."""
    return view.rules.players == 2 and not view.stock_size


def judge(views: Sequence[View]) -> list[dict[Action, float]]:
    """Each view must be of the seat to move, with at least two cards in hand."""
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
        chances = dict.fromkeys(view.legal_actions, 1.0)  # A Black Hand keeps this value.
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
    """Whether playing `card` gives up the exchange for good. No other seat holds the card that it takes."""
    return card == exchange.card or view.stock_size <= view.rules.players


def _with_exchange(
    view: View, exchange: Action, before: dict[Action, float], after: dict[Card, float]
) -> dict[Action, float]:
    """The chances on a turn that allows an exchange, from the network's chances `before` and `after` it."""
    best = max(after.values())
    chances = {exchange: best}
    for card in view.hand:
        # An exchange gives a worse card for a better one, so where the network says otherwise it is wrong.
        chance, play = after.get(card, best), Action.play(card)
        chances[play] = min(chance, before[play]) if loses_exchange(view, exchange, card) else chance
    return chances


def _after(view: View, given: Card) -> View:
    hand = tuple(sorted({*view.hand, view.face_up} - {given}))
    made = Exchange(view.seat, len(view.tricks), given, view.face_up)
    return view._replace(hand=hand, face_up=given, exchanges=(*view.exchanges, made))


def _faces_black_hand(view: View) -> bool:
    """Whether the opponent is sure to hold it, which the endgame's solver does not look for."""
    if not (view.rules.black_hand and is_exact(view)):
        return False
    theirs = {*hidden.unseen(view), *hidden.known(view)[1 - view.seat]}
    return theirs == {Card.of(view.trump, number) for number in (1, 3, 12)}


def _of_plays(views: Sequence[View]) -> list[list[float]]:
    """By view and card in hand. Views that are at the same move are judged together."""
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
