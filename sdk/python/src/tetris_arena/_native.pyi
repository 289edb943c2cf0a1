from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

__all__ = ["DEFAULT_MAX_PIECES", "ENDS", "FEATURES", "NUMBERS", "Batch"]

DEFAULT_MAX_PIECES: dict[str, int | None]
"""By rule set."""
ENDS: list[str]
"""The names of the ways in which a game ends."""
FEATURES: list[str]
"""The names along the last axis of the features."""
NUMBERS: list[str]
"""The names along the first axis of `observe`'s numbers. `end` is 0, or an index in ENDS plus 1."""

@final
class Batch:
    """Games of one scenario. Methods write into C-contiguous arrays that start as zeros."""

    def __new__(
        cls,
        count: int,
        by_ticks: bool,
        rules: str,
        size: tuple[int, int],
        pieces: str | Sequence[str],
        order: str | Sequence[int],
        max_pieces: int | None,
    ) -> Batch: ...
    @property
    def action_count(self) -> int: ...
    @property
    def shapes(self) -> list[list[list[tuple[int, int]]]]:
        """The rows and columns of the cells, by piece and then by turn."""

    def reset(self, seeds: Sequence[tuple[int, int | None]]) -> None:
        """Starts the game at each index with its seed, or with the next seed of its series."""

    def step(self, actions: NDArray[np.int64], rewards: NDArray[np.float64]) -> None:
        """Plays one action in each game. A game that has ended starts again instead."""

    def observe(
        self, boards: NDArray[np.uint8], numbers: NDArray[np.int64], masks: NDArray[np.int8]
    ) -> None:
        """Fills all of `boards` and `numbers`, so only `masks` has to start as zeros."""

    def draw_active(self, planes: NDArray[np.uint8]) -> None: ...
    def afterstates(
        self,
        before: NDArray[np.uint8],
        pieces: NDArray[np.int64],
        out: tuple[
            NDArray[np.int8],
            NDArray[np.bool_],
            NDArray[np.uint8],
            NDArray[np.int16],
            NDArray[np.float32],
        ],
    ) -> None: ...
    def save(self) -> list[object]:
        """Plain values that `restore` takes."""

    def restore(self, saved: list[object]) -> None: ...
    def __deepcopy__(self, memo: object) -> Batch: ...
