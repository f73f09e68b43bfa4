"""Takes a bot out of play ("benches" it) after too many timeouts, crashes or outages in a row."""

from collections import Counter
from collections.abc import Callable, Mapping

from brisca.config.spec import Entrant


class Bench:
    """Records which entrants are benched (out of play), and counts each entrant's failures in a row."""

    def __init__(
        self, after: int, reasons: Mapping[int, str], changed: Callable[[Entrant, str | None], None]
    ) -> None:
        """Take a bot out of play ("bench" it) after `after` failures in a row, or never if `after` is 0.

        `reasons` maps the number of each entrant that is already benched to the reason why. `changed` is
        called with the reason when a bot is benched, and with None when it returns to play.
        """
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
        """Count a timeout, crash or disconnection, and take the bot out of play after too many in a row.

        `what` describes the failure, and becomes part of the reason that is recorded.
        """
        self._setbacks[entrant.number] += 1
        if 0 < self._after <= self._setbacks[entrant.number]:
            self.add(
                entrant, what if self._after == 1 else f"{self._after} failures in a row, the last {what}"
            )

    def played_out(self, entrant: Entrant) -> None:
        """Reset the bot's count of failures in a row, because it has played a match to its end."""
        self._setbacks.pop(entrant.number, None)

    def came_back(self, entrant: Entrant) -> None:
        """Put a bot that had been taken out of play back into play, because it has returned.

        Its count of failures is not reset until it plays a match to the end, so one more failure takes it out
        again.
        """
        if self.reasons.pop(entrant.number, None) is not None:
            self._changed(entrant, None)
