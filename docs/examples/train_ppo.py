"""Train MaskablePPO against a house bot, and export the policy for ppo_bot.py.

Usage: train_ppo.py POLICY.npz [STEPS]. It needs `pip install sb3-contrib`.
"""

import sys

import gymnasium
import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env

from brisca_bot.rl.gym import BriscaGymEnv


class PointsReward(gymnasium.Wrapper):
    """Rewards the points of each trick, which teach much faster than the result of a whole round."""

    def lead(self):
        view = self.unwrapped.view()
        return view.points[view.seat % 2] - view.points[1 - view.seat % 2]

    def step(self, action):
        before = self.lead()
        observation, _, terminated, truncated, info = self.env.step(action)
        return observation, (self.lead() - before) / 20, terminated, truncated, info


torch.set_num_threads(1)  # The network is so small that more threads only wait for each other.
envs = make_vec_env(lambda: PointsReward(BriscaGymEnv("house:greedy", rounds_to_win=1)), n_envs=32, seed=0)
model = MaskablePPO(
    "MlpPolicy",
    envs,
    n_steps=128,
    batch_size=512,
    n_epochs=4,
    learning_rate=lambda remaining: 0.002 * remaining,
    gamma=0.95,
    gae_lambda=0.7,
    policy_kwargs={"net_arch": [128, 64], "activation_fn": torch.nn.ReLU},
    seed=0,
    device="cpu",
)
model.learn(int(sys.argv[2]) if len(sys.argv) > 2 else 600_000)

# The policy is three linear layers. NumPy stores each one's weights and then its biases.
layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
np.savez(sys.argv[1], *(part.detach().numpy() for layer in layers for part in (layer.weight, layer.bias)))
