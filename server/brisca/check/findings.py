"""What a check can find. Texts read on from the bot's name."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Literal["passed", "failed", "skipped"]
    text: str
    cure: str = ""
    output: str = ""
    """The last lines that a launched bot had printed when it failed."""


class Failed(Exception):
    """`cure` is None to take that of the check which it failed, and empty where the cause is unknown."""

    def __init__(self, text: str, cure: str | None = None) -> None:
        super().__init__(text)
        self.cure = cure


class Crashed(Failed):
    """The bot's own code failed, so the cause is in its last words and need not lie in the protocol."""


class Skipped(Exception):
    """The check can say nothing about this bot."""
