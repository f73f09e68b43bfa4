"""Where results go: to a tournament's runner, a job's reports, a dry run or a practice session."""

from collections.abc import Sequence

from brisca.config.spec import Entrant
from brisca.records.packing import PackedMatch
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Leg


class ResultSink:
    """Each method does nothing, unless a subclass gives it something to do."""

    bench: Bench

    @property
    def behind(self) -> bool:
        """Whether results are piling up, so that no new match should start."""
        return False

    def started(self) -> None:
        """A match has been dealt."""

    def report(self, leg: Leg) -> None:
        """A match that was refereed in this process is over."""

    def take(self, matches: Sequence[PackedMatch]) -> None:
        """A worker has finished these matches, which are whole deals."""

    def note_version(self, entrant: Entrant, version: str) -> None:
        """The bot's Hello gave this version."""

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        """Nothing is left to play but the matches of these absent bots. With no names, that is over."""
