"""Prints the output of `brisca review` to standard output."""

import shlex

from brisca.cli.render.columns import Column, print_columns, print_wrapped, shown
from brisca.review.moves import JudgedMove
from brisca.review.summary import PHASES, Review
from brisca.review.words import METHOD, about_advice, all_code, effect, in_words, share, with_interval
from brisca.text import count


def print_review(review: Review, replay_command: str) -> None:
    def print_move(move: JudgedMove, indent: str) -> None:
        print_wrapped(in_words(move), indent)
        print(shown(f"{indent}  {replay_command} {shlex.quote(move.match_id)} --turn {move.turn}"))

    sample = f", sampled from {review.sampled_from:,}" if review.matches < review.sampled_from else ""
    print_wrapped(
        f"{review.bot}: {count(review.matches, 'match')}{sample}, with {count(review.rounds, 'round')}"
    )
    print_wrapped(f"It won {with_interval(review.score)}.")
    where = " of the sampled matches" if sample else ""
    print_wrapped(
        f"With the luck of the cards taken out{where}, it won {with_interval(review.corrected_score)}."
    )
    print()
    print_wrapped(f"In an average round it gives away {share(review.given_away)} of a win.")
    print_columns(
        [
            Column("Phase", [phase.replace("_", " ") for phase in PHASES], text=True),
            Column("Cards in the stock", list(PHASES.values()), text=True),
            Column("Given away", list(map(share, review.phases.values()))),
            Column(
                "Judged",
                ["exactly" if phase in review.exact_phases else "by estimate" for phase in PHASES],
                text=True,
            ),
        ]
    )
    print("\nHow to make it stronger")
    print_wrapped(about_advice(review))
    for number, advice in enumerate(review.advice, 1):
        print()
        print_wrapped(f"{number}. {advice.change.text}", "  ")
        print_wrapped(f"{effect(advice)} For example:", "     ")
        print_move(advice.examples[0], "     ")
    if review.advice:
        print(f"\nThe code for all the changes\n\n{all_code(review)}", end="")
    if review.worst:
        print("\nIts worst moves")
    for move in review.worst:
        print_move(move, "  ")
    print()
    print_wrapped(METHOD)
