"""Defines match ids such as "1-2-17a", which name the two entrants and the deal that they play."""

import re
from typing import NamedTuple, Self

_LEGS = ("", "a", "b")
_NUMBER = r"([1-9][0-9]{0,9})"
_ID = re.compile(rf"(?:t{_NUMBER}-)?{_NUMBER}-{_NUMBER}-{_NUMBER}([ab]?)")


class MatchId(NamedTuple):
    """Identifies a match by its tournament, the numbers of its two entrants, and the number of its deal.

    Sorting ids gives the order of the schedule. A duplicate deal is played twice with the sides swapped:
    `leg` is 1 or 2 for those two matches, and 0 for any other match. The text form has a prefix such as "t3-"
    unless the tournament is number 1, because one connection to an arena may play in several tournaments.

    >>> str(MatchId(1, 1, 2, 17, 1)), MatchId.parse("t3-1-2-17")
    ('1-2-17a', MatchId(tournament=3, first=1, second=2, deal=17, leg=0))
    """

    tournament: int
    first: int
    second: int
    deal: int
    leg: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _ID.fullmatch(text)
        if not found:
            raise ValueError(f"{text!r} is not a match id, which looks like 1-2-17a")
        tournament, first, second, deal, leg = found.groups()
        return cls(int(tournament or 1), int(first), int(second), int(deal), _LEGS.index(leg))

    @property
    def deal_id(self) -> str:
        prefix = "" if self.tournament == 1 else f"t{self.tournament}-"
        return f"{prefix}{self.first}-{self.second}-{self.deal}"

    def __str__(self) -> str:
        return self.deal_id + _LEGS[self.leg]
