"""Helps a searching bot: it infers the hidden cards, samples full positions, and solves the endgame."""

from random import Random

from brisca.evaluation.hidden import known, sample, unseen
from brisca.rules import Card, View

__all__ = ["known", "sample", "solve", "unseen"]


def solve(view: View) -> dict[Card, float]:
    """Map each card in hand to this side's final lead in points, if both sides then play perfectly.

    It works only with two players, once the stock is gone. The last trick adds half a point, so a card wins
    the round exactly if its lead is above 0. It plays the cards out, and does not look for a Black Hand.
    """
    from brisca.evaluation import endgame, playouts
    from brisca.evaluation.rounds import Rounds

    if view.rules.players != 2 or view.stock_size or not view.legal_actions:
        raise ValueError("only a turn of two players can be solved, and only once the stock is gone")
    after = Rounds.seen_from(view).imagine(view, playouts.orders(view, 1, Random(0))).branched()
    margins = endgame.solve(after) if after.hand_size else after.margin()
    return dict(zip(view.hand, (-margins if view.seat else margins).tolist(), strict=True))
