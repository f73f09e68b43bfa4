"""Defines the link from a pairing of a knockout or a Swiss to its matches."""

from typing import NamedTuple


class PairingLink(NamedTuple):
    """The URL and the text of the link that is shown under a pairing."""

    address: str
    if_won: str
    """The text of the link to a pairing's matches, for when one of the two bots won more matches than the
    other.
    """
    otherwise: str
