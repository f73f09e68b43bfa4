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
    "A move's cost is how much it lowered the bot's chance of winning the round, compared with the best "
    "move. It is judged only from what the bot could see. An exact cost assumes perfect play from then on. "
    "The other costs are estimated by a neural network, which may be wrong about any one move."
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
        f"Together, these changes should add about {total} to the percentage of rounds that the bot wins. "
        f"Each change was chosen on one half of these {rounds} and measured on the other half, as if the "
        "changes above it were already made. In a Python bot, paste the code at the top of `choose`, in this "
        "order."
    )


def effect(advice: Advice) -> str:
    times = advice.times_a_round
    often = f"{times:.1f} moves a round" if times >= 0.2 else f"a move once in {1 / times:,.0f} rounds"
    gain, better = _points(advice.gain), f"{advice.better_in:.0%}"
    return f"This change gains {gain}. It replaces {often}, and is better in {better} of those cases."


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
    """Describe a move: the position, what the bot chose, what was better, and what the difference cost."""
    view = move.view
    table = f"the table had {spell(view.table)}" if view.table else "it was to lead"
    return (
        f"The bot held {spell(view.hand)}, {view.trump!s} were trumps, and {table}. It chose "
        f"{_named(move.played)}, but {_named(move.better)} was better. That cost "
        f"{'exactly' if move.exact else 'about'} {share(move.cost)}."
    )


def _named(action: Action) -> str:
    return (
        str(action) if action.kind == ActionKind.PLAY else "the exchange" if action.card else "the Black Hand"
    )
