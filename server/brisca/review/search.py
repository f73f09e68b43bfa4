"""Searches the conditions and choices for the change of card that gains most on some of a bot's turns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from brisca.review.turn_table import NO_CARD, TurnTable

_MOST_CONDITIONS = 3
_BEAM = 32
"""How many of the best sets of conditions of one length are tried with one more."""
_PRICE_OF_A_CONDITION = 0.04
"""Each condition lowers a rule's score by this share, so that short rules are preferred."""
_CAUTION = 2
"""A rule's score is its gain less this many standard errors, so that a few lucky turns do not win."""

Mask = NDArray[np.bool_]


class Rule(NamedTuple):
    """A change of card, given by the numbers of its conditions and of its choice in one `TurnTable`."""

    conditions: tuple[int, ...]
    choice: int


class RuleSearch:
    """Finds rules one after another, each as if the bot followed those that have been adopted.

    Where two rules apply, the one that was pasted higher decides. An author may paste each below the last or
    each at the very top, so a rule is scored in both orders, and gets the lower score.
    """

    def __init__(self, table: TurnTable, searched: Mask) -> None:
        """The search reads only the `searched` turns."""
        self.table = table
        self._searched = searched
        self._decided = np.zeros(len(table.played), np.bool_)
        self._if_latest_decides = table.played.copy()
        self._open_choices = np.ones(table.picks.shape[1], np.bool_)
        self.score, self.best = self._search()

    def changed_turns(self, rule: Rule) -> Mask:
        """The turns on which the rule would change the card, if it is pasted below the adopted ones."""
        changes: Mask = self.table.picks[:, rule.choice] != self.table.played
        return changes & self._applies(rule) & ~self._decided

    def adopt(self, rule: Rule) -> None:
        applies = self._applies(rule)
        self._if_latest_decides[applies] = self.table.picks[applies, rule.choice]
        self._decided |= applies
        self.score, self.best = self._search()

    def reject(self, rule: Rule) -> None:
        """Look for no other rule with the same choice, because the next best would be nearly the same."""
        self._open_choices[rule.choice] = False
        self.score, self.best = self._search()

    def _applies(self, rule: Rule) -> Mask:
        has_card: Mask = self.table.picks[:, rule.choice] != NO_CARD
        return has_card & self.table.holds[:, list(rule.conditions)].all(axis=1)

    def _gains(self) -> NDArray[np.float32]:
        """The gains in each of the two orders, and the first ones squared, by searched turn and choice."""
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
