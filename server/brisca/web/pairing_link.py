"""Defines the link from a pairing of a knockout or a Swiss to its matches."""

from typing import NamedTuple


class PairingLink(NamedTuple):
    """The URL and the text of the link that is shown under a pairing."""

    address: str
    if_won: str
    """The link's text if one bot won more matches. `otherwise` is the text for all other pairings."""
    otherwise: str
