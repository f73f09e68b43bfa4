"""Brisca as a PettingZoo environment, played by the referee's own rules."""

from random import Random
from typing import Any, ClassVar, cast

import numpy as np

from brisca.rules import Match, Rules, View, view_of
from brisca_bot.rl.encoder import action_mask, decode, encode
from brisca_bot.rl.layout import ACTIONS, FEATURES
from brisca_bot.rl.rendering import RENDER_MODES, checked_render_mode, render

try:
    from gymnasium import spaces
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the environment needs PettingZoo: run pip install '.[rl]' in Brisca Referee's folder ({error})",
        name=error.name,
    ) from None


_METADATA = {"name": "brisca_v0", "render_modes": RENDER_MODES, "is_parallelizable": False}


class BriscaEnv(OrderEnforcingWrapper):  # type: ignore[misc]
    """A PettingZoo environment in which every seat is an agent, and an episode is a match.

    At the end of a match each winning seat gets a reward of 1, and each losing seat -1.

    >>> env = BriscaEnv(players=4, rounds_to_win=1)
    >>> env.reset(seed=1)
    >>> env.agents, int(env.last()[0]["action_mask"].sum())
    (['seat_0', 'seat_1', 'seat_2', 'seat_3'], 3)
    """

    metadata: ClassVar = _METADATA

    def __init__(
        self,
        *,
        players: int = 2,
        rounds_to_win: int = 3,
        exchange: bool = True,
        black_hand: bool = False,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(_Table(Rules(players, rounds_to_win, exchange, black_hand), render_mode))

    def view(self, agent: str) -> View:
        """Return what the agent's seat can see, as an object with the same fields as the `Turn` that a bot is
        given.

        Use it to compute extra rewards, or as the input of a hand-written opponent.
        """
        if not self._has_reset:
            raise AssertionError("reset() needs to be called before view.")
        return cast(_Table, self.env).view(agent)


class _Table(AECEnv):  # type: ignore[misc]
    """The environment, without PettingZoo's checks on the order of calls."""

    metadata: ClassVar = _METADATA

    def __init__(self, rules: Rules, render_mode: str | None) -> None:
        super().__init__()
        self.render_mode = checked_render_mode(render_mode)
        self._rules = rules
        self._rng = Random()
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.players)]
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0, 1, (FEATURES,), np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng.seed(int(seed))
        self._match = Match(self._rules, self._rng.randbytes(32).hex())
        self.agents = self.possible_agents[:]
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self.agent_selection = self.agents[self._match.round.to_move]

    def view(self, agent: str) -> View:
        return view_of(self._match, self.possible_agents.index(agent))

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.view(agent)
        return {"observation": encode(view), "action_mask": action_mask(view)}

    def step(self, action: int | None) -> None:
        agent, match = self.agent_selection, self._match
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is still playing, so its action cannot be None")
        match.apply(decode(self.view(agent), action))
        self.agent_selection = self.possible_agents[match.round.to_move]
        if match.winning_side is not None:
            for seat, each in enumerate(self.possible_agents):
                self.rewards[each] = 1 if seat % 2 == match.winning_side else -1
                self.terminations[each] = True
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return render(self._match, self.render_mode)

    def close(self) -> None:
        """Do nothing, because the environment holds no resources."""
