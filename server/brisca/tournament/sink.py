"""Where results go: to a tournament's runner, a slice's report, a dry run or a practice session."""

from collections.abc import Sequence

from brisca.config.spec import Entrant
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Leg


class ResultSink:
    bench: Bench

    @property
    def behind(self) -> bool:
        """Whether results are piling up, so that no new match should start."""
        return False

    def started(self) -> None:
        """A match has been dealt."""

    def report(self, leg: Leg) -> None:
        """A match is over."""

    def note_version(self, entrant: Entrant, version: str) -> None:
        """The bot's Hello gave this version."""

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        """Nothing is left to play but the matches of these absent bots. With no names, that is over."""
