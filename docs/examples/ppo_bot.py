"""Play a policy from train_ppo.py with NumPy alone. Usage: ppo_bot.py POLICY.npz"""

import sys

import numpy as np

from brisca_bot import Action, Turn, run
from brisca_bot.rl import action_mask, decode, encode

with np.load(sys.argv[1]) as file:
    weights1, biases1, weights2, biases2, weights3, biases3 = file.values()


def choose(turn: Turn) -> Action:
    hidden = np.maximum(weights1 @ encode(turn) + biases1, 0)
    hidden = np.maximum(weights2 @ hidden + biases2, 0)
    logits = weights3 @ hidden + biases3
    return decode(turn, np.where(action_mask(turn), logits, -np.inf).argmax())


run(choose)
