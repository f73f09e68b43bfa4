"""Defines how knockout and Swiss rounds are described to the terminal, the web pages and JSON output."""

from dataclasses import dataclass

from brisca.formats.meeting import DecidedBy

THIRD_PLACE = "Third place"


@dataclass(frozen=True)
class ShownPairing:
    """One pairing of a knockout or Swiss round, ready to display. The field names are also its JSON keys.

    Each list has an item for each of the two bots. A name is None for the empty side of a bye, and for a bot
    that is not yet known.
    """

    bots: list[str | None]
    seeds: list[int | None]
    won: list[int]
    winner: str | None = None
    decided_by: DecidedBy | None = None
    """The grounds on which one of the two bots won their series, such as matches won or a bye, or None until
    it is over.
    """


@dataclass(frozen=True)
class ShownRound:
    """One round of a knockout or Swiss stage, ready to display: its title and its pairings."""

    name: str
    pairings: list[ShownPairing]
