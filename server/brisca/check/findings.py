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
    """Without a cure of its own, it gets the cure of the check that it failed."""

    def __init__(self, text: str, cure: str = "") -> None:
        super().__init__(text)
        self.cure = cure


class Skipped(Exception):
    """The check can say nothing about this bot."""
