"""Train a small policy by REINFORCE, playing both seats. Usage: train_policy.py POLICY.npy [ROUNDS]"""

import sys

import numpy as np
from policy_bot import WEIGHTS, slots

from brisca_bot.rl import ACTIONS, Simulator

AT_ONCE, DISCOUNT, RATE = 100, 0.92, 0.003

rng = np.random.default_rng(0)
weights = np.zeros(WEIGHTS)


def act(rounds):
    """Draw an action for each round. Also return the gradients of their log-probabilities."""
    used = slots(rounds.encode())
    logits = np.where(rounds.action_mask(), weights[used], -1e9)
    actions = np.argmax(logits + rng.gumbel(size=logits.shape), axis=1)
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    gradients = np.zeros((AT_ONCE, WEIGHTS))
    by_action = np.eye(ACTIONS)[actions] - odds / odds.sum(axis=1, keepdims=True)
    np.add.at(gradients, (np.arange(AT_ONCE)[:, None], used), by_action)
    return actions, gradients


total = int(sys.argv[2]) if len(sys.argv) > 2 else 20_000
for done in range(0, total, AT_ONCE):
    rounds = Simulator.deal(AT_ONCE, rng=rng)
    traces = np.zeros((AT_ONCE, WEIGHTS))
    while not rounds.over.all():
        actions, gradients = act(rounds)
        # Points teach faster than the result. Seat 0's gain is credited to its recent moves, and blamed on
        # those of seat 1.
        traces = DISCOUNT * traces + np.where(rounds.to_move[:, None], -gradients, gradients)
        lead = rounds.points @ (1, -1)
        rounds.step(actions)
        weights += RATE * (1 - done / total) * (rounds.points @ (1, -1) - lead) @ traces
np.save(sys.argv[1], weights)
