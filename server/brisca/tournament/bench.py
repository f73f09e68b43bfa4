"""The bots that play no more, and how near each of the others is to that."""

from collections import Counter
from collections.abc import Callable, Mapping

from brisca.config.spec import Entrant


class Bench:
    def __init__(
        self, after: int, reasons: Mapping[int, str], changed: Callable[[Entrant, str | None], None]
    ) -> None:
        """`changed` gets the reason when a bot is benched, and None when it leaves the bench."""
        self.reasons = dict(reasons)
        self._setbacks: Counter[int] = Counter()
        self._after = after
        self._changed = changed

    def __contains__(self, entrant: Entrant) -> bool:
        return entrant.number in self.reasons

    def add(self, entrant: Entrant, reason: str) -> None:
        if entrant not in self:
            self.reasons[entrant.number] = reason
            self._changed(entrant, reason)

    def setback(self, entrant: Entrant, what: str) -> None:
        """A timeout, a crash or an outage. So many in a row bench the bot."""
        self._setbacks[entrant.number] += 1
        if 0 < self._after <= self._setbacks[entrant.number]:
            self.add(
                entrant, what if self._after == 1 else f"{self._after} failures in a row, the last {what}"
            )

    def played_out(self, entrant: Entrant) -> None:
        self._setbacks.pop(entrant.number, None)

    def came_back(self, entrant: Entrant) -> None:
        """Its setbacks stand until it plays a match out, so one more benches it again."""
        if self.reasons.pop(entrant.number, None) is not None:
            self._changed(entrant, None)
