"""What a way of playing deals reports to."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from brisca.tournament.schedule import Entry, Leg


class Bench:
    """The bots that play no more, and how near each of the others is to it."""

    def __init__(
        self, after: int, reasons: Mapping[int, str], changed: Callable[[Entry, str | None], None]
    ) -> None:
        """`changed` gets the reason when a bot is benched, and None when it leaves the bench."""
        self.reasons = dict(reasons)
        self.setbacks: Counter[int] = Counter()
        self._after = after
        self._changed = changed

    def __contains__(self, entry: Entry) -> bool:
        return entry.number in self.reasons

    def add(self, entry: Entry, reason: str) -> None:
        if entry not in self:
            self.reasons[entry.number] = reason
            self._changed(entry, reason)

    def setback(self, entry: Entry, what: str) -> None:
        self.setbacks[entry.number] += 1
        if 0 < self._after <= self.setbacks[entry.number]:
            self.add(entry, what if self._after == 1 else f"{self._after} failures in a row, the last {what}")

    def played_out(self, entry: Entry) -> None:
        self.setbacks.pop(entry.number, None)

    def came_back(self, entry: Entry) -> None:
        """Its setbacks stand until it plays a match out, so one more benches it again."""
        if self.reasons.pop(entry.number, None) is not None:
            self._changed(entry, None)


class ResultSink(Protocol):
    @property
    def bench(self) -> Bench: ...

    @property
    def behind(self) -> bool:
        """Whether results are piling up, so that no new match should start."""

    def report(self, deal: Sequence[Leg]) -> None:
        """A deal is over, in each of its pairing's lanes."""

    def note_version(self, entry: Entry, version: str) -> None: ...

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        """Nothing is left to play but the matches of these absent bots."""
