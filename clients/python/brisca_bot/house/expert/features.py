"""The names of `brisca.analysis.features` that the kit offers here."""

from brisca.analysis.features import EACH, SHARED, Features, describe

__all__ = ["EACH", "SHARED", "Features", "describe"]
