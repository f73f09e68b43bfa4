"""The names of `brisca.analysis.network` that the kit offers here."""

from brisca.analysis.network import POINT_WORTH, POINTS_UNIT, Network, chance, load, worth

__all__ = ["POINTS_UNIT", "POINT_WORTH", "Network", "chance", "load", "worth"]
