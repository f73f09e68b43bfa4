"""Makes text from users and bots safe to show in a terminal or to write to a log."""

import re

# Control characters, line and paragraph separators, the controls of bidirectional text, and surrogates.
_BEYOND_ASCII = r"\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_ACTING = re.compile(rf"[\x00-\x1f{_BEYOND_ASCII}]")
_ACTING_IN_A_FILE = re.compile(rf"[\x00-\x08\x0b-\x1f{_BEYOND_ASCII}]")


def printable(text: str, keep: str = "") -> str:
    r"""Replace control characters, except those in `keep`, with escapes, so a terminal cannot act on them.

    >>> print(printable("ñ\x1b[2J"))
    ñ\x1b[2J
    """
    return _ACTING.sub(lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], text)


def defused(text: str) -> str:
    r"""Replace each control character except tab and newline with a question mark, for writing to a log.

    >>> defused("ñ\x9b2J\u202e\n")
    'ñ?2J?\n'
    """
    return _ACTING_IN_A_FILE.sub("?", text)


def cut(text: str, size: int) -> str:
    """Truncate `text` to at most `size` bytes of UTF-8, without splitting a character."""
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")
