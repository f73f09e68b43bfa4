"""The interface of an object that receives the results of matches as they finish."""

from collections.abc import Sequence

from brisca.config.spec import Entrant
from brisca.records.packing import PackedMatch
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Leg


class ResultSink:
    """Receives finished matches and news of the bots. A subclass overrides the methods that it needs."""

    bench: Bench

    @property
    def behind(self) -> bool:
        """Whether results are piling up, so that no new match should start."""
        return False

    def started(self) -> None:
        """Called when a match has been dealt and begins."""

    def report(self, leg: Leg) -> None:
        """Receive a finished match that was refereed in this process."""

    def take(self, matches: Sequence[PackedMatch]) -> None:
        """Receive matches that a worker has finished. The matches of one deal always arrive together."""

    def note_version(self, entrant: Entrant, version: str) -> None:
        """Receive the version string that a bot sent in its Hello message."""

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        """Called when the only matches left are those of the disconnected bots in `names`.

        The referee waits up to `seconds` for them to connect. A call with empty `names` means that the wait
        is over.
        """
