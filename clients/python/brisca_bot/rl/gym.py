"""Brisca as a Gymnasium environment, in which one agent plays a chosen opponent."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brisca.house_bots import HOUSE_BOTS
from brisca.rules import IllegalAction, Match, Rules, View, view_of
from brisca_bot import house
from brisca_bot.bot import Bot
from brisca_bot.choices import Choose, check_bot
from brisca_bot.local_match import LocalMatch
from brisca_bot.rl.encoder import action_mask, decode, encode
from brisca_bot.rl.layout import ACTIONS, FEATURES
from brisca_bot.rl.rendering import RENDER_MODES, checked_render_mode, render

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"the environment needs Gymnasium: run pip install gymnasium ({error})", name=error.name
    ) from None

Observation = NDArray[np.float32]


class BriscaGymEnv(gymnasium.Env[Observation, np.int64]):
    """A Gymnasium environment in which an episode is a match against one opponent.

    `opponent` is a house bot's name, a function or a `Bot` class. The reward is 1 for a win and -1 for a
    loss. An action that the mask forbids loses the match at once, as it would under the referee. With four
    players, the agent plays both seats of its side.

    >>> env = BriscaGymEnv("house:greedy", rounds_to_win=1)
    >>> observation, info = env.reset(seed=1)
    >>> observation.shape, int(env.action_masks().sum())
    ((370,), 3)
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        opponent: str | Choose | type[Bot] = "house:random",
        *,
        players: int = 2,
        rounds_to_win: int = 3,
        exchange: bool = True,
        black_hand: bool = False,
        render_mode: str | None = None,
    ) -> None:
        self._opponent = _house_bot(opponent) if isinstance(opponent, str) else opponent
        check_bot(self._opponent, "BriscaGymEnv")
        self._rules = Rules(players, rounds_to_win, exchange, black_hand)
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space = gymnasium.spaces.Box(0, 1, (FEATURES,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._local: LocalMatch | None = None
        self._side = self._episodes = 0
        self._is_over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._episodes += 1
        # The opponent can win before the agent's first turn by showing a Black Hand. That deal is skipped.
        self._is_over = True
        while self._is_over:
            self._side = int(self.np_random.integers(2))
            order = -1 if self._side else 1
            match = Match(self._rules, self.np_random.bytes(32).hex())
            sides, names = (None, self._opponent)[::order], ("agent", "opponent")[::order]
            self._local = LocalMatch(f"episode-{self._episodes}", match, sides, names)
            self._is_over = self._local.play_on() is not None
        return self._observed({})

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        local, info = self._begun(), {}
        if self._is_over:
            raise gymnasium.error.ResetNeeded("the match is over, so call reset() before step()")
        try:
            chosen = decode(self.view(), action)
        except IllegalAction as error:
            winning_side: int | None = 1 - self._side
            info["illegal_action"] = f"the agent {error}"
            local.end(1 - self._side)
        else:
            local.apply(chosen)
            winning_side = local.play_on()
        self._is_over = winning_side is not None
        reward = 0.0 if winning_side is None else 1.0 if winning_side == self._side else -1.0
        observation, info = self._observed(info)
        return observation, reward, self._is_over, False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """An array that is True for each legal action. sb3-contrib's MaskablePPO calls this method by its
        name.
        """
        return action_mask(self.view()).astype(np.bool_)

    def view(self) -> View:
        """Return what the agent's seat can see, as an object with the same fields as the `Turn` that a bot is
        given.

        Its `points`, the card points taken so far, can be used to compute extra rewards.
        """
        match = self._begun().match
        seat = match.round.to_move
        return view_of(match, seat if seat % 2 == self._side else self._side)

    def render(self) -> Any:
        return render(self._begun().match, self.render_mode)

    def _begun(self) -> LocalMatch:
        if self._local is None:
            raise gymnasium.error.ResetNeeded("no match has begun, so call reset() first")
        return self._local

    def _observed(self, info: dict[str, Any]) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        view = self.view()
        return encode(view), info | {"action_mask": action_mask(view)}


def _house_bot(name: str) -> Choose:
    if (short := name.removeprefix("house:")) not in HOUSE_BOTS:
        known = ", ".join(f"house:{each}" for each in HOUSE_BOTS)
        raise ValueError(f"the opponent is a function, a Bot class or one of {known}, and not {name!r}")
    choose: Choose = importlib.import_module(f"{house.__name__}.{short}").choose
    return choose
