"""Draws a game as text or as a picture."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

# A grid holds indices into these: an empty cell, a settled cell, the active piece, and the space
# above the board.
_CHARACTERS = ".#@ "
_COLOURS = np.array([(36, 40, 48), (170, 178, 191), (255, 176, 46), (16, 18, 22)], np.uint8)
_ACTIVE, _ABOVE = 2, 3
_CELL_PIXELS = 16


def compose(
    board: NDArray[np.uint8], active: Iterable[tuple[int, int]], margin: int
) -> NDArray[np.uint8]:
    """The board with the active piece, below `margin` rows in which new pieces appear."""
    grid = np.pad(board, ((margin, 0), (0, 0)), constant_values=_ABOVE)
    for row, column in active:
        if row + margin >= 0:
            grid[row + margin, column] = _ACTIVE
    return grid


def text(grid: NDArray[np.uint8]) -> str:
    return "".join("".join(_CHARACTERS[cell] for cell in row) + "\n" for row in grid)


def picture(grid: NDArray[np.uint8]) -> NDArray[np.uint8]:
    pixels = _COLOURS[grid].repeat(_CELL_PIXELS, axis=0).repeat(_CELL_PIXELS, axis=1)
    pixels[::_CELL_PIXELS] = pixels[:, ::_CELL_PIXELS] = _COLOURS[_ABOVE]
    return pixels
