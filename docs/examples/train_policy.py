"""Train a small policy by REINFORCE, playing both seats. Usage: train_policy.py POLICY.npy [ROUNDS]"""

import sys

import numpy as np
from policy_bot import WEIGHTS, slots

from brisca_bot.rl import ACTIONS
from brisca_bot.rl.environment import BriscaEnv

DISCOUNT, RATE = 0.85, 0.01

rng = np.random.default_rng(0)
env = BriscaEnv(rounds_to_win=1)
weights = np.zeros(WEIGHTS)


def act(seen):
    """Draw an action. Also return the gradient of its log-probability."""
    used = slots(seen["observation"])
    logits = np.where(seen["action_mask"], weights[used], -np.inf)
    action = np.argmax(logits + rng.gumbel(size=ACTIONS))
    odds = np.exp(logits - logits.max())
    return action, np.bincount(used, (np.arange(ACTIONS) == action) - odds / odds.sum(), WEIGHTS)


rounds = int(sys.argv[2]) if len(sys.argv) > 2 else 20_000
for number in range(rounds):
    env.reset(seed=number)
    traces = {agent: np.zeros(WEIGHTS) for agent in env.agents}
    leads = dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        seen, _, terminated, _, _ = env.last()
        # Points teach faster than the final reward. Each is credited to the seat's recent moves.
        view = env.view(agent)
        lead = view.points[view.seat] - view.points[1 - view.seat]
        weights += RATE * (1 - number / rounds) * (lead - leads[agent]) * traces[agent]
        leads[agent] = lead
        if terminated:
            env.step(None)
        else:
            action, gradient = act(seen)
            traces[agent] = DISCOUNT * traces[agent] + gradient
            env.step(action)
np.save(sys.argv[1], weights)
