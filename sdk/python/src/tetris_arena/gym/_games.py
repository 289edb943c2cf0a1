"""A batch of games as arrays: what the single and the vector environments share."""

import copy
import pickle
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from .. import Afterstates
from .._native import ENDS, FEATURES, NUMBERS
from . import _render
from ._arguments import SEED_LIMIT, arena_seed, new_batch

RENDER_MODES = ["ansi", "rgb_array"]
END_NAMES = np.array([None, *ENDS], dtype=object)
PIECE_LIMIT = 1 + ENDS.index("piece_limit")
_BOX = 7


class State(NamedTuple):
    """New arrays with one entry for each game. `ends` are indices into END_NAMES."""

    observation: dict[str, NDArray[Any]]
    info: dict[str, NDArray[Any]]
    ends: NDArray[np.int64]


class Games:
    def __init__(
        self, count: int, by_ticks: bool, render_mode: str | None, scenario: Mapping[str, Any]
    ) -> None:
        if render_mode is not None and render_mode not in RENDER_MODES:
            raise ValueError(f"render_mode must be 'ansi' or 'rgb_array', not {render_mode!r}")
        self.batch, self._size = new_batch(count, by_ticks, scenario)
        self.has_started = False
        self._scenario = copy.deepcopy(dict(scenario))
        self._generator: tuple[np.random.Generator | None, bytes] = (None, b"")
        self._count = int(count)
        self._by_ticks = by_ticks
        self._shapes = self.batch.shapes
        self._shows_next = bool(self._read()[1]["next_piece"][0] >= 0)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "batch": self.batch.save()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.batch = new_batch(self._count, self._by_ticks, self._scenario)[0]
        self.batch.restore(state["batch"])

    def __deepcopy__(self, memo: dict[int, Any]) -> "Games":
        """This is quicker than pickling, which plays the last moves again."""
        twin = object.__new__(Games)
        vars(twin).update(
            vars(self),
            batch=copy.deepcopy(self.batch),
            _generator=copy.deepcopy(self._generator, memo),
        )
        return twin

    def reset(
        self, seeds: Sequence[tuple[int, int | None]], generator: np.random.Generator
    ) -> None:
        """Starts the games at these indices.

        A game without a seed goes on with its series of seeds. If the generator has been replaced
        or used since the last reset, the generator starts a new series instead.
        """
        known, state = self._generator
        is_new = generator is not known or pickle.dumps(generator.bit_generator.state) != state

        def chosen(seed: int | None) -> int | None:
            if seed is not None:
                return arena_seed(seed)
            return int(generator.integers(SEED_LIMIT)) if is_new else None

        self.batch.reset([(index, chosen(seed)) for index, seed in seeds])
        self._generator = (generator, pickle.dumps(generator.bit_generator.state))
        self.has_started = True

    def observation_space(self) -> spaces.Dict:
        parts: dict[str, spaces.Space[Any]] = {
            "board": spaces.Box(0, 1, self._size, np.uint8),
            "piece": spaces.Discrete(len(self._shapes)),
        }
        if self._shows_next:
            parts["next_piece"] = spaces.Discrete(len(self._shapes))
        if self._by_ticks:
            low, high = np.array([-2 * _BOX, 0]), np.array(self._size)
            parts["active"] = spaces.Box(0, 1, self._size, np.uint8)
            parts["position"] = spaces.Box(low, high, dtype=np.int64)
            parts["turns"] = spaces.Discrete(4)
        return spaces.Dict(parts)

    def step(self, actions: NDArray[np.int64]) -> NDArray[np.float64]:
        self._require_start()
        rewards = np.zeros(self._count)
        self.batch.step(actions, rewards)
        return rewards

    def state(self) -> State:
        self._require_start()
        boards, numbers, masks = self._read()
        observation: dict[str, NDArray[Any]] = {"board": boards, "piece": numbers["piece"]}
        if self._shows_next:
            observation["next_piece"] = numbers["next_piece"]
        if self._by_ticks:
            observation["active"] = np.zeros_like(boards)
            self.batch.draw_active(observation["active"])
            observation["position"] = np.stack([numbers["row"], numbers["column"]], axis=1)
            observation["turns"] = numbers["turns"]
        counts = {key: numbers[key] for key in ("points", "pieces", "rows", "seed")}
        return State(observation, {"action_mask": masks, **counts}, numbers["end"])

    def afterstates(self, observation: Mapping[str, Any]) -> Afterstates:
        if not isinstance(observation, Mapping) or not {"board", "piece"} <= observation.keys():
            raise TypeError("an observation is a dict with the keys 'board' and 'piece'")
        before, pieces = np.asarray(observation["board"]), np.asarray(observation["piece"])
        if before.shape[-2:] != self._size:
            raise ValueError(f"a board must have the shape {self._size}, not {before.shape}")
        if before.dtype.kind not in "biuf":
            raise TypeError(f"a board must hold numbers, not {before.dtype}")
        if pieces.dtype.kind not in "iu":
            raise TypeError(f"a piece must be an integer, not {pieces.dtype}")
        batch_shape = np.broadcast_shapes(before.shape[:-2], pieces.shape)
        shape = (*batch_shape, 4 * self._size[1])
        masks, tops_out = np.zeros(shape, np.int8), np.zeros(shape, np.bool_)
        boards = np.zeros((*shape, *self._size), np.uint8)
        heights = np.zeros((*shape, self._size[1]), np.int16)
        features = np.zeros((*shape, len(FEATURES)), np.float32)
        before = np.broadcast_to(before != 0, (*batch_shape, *self._size))
        self.batch.afterstates(
            np.ascontiguousarray(before, np.uint8),
            np.ascontiguousarray(np.broadcast_to(pieces, batch_shape), np.int64),
            (masks, tops_out, boards, heights, features),
        )
        return Afterstates(masks.view(np.bool_), tops_out, boards, heights, features)

    def render(self, mode: str) -> list[Any]:
        self._require_start()
        boards, numbers, _ = self._read()
        margin = 1 + max(max(cell) for turns in self._shapes for cell in turns[0])
        draw = _render.text if mode == "ansi" else _render.picture
        frames = []
        for index, board in enumerate(boards):
            piece, turns, top, left = (
                int(numbers[key][index]) for key in ("piece", "turns", "row", "column")
            )
            active = [(top + row, left + column) for row, column in self._shapes[piece][turns]]
            frames.append(draw(_render.compose(board, active, margin)))
        return frames

    def _read(self) -> tuple[NDArray[np.uint8], dict[str, NDArray[np.int64]], NDArray[np.int8]]:
        boards = np.empty((self._count, *self._size), np.uint8)
        numbers = np.empty((len(NUMBERS), self._count), np.int64)
        masks = np.zeros((self._count, self.batch.action_count), np.int8)
        self.batch.observe(boards, numbers, masks)
        return boards, {key: numbers[index] for index, key in enumerate(NUMBERS)}, masks

    def _require_start(self) -> None:
        if not self.has_started:
            raise ResetNeeded("no game has started; call reset() first")
