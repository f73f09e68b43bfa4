import subprocess
import sys
from random import Random

import numpy as np
import pytest
from pettingzoo.test import api_test, render_test, seed_test

from brisca.rules import IllegalAction
from brisca.wire.turns import turn_to_message
from brisca_bot import Turn
from brisca_bot.rl import action_mask, encode
from brisca_bot.rl.environment import BriscaEnv

OPTIONS = [
    {},
    {"players": 4, "rounds_to_win": 1, "black_hand": True},
    {"rounds_to_win": 2, "exchange": False, "black_hand": True},
]


# PettingZoo excuses only its own games, by name, for the dictionary that an action mask needs.
@pytest.mark.filterwarnings("ignore:Observation (is not a NumPy|space for each agent probably)")
@pytest.mark.parametrize("options", OPTIONS)
def test_passes_pettingzoos_own_tests(options):
    api_test(BriscaEnv(**options), num_cycles=300)
    seed_test(lambda: BriscaEnv(**options), num_cycles=100)


def test_renders_in_each_mode():
    render_test(BriscaEnv)


@pytest.mark.parametrize("options", OPTIONS)
def test_observes_what_a_live_turn_encodes_to_and_rewards_the_winning_side(options):
    env, rng, rewards = BriscaEnv(**options), Random(0), {}
    env.reset(seed=3)
    for agent in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        view = env.view(agent)
        if over:
            rewards[agent] = reward
            assert reward == (1 if view.rounds_won[view.seat % 2] == view.rules.rounds_to_win else -1)
            env.step(None)
            continue
        turn = Turn(turn_to_message(view, "m", 0))
        assert reward == 0
        assert all(getattr(turn.rules, name) == value for name, value in options.items())
        assert np.array_equal(seen["observation"], encode(turn))
        assert np.array_equal(seen["action_mask"], action_mask(turn))
        env.step(rng.choice(np.flatnonzero(seen["action_mask"])))
    assert sorted(rewards) == env.possible_agents


def test_a_masked_action_is_refused_and_changes_nothing():
    env = BriscaEnv(render_mode="ansi")
    env.reset(seed=0)
    before = env.render()
    with pytest.raises(IllegalAction, match="chose action 41, but the action mask allows only"):
        env.step(41)
    assert env.render() == before


@pytest.mark.parametrize("use", ["step(0)", "observe('seat_0')", "render()", "agent_iter()", "agents"])
def test_use_before_reset_is_refused_as_in_pettingzoos_own_games(use):
    with pytest.raises((AssertionError, AttributeError), match="reset"):
        eval(f"env.{use}", {"env": BriscaEnv(render_mode="ansi")})


def test_only_the_environment_needs_pettingzoo():
    code = (
        "import sys; sys.modules['pettingzoo'] = sys.modules['gymnasium'] = None;"
        "import brisca_bot.rl; print('encoder'); import brisca_bot.rl.environment"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "encoder\n"
    assert "pip install '.[rl]'" in done.stderr
