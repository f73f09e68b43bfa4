"""The interface through which a running tournament reports its progress to whoever started it."""

from collections.abc import Sequence
from dataclasses import dataclass

from brisca.config.options import Listening
from brisca.records.folder import Folder
from brisca.records.packing import Result


@dataclass
class Progress:
    """How far a running tournament has got, in matches. The runner updates this object as play goes on."""

    stored: int
    scheduled: int
    bots: int
    bot_has_terminal: bool
    may_stop_early: bool = False
    score: str = ""
    """The current score, as one line of text, if the tournament is a duel between two bots.

    Otherwise it is empty.
    """


class ProgressListener:
    """Receives the events of a running tournament. A subclass overrides the methods that it needs."""

    def say(self, message: str) -> None:
        """Show a message to the user."""

    def invite(self, names: Sequence[str], listening: Listening, folder: Folder) -> None:
        """Called when the named remote bots may connect, so that the user can be told how."""

    def begin(self, progress: Progress) -> None:
        """Called just before play, once the bots that the referee runs itself have been built and tested."""

    def committed(self, results: Sequence[Result]) -> None:
        """Called with match results as soon as they have been stored on disk."""

    def before_interruption(self) -> None:
        """Called when the user presses Ctrl-C. The referee plays on until this returns, and then stops."""

    def end(self, *, finished: bool) -> None:
        """Called when play ends. `finished` is False if the tournament was cut short."""
