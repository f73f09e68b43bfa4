"""Prints remarks for the user, and copes with a pipe whose reader has gone."""

import os
import sys
from typing import TextIO

from brisca.safe_text import printable


def say(message: str) -> None:
    """Print a line for the user on standard error, which leaves standard output to the results."""
    try:
        print(printable(message, keep="\n"), file=sys.stderr, flush=True)
    except BrokenPipeError:  # The work goes on, though nobody reads about it.
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send the rest of a stream nowhere. Python would fail again, and say so, as it flushes at exit."""
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
