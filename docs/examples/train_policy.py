"""Train a linear policy by REINFORCE, playing both seats. Usage: train_policy.py POLICY.npy [ROUNDS]"""

import sys

import numpy as np

from brisca_bot.rl import ACTIONS, FEATURES
from brisca_bot.rl.environment import BriscaEnv

DISCOUNT, RATE, ROUNDS_A_STEP = 0.7, 0.05, 10

rng = np.random.default_rng(0)
env = BriscaEnv(rounds_to_win=1)
weights = np.zeros((FEATURES, ACTIONS), np.float32)


def play_round(seed):
    """Yield each move's observation, the slope of its log-probability, and the points that followed it."""
    env.reset(seed=seed)
    moves = {agent: [] for agent in env.agents}
    for agent in env.agent_iter():
        seen, _, over, _, _ = env.last()
        view = env.view(agent)
        lead = view.points[view.seat % 2] - view.points[1 - view.seat % 2]
        if over:
            gain = 0
            for observation, slope, lead_then in reversed(moves[agent]):
                gain, lead = lead - lead_then + DISCOUNT * gain, lead_then
                yield observation, slope, gain
            env.step(None)
        else:
            logits = np.where(seen["action_mask"], seen["observation"] @ weights, -np.inf)
            action = np.argmax(logits + rng.gumbel(size=ACTIONS))
            odds = np.exp(logits - logits.max())
            slope = (np.arange(ACTIONS) == action) - odds / odds.sum()
            moves[agent].append((seen["observation"], slope, lead))
            env.step(action)


rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 30_000
for first in range(0, rounds, ROUNDS_A_STEP):
    batch = [move for seed in range(first, first + ROUNDS_A_STEP) for move in play_round(seed)]
    observations, slopes, gains = (np.array(column, np.float32) for column in zip(*batch, strict=True))
    weights += RATE / ROUNDS_A_STEP * observations.T @ (slopes * gains[:, None] / 10)
np.save(sys.argv[1], weights)
