"""The round robin, which is the default format."""

import itertools
from collections.abc import Iterator, Sequence
from math import ceil, comb

from brisca.config.spec import Entrant
from brisca.formats.base import Format, Pair

_SMALL_FIELD = 16
_LARGEST_GROUP = 32


class RoundRobin(Format):
    """The format in which every bot plays every other."""

    @staticmethod
    def takes_references(stage: int) -> bool:
        """Return True only for the first stage, because reference bots never advance to a later one.

        Reference bots are the fixed opponents that the other entrants are measured against.
        """
        return stage == 0

    def count_fixed_pairs(self) -> int:
        return comb(len(self.entrants), 2)

    def fixed_pairs(self) -> Iterator[Pair]:
        launched = [entrant for entrant in self.entrants if not entrant.spec.remote]
        if len(launched) < len(self.entrants):
            yield from (
                pair for pair in _in_rounds(self.entrants) if pair[0].spec.remote or pair[1].spec.remote
            )
        if len(launched) <= _SMALL_FIELD:
            yield from _in_rounds(launched)
            return
        # The launched bots are split into groups, and one group plays another at a time. The processes of
        # those two groups keep running, and a bot's short pairings are played together so that its turns can
        # be sent in batches.
        size = min(ceil(len(launched) / 2), _LARGEST_GROUP)
        groups = [launched[start : start + size] for start in range(0, len(launched), size)]
        for group in groups:
            yield from itertools.combinations(group, 2)
        for index, group in enumerate(groups):
            for later in reversed(groups[index + 1 :]):
                yield from itertools.product(group, later)


def _in_rounds(entrants: Sequence[Entrant]) -> Iterator[Pair]:
    """Yield every pair by the circle method, so that each bot has one pairing before any has its next."""
    circle: list[Entrant | None] = [*entrants, *[None] * (len(entrants) % 2)]
    for _ in range(len(circle) - 1):
        for first, second in zip(circle[: len(circle) // 2], reversed(circle), strict=False):
            if first and second:
                yield first, second
        circle.insert(1, circle.pop())
