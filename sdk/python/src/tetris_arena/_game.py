"""Moves, pieces, boards and features."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from ._view import _Candidates


class Move(Enum):
    """A tick-level answer."""

    NONE = "none"
    LEFT = "left"
    RIGHT = "right"
    DROP = "drop"
    CLOCKWISE = "clockwise"
    COUNTER_CLOCKWISE = "counter_clockwise"


class Placement(NamedTuple):
    """A place-level answer: clockwise quarter turns, and the column of the leftmost cell."""

    turns: int
    column: int


class Slide(Placement):
    """A placement that the pilot reaches by a route of its own, with the row where it locks."""

    landing_row: int


class Position(NamedTuple):
    """The top-left cell of a shape. Row 0 is the top of the board; negative rows lie above it."""

    row: int
    column: int


class Falling(NamedTuple):
    """Where the active piece is."""

    turns: int
    position: Position


class Features(NamedTuple):
    """What a move and the board after it look like, once full rows have collapsed."""

    landing_height: float
    eroded_cells: int
    row_transitions: int
    column_transitions: int
    holes: int
    wells: int
    hole_depth: int
    rows_with_holes: int
    diversity: int
    max_height: int
    aggregate_height: int
    bumpiness: int
    rows_cleared: int

    @staticmethod
    def after(board: Board, piece: Shape, position: Position) -> Features:
        """The features of the candidate that `compute_move_quality` is asked about."""
        return board._candidates().find(piece, position).features


class Afterstates(NamedTuple):
    """Where every candidate leads, indexed by action: `turns * width + column`.

    An action that is not a candidate has zeros. A batch of positions adds leading axes.
    """

    mask: NDArray[np.bool_]
    """`[action]`: the distinct placements that do not top out, or all of them if every one does."""
    tops_out: NDArray[np.bool_]
    """`[action]`: whether it ends the game. Its cells above the board are then left out."""
    boards: NDArray[np.uint8]
    """`[action, row, column]`: 1 for a filled cell, once full rows have collapsed."""
    heights: NDArray[np.int16]
    """`[action, column]`: the heights of those boards."""
    features: NDArray[np.float32]
    """`[action, feature]`, in the order of `Features._fields`."""


class _Grid:
    def __init__(self, rows: list[str]) -> None:
        self.rows = rows
        """From the top; `#` is a filled cell and `.` an empty one."""
        self.height = len(rows)
        self.width = len(rows[0])

    def is_filled(self, row: int, column: int) -> bool:
        """Whether this cell is filled; one that lies outside is not."""
        return 0 <= row < self.height and 0 <= column < self.width and self.rows[row][column] == "#"

    def _array(self) -> NDArray[np.uint8]:
        import numpy as np

        text = np.frombuffer("".join(self.rows).encode(), np.uint8)
        return np.equal(text, ord("#")).astype(np.uint8).reshape(self.height, self.width)

    def __str__(self) -> str:
        return "\n".join(self.rows)


class Shape(_Grid):
    """A turned piece, in its tight bounding box."""

    @cached_property
    def cells(self) -> list[tuple[int, int]]:
        """The row and the column of each filled cell."""
        rows = enumerate(self.rows)
        return [(r, c) for r, row in rows for c, cell in enumerate(row) if cell == "#"]


class Board(_Grid):
    """The settled cells, without the active piece."""

    def __init__(self, rows: list[str], candidates: Callable[[], _Candidates]) -> None:
        super().__init__(rows)
        self._candidates = candidates

    @cached_property
    def heights(self) -> list[int]:
        """For each column, how far its highest filled cell is above the floor."""
        cells = "".join(self.rows)
        return [len(cells[column :: self.width].lstrip(".")) for column in range(self.width)]


class Piece:
    """A piece type."""

    def __init__(self, index: int, box: list[str], shapes: list[list[str]]) -> None:
        self.index = index
        self.box = box
        """The unturned piece in the 7x7 box about whose centre it turns."""
        self._shapes = [Shape(rows) for rows in shapes]

    def shape(self, turns: int) -> Shape:
        """The piece after this many clockwise quarter turns."""
        return self._shapes[turns % 4]


class Setup:
    """The rules, the board's size and the piece types of a game."""

    def __init__(self, rules: str, message: dict[str, Any]) -> None:
        self.rules = rules
        """`challenge`, `homework` or `research`."""
        self.width: int = message["width"]
        self.height: int = message["height"]
        pieces = enumerate(message["pieces"])
        self.pieces = [Piece(index, piece["box"], piece["shapes"]) for index, piece in pieces]
