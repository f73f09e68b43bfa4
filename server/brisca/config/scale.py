"""Defines how a student's win rate against a reference bot is converted into points toward their grade.

A reference bot is an opponent that the teacher chose. Its `mark` setting holds the conversion.
"""

import re
from collections.abc import Mapping
from typing import Annotated, Self

from pydantic import BeforeValidator, model_validator

from brisca.config.values import Section, amount

_EXAMPLE = '{ worth = 6, none = "50%", full = "80%" }'


def _as_share(value: object) -> float:
    # A bare number is refused, because 1 could mean 1% or 100%.
    found = (
        re.fullmatch(r"\s*([0-9]{1,3}(?:[.,][0-9]{1,6})?)\s*%\s*", value) if isinstance(value, str) else None
    )
    if not found or (percent := float(found[1].replace(",", "."))) > 100:
        raise ValueError('it must be a share of matches won, from "0%" to "100%", in quotes.')
    return percent / 100


class Scale(Section):
    """Converts a student's win rate against one of the teacher's bots into points toward the student's grade.

    A win rate of `none` or less earns nothing, and a win rate of `full` or more earns `worth` points. Between
    the two, the points rise in a straight line.
    """

    worth: Annotated[float, amount(1000)]
    none: Annotated[float, BeforeValidator(_as_share)]
    full: Annotated[float, BeforeValidator(_as_share)]

    @model_validator(mode="before")
    @classmethod
    def _is_whole(cls, value: object) -> object:
        if not isinstance(value, Mapping) or len(value) < len(cls.model_fields):
            raise ValueError(f"it must have three keys, as in {_EXAMPLE}.")
        return value

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.none >= self.full:
            raise ValueError(f"`none` must be below `full`, as in {_EXAMPLE}.")
        return self

    def points(self, share: float) -> float:
        """Return the points that are earned by winning this share of the matches, from 0 to 1.

        >>> scale = Scale(worth=6, none="50%", full="75%")
        >>> [scale.points(share) for share in (0.4, 0.5, 0.625, 0.75, 1)]
        [0.0, 0.0, 3.0, 6.0, 6.0]
        """
        return self.worth * min(max((share - self.none) / (self.full - self.none), 0), 1)
