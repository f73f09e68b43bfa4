"""Text for people."""

import os
import re
import sys
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import TextIO

# Control characters, line and paragraph separators, the controls of bidirectional text, and surrogates.
_BEYOND_ASCII = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_ACTING = re.compile(rf"[\x00-\x1f{_BEYOND_ASCII}]")
_ACTING_IN_A_FILE = re.compile(rf"[\x00-\x08\x0b-\x1f{_BEYOND_ASCII}]")


def printable(text: str, keep: str = "") -> str:
    r"""Spell out whatever a terminal would act on, except the characters in `keep`.

    >>> print(printable("ñ\x1b[2J"))
    ñ\x1b[2J
    """
    return _ACTING.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def defused(text: str) -> str:
    r"""For a log: a question mark for whatever a terminal would act on, except tabs and newlines.

    >>> defused("ñ\x9b2J\u202e\n")
    'ñ?2J?\n'
    """
    return _ACTING_IN_A_FILE.sub("?", text)


def cut(text: str, size: int) -> str:
    """At most `size` bytes of UTF-8, in whole characters."""
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")


def duration(seconds: float) -> str:
    """
    >>> duration(0.25), duration(11), duration(300), duration(9000)
    ('250 ms', '11 s', '5 min', '2.5 h')
    """
    for limit, unit, size in ((1, "ms", 0.001), (120, "s", 1), (7200, "min", 60), (172_800, "h", 3600)):
        if seconds < limit:
            return f"{round(seconds / size, 1):g} {unit}"
    return f"{seconds / 86_400:.1f} days"


def mebibytes(size: int) -> str:
    """
    >>> mebibytes(2**31), mebibytes(2**19)
    ('2,048 MiB', '0.5 MiB')
    """
    return f"{round(size / 2**20, 2):,.10g} MiB"


def utc(seconds: float, timespec: str = "seconds") -> str:
    """
    >>> utc(86400.25), utc(86400.25, "milliseconds")
    ('1970-01-02 00:00:00 UTC', '1970-01-02 00:00:00.250 UTC')
    """
    return datetime.fromtimestamp(seconds, UTC).isoformat(" ", timespec).replace("+00:00", " UTC")


def count(number: int, noun: str) -> str:
    """
    >>> count(1, "match"), count(2000, "match"), count(3, "bot"), count(2, "crash")
    ('1 match', '2,000 matches', '3 bots', '2 crashes')
    """
    return f"{number:,} {noun}" + (
        "" if number == 1 else "es" if noun.endswith(("ch", "sh", "s", "x")) else "s"
    )


def listed(names: Sequence[str], most: int) -> str:
    """
    >>> listed("ab", 2), listed("abcde", 2)
    ('a, b', 'a, b and 3 more')
    """
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


TIME_IS_SHORT = "the turn's time is nearly up, and "
"""How the stdio bridge begins its warning about a silent program. A timeout quotes the rest."""


def with_cure(failure: str, cure: str) -> str:
    return f"{failure}\nCure: {cure}" if cure else failure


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


def alphabetical(name: str) -> tuple[str, str]:
    """A key by which case and accents decide only between names that are otherwise the same.

    >>> sorted(["Zoë", "Álvaro", "ana", "Alvaro"], key=alphabetical)
    ['Alvaro', 'Álvaro', 'ana', 'Zoë']
    """
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), name
