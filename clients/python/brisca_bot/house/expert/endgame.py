"""The names of `brisca.analysis.endgame` that the kit offers here."""

from brisca.analysis.endgame import solve

__all__ = ["solve"]
