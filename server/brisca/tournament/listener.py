"""What a running tournament tells whoever started it."""

from collections.abc import Sequence
from dataclasses import dataclass

from brisca.config.options import Listening
from brisca.records.folder import Folder
from brisca.records.packing import Result


@dataclass
class Progress:
    """The runner keeps it up to date."""

    stored: int
    scheduled: int
    bots: int
    bot_has_terminal: bool
    may_stop_early: bool = False
    score: str = ""
    """A duel's, in one line."""


class ProgressListener:
    """Each method does nothing, unless a subclass gives it something to do."""

    def say(self, message: str) -> None:
        """A line for the user."""

    def invite(self, names: Sequence[str], listening: Listening, folder: Folder) -> None:
        """These remote bots may now connect."""

    def begin(self, progress: Progress) -> None:
        """The bots have been tried, and play starts."""

    def committed(self, results: Sequence[Result]) -> None:
        """These are on disk."""

    def before_interruption(self) -> None:
        """The user has pressed Ctrl-C. The referee plays on until this returns, and is then stopped."""

    def end(self, *, finished: bool) -> None:
        """Play is over, or has been cut short."""
