"""Every bot meets every other."""

import itertools
from collections.abc import Iterable, Iterator
from math import comb

from brisca.formats.base import Format, Pair, Wins

_BLOCK = 32


class RoundRobin(Format):
    def scheduled_matches(self) -> int:
        return self.matches * comb(len(self.entrants), 2)

    def phases(self, wins: Wins) -> Iterator[Iterable[Pair]]:
        pairs = itertools.chain(self._with_a_remote_bot(), self._of_launched_bots())
        yield (pair for pair in pairs if self.may_meet(pair[0].spec, pair[1].spec))

    def _with_a_remote_bot(self) -> Iterator[Pair]:
        """Neighbours first, so that every bot has matches from the start."""
        entrants = self.entrants
        for distance in range(1, len(entrants)) if any(one.spec.remote for one in entrants) else ():
            pairs = zip(entrants, entrants[distance:], strict=False)
            yield from (pair for pair in pairs if pair[0].spec.remote or pair[1].spec.remote)

    def _of_launched_bots(self) -> Iterator[Pair]:
        """Group against group, so that a bounded pool of processes stays warm."""
        launched = [entrant for entrant in self.entrants if not entrant.spec.remote]
        groups = [launched[start : start + _BLOCK] for start in range(0, len(launched), _BLOCK)]
        for index, group in enumerate(groups):
            yield from itertools.combinations(group, 2)
            for later in reversed(groups[index + 1 :]):
                yield from itertools.product(group, later)
