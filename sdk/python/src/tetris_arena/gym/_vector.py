"""The vector environments, which step all their games in one native call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .. import Afterstates
from ._arguments import Scenario, integer
from ._games import END_NAMES, PIECE_LIMIT, RENDER_MODES, Games, State

if TYPE_CHECKING:
    from typing_extensions import Unpack

Observations = dict[str, NDArray[Any]]


class _VectorEnv(VectorEnv[Observations, ArrayLike, NDArray[Any]]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 10}  # noqa: RUF012
    _by_ticks: ClassVar[bool]

    def __init__(
        self,
        num_envs: int = 1,
        *,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **scenario: Unpack[Scenario],
    ) -> None:
        self._games = Games(num_envs, self._by_ticks, render_mode, scenario)
        self._autoreset_mode = AutoresetMode(autoreset_mode)
        self.num_envs = int(num_envs)
        self._has_ended = np.zeros(self.num_envs, np.bool_)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._max_steps = None
        if max_episode_steps is not None:
            self._max_steps = integer("max_episode_steps", max_episode_steps, 1, 2**63 - 1)
        self._is_cut = self._has_ended.copy()
        self._all = np.ones(self.num_envs, np.bool_)
        self.render_mode = render_mode
        self.metadata = {**self.metadata, "autoreset_mode": self._autoreset_mode}
        self.single_observation_space = self._games.observation_space()
        self.single_action_space = Discrete(self._games.batch.action_count)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observations, dict[str, Any]]:
        """Starts game i with the seed `seed + i`, or with `seed[i]`.

        `options={"reset_mask": flags}` starts only the games whose flag is set.
        """
        chosen, seeds = self._chosen(options or {}), self._seeds(seed)
        if not self._games.has_started and not chosen.all():
            raise ResetNeeded("the first reset() must start every game")
        super().reset(seed=seeds[0])
        indices = chosen.nonzero()[0].tolist()
        self._games.reset([(index, seeds[index]) for index in indices], self.np_random)
        self._steps[chosen] = 0
        state = self._observe()
        return state.observation, self._info(state, self._all)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, NDArray[Any], NDArray[Any], NDArray[Any], dict[str, Any]]:
        """Plays one action in each game. If any action is refused, none is played."""
        numbers = np.asarray(actions)
        if numbers.dtype.kind not in "iu":
            raise TypeError(f"actions must be integers, not {numbers.dtype}")
        if numbers.shape != (self.num_envs,):
            raise ValueError(f"actions must have the shape ({self.num_envs},), not {numbers.shape}")
        if self._autoreset_mode is AutoresetMode.DISABLED and self._has_ended.any():
            raise ResetNeeded("a game has ended; call reset(options={'reset_mask': ended})")
        rewards = self._games.step(np.ascontiguousarray(numbers, np.int64))
        if self._max_steps is not None:
            # The native step has started every other game that had ended.
            self._games.batch.reset([(index, None) for index in self._is_cut.nonzero()[0].tolist()])
            rewards[self._is_cut] = 0
            self._steps = np.where(self._has_ended, 0, self._steps + 1)
        state = self._observe()
        ended, truncated = self._has_ended, state.ends == PIECE_LIMIT
        terminated = (state.ends != 0) & ~truncated
        if self._max_steps is not None:
            truncated |= self._steps >= self._max_steps
        info = self._info(state, self._all)
        if self._autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            final_obs = np.full(self.num_envs, None)
            indices = ended.nonzero()[0].tolist()
            for index in indices:
                final_obs[index] = {key: rows[index] for key, rows in state.observation.items()}
            final_info = self._info(state, ended)
            self._games.batch.reset([(index, None) for index in indices])
            self._steps[ended] = 0
            state = self._observe()
            info = self._info(state, self._all)
            info.update(final_obs=final_obs, _final_obs=ended.copy())
            info.update(final_info=final_info, _final_info=ended.copy())
        return state.observation, rewards, terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """`info["action_mask"]` as booleans."""
        return self._games.state().info["action_mask"].view(np.bool_)

    def afterstates(self, observation: Mapping[str, Any] | None = None) -> Afterstates:
        """Where every candidate leads, now or from the `board` and `piece` of any observations."""
        if observation is None:
            observation = self._games.state().observation
        return self._games.afterstates(observation)

    def render(self) -> tuple[Any, ...] | None:
        """Each game as text or as an RGB array, as `render_mode` says."""
        return tuple(self._games.render(self.render_mode)) if self.render_mode else None

    def _observe(self) -> State:
        state = self._games.state()
        self._has_ended = state.ends != 0
        if self._max_steps is not None:
            self._is_cut = (self._steps >= self._max_steps) & ~self._has_ended
            self._has_ended |= self._is_cut
        return state

    def _info(self, state: State, present: NDArray[np.bool_]) -> dict[str, Any]:
        """Gymnasium's layout: beside each key, `_key` flags the games that have a value."""
        info: dict[str, Any] = dict(state.info)
        for key in state.info:
            info["_" + key] = present.copy()
        if np.count_nonzero(state.ends):
            info.update(end=END_NAMES.take(state.ends), _end=state.ends != 0)
        return info

    def _chosen(self, options: Mapping[str, Any]) -> NDArray[np.bool_]:
        if options.keys() - {"reset_mask"}:
            raise ValueError(f"the only option of reset() is 'reset_mask', but got {options!r}")
        chosen = np.asarray(options.get("reset_mask", self._all))
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_envs,):
            raise ValueError(f"reset_mask must be {self.num_envs} booleans")
        return chosen

    def _seeds(self, seed: Any) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if np.ndim(seed) == 0:
            first = integer("seed", seed, 0)
            return list(range(first, first + self.num_envs))
        if len(seed) != self.num_envs:
            raise ValueError(f"seed must list {self.num_envs} seeds, not {len(seed)}")
        return [None if one is None else integer("seed", one, 0) for one in seed]


class PlaceVectorEnv(_VectorEnv):
    """`PlaceEnv` for many games at once."""

    _by_ticks = False


class TickVectorEnv(_VectorEnv):
    """`TickEnv` for many games at once."""

    _by_ticks = True
