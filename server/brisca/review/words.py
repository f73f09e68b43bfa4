"""Formats a bot's review as English sentences, which both the terminal and the web pages show."""

import textwrap

from brisca.review.advice import Advice
from brisca.review.moves import JudgedMove
from brisca.review.summary import Review
from brisca.rules import Action, ActionKind
from brisca.rules.cards import spell
from brisca.stats.scores import Interval
from brisca.text import count

METHOD = (
    "A move's cost is the chance of winning its round that the best move had over it, judged from what its "
    "seat could see. An exact cost is against perfect play. The others are a network's estimates, which may "
    "be wrong in any one move."
)
_ENOUGH_ROUNDS = 2000
_COMMENT_WIDTH = 100


def share(figure: float) -> str:
    """Write a fraction as a percentage.

    >>> share(0.0412), share(1)
    ('4.1%', '100%')
    """
    return f"{figure:.1%}".replace("100.0", "100")


def with_interval(score: Interval) -> str:
    return f"{share(score.mean)} of all its matches (95% interval {share(score.low)} to {share(score.high)})"


def about_advice(review: Review) -> str:
    """Return the text that introduces a review's list of advice, or that is shown instead if there is no
    advice.
    """
    rounds = count(review.rounds, "round")
    if not review.advice:
        more = " More rounds can show smaller gains." if review.rounds < _ENOUGH_ROUNDS else ""
        return f"In these {rounds}, no simple change has a gain that is clearly above zero.{more}"
    total = _points(sum(advice.gain for advice in review.advice))
    return (
        f"Following all of this should add about {total} to the percentage of rounds that the bot wins. Each "
        f"change was chosen on one half of these {rounds} and measured on the other, as if those above it "
        "were already made. In a Python bot, paste the code at the top of `choose`, in this order."
    )


def effect(advice: Advice) -> str:
    times = advice.times_a_round
    often = f"{times:.1f} moves a round" if times >= 0.2 else f"a move once in {1 / times:,.0f} rounds"
    gain = _points(advice.gain)
    return f"It gains {gain}. It changes {often}, and is better in {advice.better_in:.0%} of those."


def all_code(review: Review) -> str:
    """The code of all the advice, indented for the body of a function, with a comment above each part."""
    parts = [
        textwrap.fill(
            f"{number}. {advice.change.text}", _COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# "
        )
        + f"\n{advice.change.code}"
        for number, advice in enumerate(review.advice, 1)
    ]
    return textwrap.indent("".join(parts), "    ")


def _points(gain: float) -> str:
    return f"{100 * gain:.1f} points"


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
