"""Searches for the rule of the form "when these conditions hold, play that card" that helps a bot most."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brisca.review.turn_table import NO_CARD, TurnTable

_MOST_CONDITIONS = 3
_BEAM = 32
"""The width of the beam search for advice of the form "when these conditions are true, play that card".

At each step, this many of the best sets of conditions are kept and extended by one more condition.
"""
_PRICE_OF_A_CONDITION = 0.04
"""The penalty for complexity in advice of the form "when these conditions are true, play that card".

Each condition lowers the advice's score by this fraction, so that short advice is preferred.
"""
_CAUTION = 2
"""The number of standard errors that are subtracted from the estimated benefit of a piece of advice to score
it.

This keeps the search from choosing advice that only did well on a few lucky turns.
"""

Mask = NDArray[np.bool_]


class Rule(NamedTuple):
    """A candidate piece of advice, of the form "when all these conditions hold, play that card".

    `conditions` holds column indexes of `TurnTable.holds`. `choice` is a column index of `TurnTable.picks`,
    and stands for a way to pick a card, such as "the lowest trump".
    """

    conditions: tuple[int, ...]
    choice: int


class RuleSearch:
    """Finds rules of the form "when these conditions hold, play that card" that would improve a bot.

    `best` is the best rule that is left. After the caller accepts it with `adopt`, the search goes on as if
    the bot followed it.

    If two rules apply to a turn, the one that is higher in the bot's code decides. An author may paste each
    new rule below the earlier ones or above them, so a rule is scored in both orders and gets the lower
    score.
    """

    def __init__(self, table: TurnTable, searched: Mask) -> None:
        """Start a search for rules of the form "when these conditions are true, play that card", and find the
        best one.

        `table` has a row for each of the bot's turns, and `searched` is True for the rows that the search may
        learn from.
        """
        self.table = table
        self._searched = searched
        self._decided = np.zeros(len(table.played), np.bool_)
        self._if_latest_decides = table.played.copy()
        self._open_choices = np.ones(table.picks.shape[1], np.bool_)
        self.score, self.best = self._search()

    def changed_turns(self, rule: Rule) -> Mask:
        """Return a mask that is True for each turn on which following `rule` would make the bot play a
        different card.

        A rule says "when these conditions are true, play that card". Turns that are covered by a rule already
        accepted with `adopt` are False, because the earlier rule takes priority.
        """
        changes: Mask = self.table.picks[:, rule.choice] != self.table.played
        return changes & self._applies(rule) & ~self._decided

    def adopt(self, rule: Rule) -> None:
        applies = self._applies(rule)
        self._if_latest_decides[applies] = self.table.picks[applies, rule.choice]
        self._decided |= applies
        self.score, self.best = self._search()

    def reject(self, rule: Rule) -> None:
        """Discard `rule`, a candidate piece of advice on which card to play, and search for the next best.

        Every other candidate that names the same card, such as "the lowest trump", is discarded too, because
        it would be nearly the same advice.
        """
        self._open_choices[rule.choice] = False
        self.score, self.best = self._search()

    def _applies(self, rule: Rule) -> Mask:
        has_card: Mask = self.table.picks[:, rule.choice] != NO_CARD
        return has_card & self.table.holds[:, list(rule.conditions)].all(axis=1)

    def _gains(self) -> NDArray[np.float32]:
        """Return how much each way to pick a card, such as "the lowest trump", would raise a bot's chance of
        winning.

        The result has a row for each turn. The search advises rules that the bot's author pastes into the
        bot's code, where the first rule that applies picks the card. The columns therefore form three blocks,
        each with a column for every way to pick a card. They hold the gain if a new rule is pasted below the
        rules already advised, the gain if it is pasted above them, and the square of the first gain.
        """
        rows = self._searched
        chances, picks = self.table.chances[rows], self.table.picks[rows]
        after, usable = np.take_along_axis(chances, picks, axis=1), (picks != NO_CARD) & self._open_choices
        below, on_top = (
            (after - np.take_along_axis(chances, now[rows, None], axis=1)) * usable
            for now in (self.table.played, self._if_latest_decides)
        )
        below[self._decided[rows]] = 0
        return np.hstack([below, on_top, below**2])

    def _search(self) -> tuple[float, Rule]:
        gains, holds = self._gains(), self.table.holds[self._searched]

        def scores(sums: NDArray[np.float32], conditions: int) -> NDArray[np.float32]:
            below, on_top, squares = np.split(sums, 3, axis=-1)
            cautious = np.minimum(below, on_top) - _CAUTION * np.sqrt(squares)
            rounded: NDArray[np.float32] = np.round(cautious * (1 - _PRICE_OF_A_CONDITION * conditions), 2)
            return rounded

        unconditional = scores(gains.sum(axis=0), 0)
        best = float(unconditional.max()), Rule((), int(unconditional.argmax()))
        beam: list[tuple[int, ...]] = [()]
        for length in range(1, _MOST_CONDITIONS + 1):
            found: dict[tuple[int, ...], tuple[float, int]] = {}
            for conditions in beam:
                rows = holds[:, list(conditions)].all(axis=1)
                further = holds[rows]
                scored = scores(further.T.astype(np.float32) @ gains[rows], length)
                # A condition that holds on all these turns, or on none, says nothing new.
                for added in np.flatnonzero(further.any(axis=0) & ~further.all(axis=0)).tolist():
                    choice = int(scored[added].argmax())
                    found[tuple(sorted((*conditions, added)))] = float(scored[added, choice]), choice
            beam = sorted(found, key=lambda conditions: -found[conditions][0])[:_BEAM]
            if beam and found[beam[0]][0] > best[0]:
                best = found[beam[0]][0], Rule(beam[0], found[beam[0]][1])
        return best
