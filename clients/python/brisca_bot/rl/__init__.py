"""Represents game positions as arrays, for reinforcement learning and search.

Only the PettingZoo and Gymnasium environments need the optional dependencies that the package's `rl` extra
installs.
"""

from brisca_bot.imports import LibrariesFirst

with LibrariesFirst():
    from brisca_bot.rl.encoder import CARDS, action_mask, decode, encode
    from brisca_bot.rl.layout import ACTIONS, FEATURES
    from brisca_bot.rl.simulator import Simulator

__all__ = ["ACTIONS", "CARDS", "FEATURES", "Simulator", "action_mask", "decode", "encode"]
