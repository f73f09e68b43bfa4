"""The names of `brisca.analysis.playouts` that the kit offers here."""

from brisca.analysis.playouts import orders, play_out

__all__ = ["orders", "play_out"]
