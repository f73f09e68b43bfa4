"""Represents positions as arrays, for learning and search. Only the two environments need the `rl` extra."""

from brisca_bot.imports import LibrariesFirst

with LibrariesFirst():
    from brisca_bot.rl.encoder import CARDS, action_mask, decode, encode
    from brisca_bot.rl.layout import ACTIONS, FEATURES
    from brisca_bot.rl.simulator import Simulator

__all__ = ["ACTIONS", "CARDS", "FEATURES", "Simulator", "action_mask", "decode", "encode"]
