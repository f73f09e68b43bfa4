"""Validates bots' names, and looks up a bot by its name."""

import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches

from brisca.config.spec import Entrant
from brisca.config.values import LONGEST_NORMALISED, as_text, shown
from brisca.errors import UsageError
from brisca.safe_text import printable

MOST_NAME = 64
_NAMES_LISTED = 12


def name_key(name: str) -> str:
    """Return a key for comparing names, which ignores case and differences of Unicode form.

    >>> name_key("JOSE\u0301") == name_key("josé")
    True
    """
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name[:LONGEST_NORMALISED]).casefold())


def find_entrant(entrants: Sequence[Entrant], name: str) -> Entrant | None:
    return next((entrant for entrant in entrants if name_key(entrant.name) == name_key(name)), None)


def entrant_named(entrants: Sequence[Entrant], name: str) -> Entrant:
    if found := find_entrant(entrants, name):
        return found
    names = {name_key(entrant.name): entrant.name for entrant in entrants}
    if len(names) <= _NAMES_LISTED:
        cure = f"The bots are {', '.join(names.values())}."
    elif close := get_close_matches(name_key(name), names):
        cure = f"Did you mean {' or '.join(names[key] for key in close)}?"
    else:
        cure = "`brisca standings` lists the bots."
    raise UsageError(f"no bot in this tournament is named {name}. {cure}")


def as_name(value: object) -> str:
    name = _as_typed(as_text(value)).strip()
    if not 1 <= len(name) <= MOST_NAME:
        raise ValueError(f"a name has 1 to {MOST_NAME} characters.")
    if any(map(_barred, name)):
        raise ValueError("a name cannot hold a slash or a control character.")
    if name in (".", ".."):
        raise ValueError("a name cannot be . or .., which stand for folders.")
    return name


def check_name(name: str) -> str:
    """Validate a bot's name, and return it in Unicode's composed form, without surrounding spaces.

    Raises UsageError if the name is not allowed.
    """
    try:
        return as_name(name)
    except ValueError as error:
        raise UsageError(f"{shown(name)} will not do: {error}") from None


def _as_typed(text: str) -> str:
    """Normalise text to what a keyboard would produce: ordinary spaces and composed accents.

    Pasted text can hold no-break spaces and separate accents, which nobody could type to find the bot.
    """
    composed = unicodedata.normalize("NFC", text[:LONGEST_NORMALISED])
    return "".join(" " if unicodedata.category(char) == "Zs" else char for char in composed)


def _barred(char: str) -> bool:
    return char in "/\\" or printable(char) != char


def derived_name(text: str, suffix: str = "") -> str:
    r"""Make a valid bot name from any text, such as a file's name, and append `suffix` to it.

    >>> derived_name("a\\b", "-2"), derived_name("..")
    ('a_b-2', 'bot')
    """
    name = "".join("_" if _barred(char) else char for char in _as_typed(text))
    name = name.strip()[: MOST_NAME - len(suffix)].strip()
    return ("bot" if name in ("", ".", "..") else name) + suffix
