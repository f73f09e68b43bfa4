"""Play a policy from train_policy.py, many turns at a time. Usage: policy_bot.py POLICY.npy"""

import sys

import numpy as np

from brisca_bot import Action, Turn, run
from brisca_bot.rl import action_mask, decode, encode

weights = np.load(sys.argv[1])


def choose_many(turns: list[Turn]) -> list[Action]:
    logits = np.stack([encode(turn) for turn in turns]) @ weights
    masks = np.stack([action_mask(turn) for turn in turns])
    best = np.where(masks, logits, -np.inf).argmax(axis=1)
    return [decode(turn, index) for turn, index in zip(turns, best, strict=True)]


run(choose_many, batch=64)
