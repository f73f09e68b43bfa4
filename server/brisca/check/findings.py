"""Defines the possible results of one test that `brisca check` makes of a bot.

Each message is worded to follow the bot's name in a sentence, as in "ended its stream".
"""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """The result of one check: its verdict, what happened, and a hint (`cure`) if the bot failed."""

    check: str
    verdict: Literal["passed", "failed", "skipped"]
    text: str
    cure: str = ""
    output: str = ""
    """The last lines that the bot had printed when it failed the test, if the referee started the bot itself.
    """


class Failed(Exception):
    """Raised when the bot fails a check.

    `cure` is the hint on how to fix the failure. None means that the check's usual hint is shown, and an
    empty string means that no hint is shown, because the cause is unknown.
    """

    def __init__(self, text: str, cure: str | None = None) -> None:
        super().__init__(text)
        self.cure = cure


class Crashed(Failed):
    """Raised when the bot's own code has failed, so that the cause is to be found in the bot's output."""


class Skipped(Exception):
    """Raised when a check cannot tell whether the bot passes or fails."""
