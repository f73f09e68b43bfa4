"""A review's figures and moves as the terminal and the pages both say them."""

from brisca.review.moves import JudgedMove
from brisca.review.summary import Pattern
from brisca.rules import Action, ActionKind
from brisca.rules.cards import spell
from brisca.stats.scores import Interval

METHOD = (
    "A move's cost is the chance of winning its round that the best move had over it, judged from what its "
    "seat could see. An exact cost is against perfect play. The others are a network's estimates, which may "
    "be wrong in any one move."
)


def share(figure: float) -> str:
    """
    >>> share(0.0412), share(1)
    ('4.1%', '100%')
    """
    return f"{figure:.1%}".replace("100.0", "100")


def with_interval(score: Interval) -> str:
    return f"{share(score.mean)} of its matches (95% interval {share(score.low)} to {share(score.high)})"


def frequency(pattern: Pattern, rounds: int) -> str:
    times = pattern.moves / rounds
    often = f"{times:.1f} times a round" if times >= 0.2 else f"once in {1 / times:,.0f} rounds"
    return f"{often}, {share(pattern.cost / pattern.moves)} each{', exactly' * pattern.exact}"


def in_words(move: JudgedMove) -> str:
    view = move.view
    table = f"after {spell(view.table)}" if view.table else "to lead"
    return (
        f"{share(move.cost)}{' exactly' * move.exact}: {_named(move.played)} from {spell(view.hand)}, "
        f"{table}, with {view.trump!s} as trumps. Better: {_named(move.better)}."
    )


def _named(action: Action) -> str:
    return (
        str(action) if action.kind == ActionKind.PLAY else "the exchange" if action.card else "the Black Hand"
    )
