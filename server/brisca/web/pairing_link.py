"""The link under a pairing of a knockout or a Swiss."""

from typing import NamedTuple


class PairingLink(NamedTuple):
    """Where the link leads, and what it says."""

    address: str
    if_won: str
    """The link's words if the pairing was decided by matches won."""
    otherwise: str
