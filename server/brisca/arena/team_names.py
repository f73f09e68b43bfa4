"""Decides which names a new team may have. A name that could be mistaken for another's is refused."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import idna.core
import regex

from brisca.config.naming import check_name, name_key
from brisca.config.tournament_file import MOST_BOTS
from brisca.config.values import shown
from brisca.errors import UsageError
from brisca.house_bots import HOUSE_BOTS
from brisca.referee.requests import Refusal
from brisca.text import listed

HOUSE_PREFIX = "house:"
_TAKEN_FOR_THE_ADMIN = "Nothing was changed. For a new token, use `brisca arena bot rekey`."
_TAKEN_FOR_A_TEAM = (
    "Choose another name. If that is your team, sign in with its token, or ask the organiser for a new token."
)
# Unicode does not call the blank Braille pattern or the null notehead ignorable, but they draw nothing.
_INVISIBLE = regex.compile(r"[\p{Default_Ignorable_Code_Point}\p{Format}\u2800\U0001D159]")
_JOINERS = "\u200c\u200d"
_PART_OF_AN_EMOJI = regex.compile(
    r"(?<=\p{Extended_Pictographic})\ufe0f|(?<=[\d#*])\ufe0f(?=\u20e3)"
    r"|(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})"
)


def new_team_names(wanted: Sequence[str], registered: Iterable[str], *, by_invite: bool = False) -> list[str]:
    """Return the wanted names as they will be stored.

    UsageError or Refusal is raised if any of the names is not allowed.
    """
    if not 1 <= len(wanted) <= MOST_BOTS:
        raise UsageError(f"give 1 to {MOST_BOTS} names, not {len(wanted)}")
    names, existing = list(map(check_name, wanted)), {name_key(name): name for name in registered}
    if taken := [existing[name_key(name)] for name in names if name_key(name) in existing]:
        cure = _TAKEN_FOR_A_TEAM if by_invite else _TAKEN_FOR_THE_ADMIN
        raise Refusal("ALREADY_EXISTS", f"already registered: {listed(taken, 5)}. {cure}")
    house = {look for name in HOUSE_BOTS for look in _looks(name)}
    owners = {look: name for name in existing.values() for look in _looks(name)}
    for name in names:
        _require_visible(name)
        looks = _looks(name)
        if looks & house or any(look.startswith(_skeleton(HOUSE_PREFIX)) for look in looks):
            raise Refusal(
                "ALREADY_EXISTS", f"{shown(name)} is reserved for a house bot. Choose another name."
            )
        for other in (owners[look] for look in looks if look in owners):
            if name_key(other) == name_key(name):
                raise UsageError(f"{shown(name)} is given twice, ignoring case. Nothing was registered.")
            why = f"{shown(name)} looks too much like {shown(other)}"
            raise Refusal("ALREADY_EXISTS", f"{why}. Choose another name.")
        owners |= dict.fromkeys(looks, name)
    return names


def _require_visible(name: str) -> None:
    for found in _INVISIBLE.finditer(name):
        # Persian, Sinhala and other scripts spell with joiners, in the places that RFC 5892 allows.
        is_spelling = found[0] in _JOINERS and _changes_the_letters(name, found.start())
        if not is_spelling and not _PART_OF_AN_EMOJI.match(name, found.start()):
            raise UsageError(
                f"{shown(name)} has an invisible character, U+{ord(found[0]):04X}. Type the name without it."
            )


def _changes_the_letters(name: str, place: int) -> bool:
    try:
        return idna.core.valid_contextj(name, place)
    except ValueError:  # The character before the joiner is newer than this Python's Unicode tables.
        return False


@lru_cache(4096)
def _looks(name: str) -> frozenset[str]:
    """Return the forms of a team's name that are compared to detect lookalike names.

    In each form, Unicode characters that look alike have been replaced by one character. One form is made
    from the name as written, and one with its case ignored. Two names look alike if they share a form.
    """
    return frozenset((_skeleton(name), _skeleton(name_key(name))))


def _skeleton(text: str) -> str:
    """Return a form of the text in which characters that look alike have become the same character.

    This is the "skeleton" of Unicode's UTS 39, section 4. Each run of spaces also becomes one space, because
    that is how a web page shows it.

    >>> _skeleton("\N{CYRILLIC SMALL LETTER A}na  1") == _skeleton("ana l")
    True
    """
    decomposed = _INVISIBLE.sub("", unicodedata.normalize("NFD", text))
    return " ".join(unicodedata.normalize("NFD", decomposed.translate(_prototypes())).split())


@cache
def _prototypes() -> dict[int, str]:
    """Return a table that maps each confusable Unicode character to one text for all its lookalikes."""
    # The import is delayed because it reads 1 MB of data, which few commands need.
    from confusable_homoglyphs.confusables import confusables_data

    # The library lists each pair both ways round, and puts direction marks around right-to-left letters.
    alike = {
        text.strip("\u200e"): [other["c"].strip("\u200e") for other in others]
        for text, others in confusables_data.items()
    }

    def prototype(char: str) -> str:
        # Unicode maps a whole class to one prototype, which is therefore its member with the most pairs. In a
        # class of two, a sequence of characters is the prototype, and otherwise either member will do.
        chosen = max([char, *alike.get(char, ())], key=lambda one: (len(alike.get(one, ())), len(one), one))
        return chosen if len(chosen) == 1 else "".join(map(prototype, chosen))

    return {ord(text): prototype(text) for text in alike if len(text) == 1}
