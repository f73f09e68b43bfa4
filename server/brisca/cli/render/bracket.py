"""Prints the rounds of a knockout or Swiss stage to standard output."""

from collections.abc import Sequence

from rich.cells import cell_len

from brisca.cli.render.columns import Column, fitted, print_columns, shown, window_width
from brisca.figures import DECIDED_BY
from brisca.formats.chart import THIRD_PLACE, ShownPairing, ShownRound

_WIDEST_NAME = 20


def print_bracket(rounds: Sequence[ShownRound]) -> None:
    """Print a knockout's bracket as a tree from left to right. Print nothing if it is too wide to fit."""
    rounds = [round for round in rounds if round.name != THIRD_PLACE]
    if not rounds or not rounds[0].pairings[0].bots[0]:
        return
    entered = [
        f"{seed} {bot}" if bot else "bye"
        for pairing in rounds[0].pairings
        for seed, bot in zip(pairing.seeds, pairing.bots, strict=True)
    ]
    columns = [entered, *([pairing.winner or "?" for pairing in round.pairings] for round in rounds)]
    widths = [min(max(cell_len(shown(name)) for name in column), _WIDEST_NAME) for column in columns]
    if sum(widths) + 5 * len(rounds) > window_width():
        return
    top, bottom, upright, branch, line = "┐┘│├─" if shown("┐") == "┐" else "++|+-"
    lines = [""] * (2 * len(entered) - 1)
    for depth, (column, width) in enumerate(zip(columns, widths, strict=True)):
        step = 2**depth
        lead_in = f"{line} " if depth else ""
        for row in range(len(lines)):
            place, offset = divmod(row + 1 - step, 2 * step)
            if place >= 0 and not offset:
                joint = f" {line}{bottom if place % 2 else top}" if depth < len(rounds) else ""
                cell = lead_in + fitted(column[place], width) + joint
            else:
                between = place >= 0 and not place % 2 and depth < len(rounds)
                joint = (branch if offset == step else upright) if between else " "
                cell = " " * (len(lead_in) + width + 2) + joint
            lines[row] += cell
    print("", *(text.rstrip() for text in lines), sep="\n")


def print_pairings(rounds: Sequence[ShownRound]) -> None:
    """Print who plays whom in each knockout or Swiss round, with the winner of each pair named first.

    Pairs whose bots are not yet known are left out.
    """
    rows = [
        (round.name, *_cells(pairing))
        for round in rounds
        for pairing in round.pairings
        if all(pairing.bots) or pairing.decided_by
    ]
    if rows:
        print()
        headings = ("Round", "Bot", "Matches", "Opponent", "Result")
        print_columns(
            [Column(heading, cells, text=True) for heading, *cells in zip(headings, *rows, strict=True)]
        )


def _cells(pairing: ShownPairing) -> tuple[str, str, str, str]:
    order = -1 if pairing.winner and pairing.winner == pairing.bots[1] else 1
    bot, opponent = pairing.bots[::order]
    if not opponent:
        return bot or "", "", "", "bye"
    result = (
        f"won {DECIDED_BY[pairing.decided_by]}".strip() if pairing.winner and pairing.decided_by else "level"
    )
    score = "{}-{}".format(*pairing.won[::order])
    return bot or "", score, opponent, result if pairing.decided_by else "unfinished"
