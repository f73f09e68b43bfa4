"""Defines the link from two bots that meet in a knockout or Swiss round to the matches that they played."""

from typing import NamedTuple


class PairingLink(NamedTuple):
    """The URL and text of the link from two bots that meet in a knockout or Swiss round to their matches."""

    address: str
    if_won: str
    """The text of the link to a pairing's matches, for when one of the two bots won more matches than the
    other.
    """
    otherwise: str
