"""The rounds of a stage in the form in which the terminal, the pages and the JSON show them."""

from dataclasses import dataclass

from brisca.formats.meeting import DecidedBy

THIRD_PLACE = "Third place"


@dataclass(frozen=True)
class ShownPairing:
    """One pairing. The fields are the JSON's keys. A bot is None in a bye, and where it is not yet known."""

    bots: list[str | None]
    seeds: list[int | None]
    won: list[int]
    winner: str | None = None
    decided_by: DecidedBy | None = None
    """What decided the pairing, or None until it is over."""


@dataclass(frozen=True)
class ShownRound:
    """One round, with its title."""

    name: str
    pairings: list[ShownPairing]
