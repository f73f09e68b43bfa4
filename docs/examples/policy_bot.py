"""Play a policy from train_policy.py, many turns at a time. Usage: policy_bot.py POLICY.npy"""

import sys

import numpy as np

from brisca_bot import Action, Suit, Turn, beats, run
from brisca_bot.rl import ACTIONS, CARDS, action_mask, decode, encode

WORTH = np.array([(card.points > 0) + (card.points >= 10) for card in CARDS])
TAKES = np.zeros((len(CARDS), ACTIONS))
TAKES[:, :40] = [[beats(card, led, Suit.OROS) for card in CARDS] for led in CARDS]
KIND = np.array([*range(10), *range(10, 20), *range(10, 20), *range(10, 20), 20, 21])
WEIGHTS = 7 * 22


def slots(observations):
    """Which weight scores each action. Sharing them among like cards makes learning many times quicker.

    There is one for each kind of card in each situation: leading, or taking or leaving a blank, a picture,
    or a 1 or 3.
    """
    led = observations[..., 120:160]
    situation = (led @ (1 + 2 * WORTH))[..., None] + led @ TAKES
    return situation.astype(int) * 22 + KIND


def choose_many(turns: list[Turn]) -> list[Action]:
    logits = weights[slots(np.stack([encode(turn) for turn in turns]))]
    masks = np.stack([action_mask(turn) for turn in turns])
    best = np.where(masks, logits, -np.inf).argmax(axis=1)
    return [decode(turn, index) for turn, index in zip(turns, best, strict=True)]


if __name__ == "__main__":
    weights = np.load(sys.argv[1])
    run(choose_many, batch=64)
