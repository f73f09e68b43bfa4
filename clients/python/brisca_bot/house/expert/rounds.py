"""The names of `brisca.analysis.rounds` that the kit offers here."""

from brisca.analysis.rounds import (
    BEATS,
    BIT,
    HABITS,
    KIND,
    KINDS,
    LAST_TRICK,
    POINTS,
    SUIT,
    SWAP,
    Floats,
    Ints,
    Rounds,
    index,
)

__all__ = [
    "BEATS",
    "BIT",
    "HABITS",
    "KIND",
    "KINDS",
    "LAST_TRICK",
    "POINTS",
    "SUIT",
    "SWAP",
    "Floats",
    "Ints",
    "Rounds",
    "index",
]
