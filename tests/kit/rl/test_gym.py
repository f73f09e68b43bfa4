import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from brisca_bot import Bot
from brisca_bot.house import heuristic
from brisca_bot.rl import encode
from brisca_bot.rl.encoder import action_mask, decode
from brisca_bot.rl.gym import BriscaGymEnv
from brisca_bot.turn import TurnOfView


@pytest.mark.filterwarnings("ignore:.*not having a spec", "error:(?!.*not having a spec)")
@pytest.mark.parametrize("options", [{}, {"players": 4, "black_hand": True}, {"render_mode": "ansi"}])
def test_it_passes_gymnasiums_checker(options):
    check_env(BriscaGymEnv("greedy", **options))


def episode(env, choose, seed):
    """Play one match with a function of the kit as the agent, and return the rewards."""
    (observation, info), rewards, over = env.reset(seed=seed), [], False
    while not over:
        view = env.view()
        assert np.array_equal(observation, encode(view)) and np.array_equal(
            info["action_mask"], action_mask(view)
        )
        wanted = choose(TurnOfView(view, "m", 0))
        [action] = [one for one in np.flatnonzero(env.action_masks()) if decode(view, one) == wanted]
        observation, reward, over, truncated, info = env.step(action)
        rewards.append(reward)
        assert not truncated and "illegal_action" not in info
    return rewards


@pytest.mark.parametrize("players", [2, 4])
def test_a_good_agent_is_rewarded_at_the_end_from_either_side(players):
    env, sides, results = BriscaGymEnv(players=players), set(), []
    for seed in range(20):
        *during, last = episode(env, heuristic.choose, seed)
        assert not any(during) and not env.action_masks().any()
        sides.add(env.view().seat % 2)
        results.append(last)
    assert sides == {0, 1} and set(results) <= {1, -1} and results.count(1) >= 17


def test_a_masked_action_forfeits_and_a_bot_class_hears_of_it():
    heard = []

    class Listening(Bot):
        def choose(self, turn):
            return turn.legal_actions[0]

        def match_ended(self, winning_side):
            heard.append(winning_side)

    env = BriscaGymEnv(Listening)
    env.reset(seed=3)
    _, reward, over, _, info = env.step(np.flatnonzero(~env.action_masks())[0])
    assert (reward, over, heard) == (-1, True, [1 - env.view().seat])
    assert "the action mask allows only" in info["illegal_action"]
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_an_unknown_opponent_gets_the_list():
    with pytest.raises(ValueError, match="house:random, house:greedy"):
        BriscaGymEnv("house:gredy")
