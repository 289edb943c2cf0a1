"""The environments that play one game at a time."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from .. import Afterstates
from ._arguments import Scenario, integer, merged
from ._games import END_NAMES, PIECE_LIMIT, RENDER_MODES, Games

if TYPE_CHECKING:
    from typing_extensions import Unpack

Observation = dict[str, Any]


class _Env(gymnasium.Env[Observation, SupportsIndex]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012
    _by_ticks: ClassVar[bool]

    def __init__(
        self,
        config: Mapping[str, Any] | None = None,
        *,
        render_mode: str | None = None,
        **scenario: Unpack[Scenario],
    ) -> None:
        render_mode, keys = merged(config, render_mode, scenario)
        self._games = Games(1, self._by_ticks, render_mode, keys)
        self._end = 0
        self.render_mode = render_mode
        self.observation_space = self._games.observation_space()
        self.action_space = gymnasium.spaces.Discrete(self._games.batch.action_count)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Starts the arena's game of this seed. Without one, `np_random` decides it."""
        if options:
            raise ValueError(f"reset() takes no options, but got {options!r}")
        if seed is not None:
            seed = integer("seed", seed, 0)
        super().reset(seed=seed)
        self._games.reset([(0, seed)], self.np_random)
        return self._observe()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Plays one action. The reward is the points that it earned."""
        number = integer("an action", action, 0, self._games.batch.action_count - 1)
        if self._end:
            raise ResetNeeded(f"the game has ended ({END_NAMES[self._end]}); call reset()")
        reward = float(self._games.step(np.array([number], np.int64))[0])
        observation, info = self._observe()
        truncated = self._end == PIECE_LIMIT
        return observation, reward, self._end != 0 and not truncated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """`info["action_mask"]` as booleans, under the name that sb3-contrib calls."""
        return self._games.state().info["action_mask"][0].astype(np.bool_)  # type: ignore[no-any-return]

    def afterstates(self, observation: Mapping[str, Any] | None = None) -> Afterstates:
        """Where every candidate leads, now or from the `board` and `piece` of any observations."""
        return self._games.afterstates(self._observe()[0] if observation is None else observation)

    def render(self) -> Any:
        """The game as text or as an RGB array, as `render_mode` says."""
        return self._games.render(self.render_mode)[0] if self.render_mode else None

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        state = self._games.state()
        self._end = int(state.ends[0])
        info = {key: rows[0] if rows.ndim > 1 else rows.item() for key, rows in state.info.items()}
        if self._end:
            info["end"] = END_NAMES[self._end]
        return {key: rows[0] for key, rows in state.observation.items()}, info


class PlaceEnv(_Env):
    """One step places one piece. An action is `turns * width + column`."""

    _by_ticks = False


class TickEnv(_Env):
    """One step is one tick under the `challenge` rules. An action is an index into `Move`."""

    _by_ticks = True
