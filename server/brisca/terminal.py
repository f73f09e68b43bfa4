"""Prints remarks for the user, and copes with a pipe whose reader has gone."""

import os
import sys
from typing import TextIO

from brisca.safe_text import printable


def say(message: str) -> None:
    """Print a line for the user on standard error, which leaves standard output to the results."""
    try:
        print(printable(message, keep="\n"), file=sys.stderr, flush=True)
    except BrokenPipeError:  # The work should continue even if nobody is reading the messages.
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Redirect a stream to the null device, after its pipe has broken.

    Otherwise Python would fail again when it flushes the stream at exit, and would print that error.
    """
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
