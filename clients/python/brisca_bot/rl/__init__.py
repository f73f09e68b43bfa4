"""Positions as arrays, for learning. Only `brisca_bot.rl.environment` needs PettingZoo."""

from brisca_bot.imports import LibrariesFirst

with LibrariesFirst():
    from brisca_bot.rl.encoder import ACTIONS, FEATURES, action_mask, decode, encode

__all__ = ["ACTIONS", "FEATURES", "action_mask", "decode", "encode"]
