"""Puts numbers, times and lists into words for people to read."""

import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime


def duration(seconds: float) -> str:
    """Format a length of time in the unit that suits its size.

    >>> duration(0.25), duration(11), duration(300), duration(9000)
    ('250 ms', '11 s', '5 min', '2.5 h')
    """
    for limit, unit, size in ((1, "ms", 0.001), (120, "s", 1), (7200, "min", 60), (172_800, "h", 3600)):
        if seconds < limit:
            return f"{round(seconds / size, 1):g} {unit}"
    return f"{seconds / 86_400:.1f} days"


def mebibytes(size: int) -> str:
    """Format a number of bytes in MiB, with at most two decimals.

    >>> mebibytes(2**31), mebibytes(2**19)
    ('2,048 MiB', '0.5 MiB')
    """
    return f"{round(size / 2**20, 2):,.10g} MiB"


def utc(seconds: float, timespec: str = "seconds") -> str:
    """Format a Unix timestamp as a date and time in UTC.

    >>> utc(86400.25), utc(86400.25, "milliseconds")
    ('1970-01-02 00:00:00 UTC', '1970-01-02 00:00:00.250 UTC')
    """
    return datetime.fromtimestamp(seconds, UTC).isoformat(" ", timespec).replace("+00:00", " UTC")


def count(number: int, noun: str) -> str:
    """Return the number followed by the noun, which is made plural unless the number is 1.

    >>> count(1, "match"), count(2000, "match"), count(3, "bot"), count(2, "crash")
    ('1 match', '2,000 matches', '3 bots', '2 crashes')
    """
    return f"{number:,} {noun}" + (
        "" if number == 1 else "es" if noun.endswith(("ch", "sh", "s", "x")) else "s"
    )


def listed(names: Sequence[str], most: int) -> str:
    """Join the first `most` names with commas, and say how many more there are.

    >>> listed("ab", 2), listed("abcde", 2)
    ('a, b', 'a, b and 3 more')
    """
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def alphabetical(name: str) -> tuple[str, str]:
    """Return a sort key for a name that ignores case and accents, except to break ties.

    >>> sorted(["Zoë", "Álvaro", "ana", "Alvaro"], key=alphabetical)
    ['Alvaro', 'Álvaro', 'ana', 'Zoë']
    """
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter)), name
