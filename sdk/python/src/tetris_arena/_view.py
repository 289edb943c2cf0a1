"""What a contestant sees of one message. Each part is parsed when it is first used."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Any, overload

from ._game import (
    Afterstates,
    Board,
    Falling,
    Features,
    Move,
    Piece,
    Placement,
    Position,
    Setup,
    Shape,
    Slide,
)

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


_decode = json.JSONDecoder().raw_decode


def _part(line: str, key: str) -> Any:
    """Parses the value of one key, which is given with its quotes and its colon."""
    return _decode(line, line.index(key) + len(key))[0]


class Candidate:
    """A legal placement, and where it leads."""

    __slots__ = ("_all", "_index")

    def __init__(self, candidates: _Candidates, index: int) -> None:
        self._all = candidates
        self._index = index

    @property
    def placement(self) -> Placement:
        """The answer that plays it."""
        lists = self._all.lists
        if not self._all.slides:
            return Placement(lists["turns"][self._index], lists["column"][self._index])
        slide = Slide(lists["turns"][self._index], lists["column"][self._index])
        slide.landing_row = lists["landing_row"][self._index]
        return slide

    @property
    def slides(self) -> bool:
        """Whether it takes a route of its own, such as a slide under an overhang."""
        return self._all.slides

    @property
    def shape(self) -> Shape:
        """The turned piece."""
        return self._all.piece.shape(self._all.lists["turns"][self._index])

    @property
    def position(self) -> Position:
        """Where its straight fall begins."""
        lists = self._all.lists
        return Position(lists["row"][self._index], lists["column"][self._index])

    @property
    def landing(self) -> Position:
        """Where it locks."""
        lists = self._all.lists
        return Position(lists["landing_row"][self._index], lists["column"][self._index])

    @property
    def tops_out(self) -> bool:
        """Whether playing it ends the game."""
        return self._all.lists["landing_row"][self._index] < 0

    @property
    def features(self) -> Features:
        """What the move and the board after it look like."""
        return self._all.features[self._index]

    def __repr__(self) -> str:
        return f"Candidate({self.placement}, {self.features})"


class _Lists(dict[str, list[int]]):
    """The lists in `candidates`, each parsed when it is first used."""

    __slots__ = ("text",)
    text: str

    def __missing__(self, key: str) -> list[int]:
        found: list[int] = _part(self.text, f'"{key}":')
        self[key] = found
        return found


class _Candidates(Sequence[Candidate]):
    def __init__(self, setup: Setup, line: str, slides: bool = False) -> None:
        self._setup = setup
        self._line = line
        self.slides = slides
        self.lists = _Lists()
        self.lists.text = line[line.index('"slides":' if slides else '"candidates":') :]

    @cached_property
    def piece(self) -> Piece:
        index: int = _part(self._line, '"piece_index":')
        return self._setup.pieces[index]

    @cached_property
    def features(self) -> list[Features]:
        lists = _part(self.lists.text, '"features":')
        rows = zip(*[lists[name] for name in Features._fields])
        return list(map(tuple.__new__, repeat(Features), rows))

    @cached_property
    def _by_place(self) -> dict[tuple[Shape, int], Candidate]:
        shapes = map(self.piece.shape, self.lists["turns"])
        return dict(zip(zip(shapes, self.lists["column"]), self))

    def find(self, shape: Shape, position: Position) -> Candidate:
        candidate = self._by_place.get((shape, position.column))
        if candidate is None:
            raise ValueError(f"no candidate has this shape in column {position.column}")
        return candidate

    @cached_property
    def actions(self) -> list[int]:
        width = self._setup.width
        return [t * width + c for t, c in zip(self.lists["turns"], self.lists["column"])]

    def mask(self) -> NDArray[np.bool_]:
        import numpy as np

        # The homework rules list turns that look alike.
        looks = [str(self.piece.shape(turns)) for turns in range(4)]
        distinct: dict[tuple[str, int], int] = {}
        for index, (turns, column) in enumerate(zip(self.lists["turns"], self.lists["column"])):
            distinct.setdefault((looks[turns], column), index)
        rows, actions = self.lists["landing_row"], self.actions
        safe = [index for index in distinct.values() if rows[index] >= 0]
        mask = np.zeros(4 * self._setup.width, np.bool_)
        mask[[actions[index] for index in safe or distinct.values()]] = True
        return mask

    def afterstates(self, before: NDArray[np.uint8]) -> Afterstates:
        import numpy as np

        (height, width), actions = before.shape, np.array(self.actions)
        lists = _part(self._line, '"features":')
        features = np.zeros((4 * width, len(Features._fields)), np.float32)
        features[actions] = np.array([lists[name] for name in Features._fields], np.float32).T

        boards = np.zeros((4 * width, height, width), np.uint8)
        boards[actions] = before
        cells = np.array([self.piece.shape(turns).cells for turns in range(4)])[actions // width]
        rows = cells[..., 0] + np.array(self.lists["landing_row"])[:, None]
        columns = cells[..., 1] + actions[:, None] % width
        boards.reshape(-1)[((actions[:, None] * height + rows) * width + columns)[rows >= 0]] = 1
        for action, cleared in zip(self.actions, lists["rows_cleared"]):
            if cleared:
                board = boards[action]
                board[cleared:] = board[~board.all(axis=1)]
                board[:cleared] = 0
        heights = (boards * np.arange(height, 0, -1, dtype=np.int16)[:, None]).max(axis=1)
        tops_out = np.zeros(4 * width, np.bool_)
        tops_out[actions] = rows.min(axis=1) < 0
        return Afterstates(self.mask(), tops_out, boards, heights, features)

    def __len__(self) -> int:
        return len(self.lists["turns"])

    def __iter__(self) -> Iterator[Candidate]:
        return map(Candidate, repeat(self), range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Candidate: ...

    @overload
    def __getitem__(self, index: slice) -> list[Candidate]: ...

    def __getitem__(self, index: int | slice) -> Candidate | list[Candidate]:
        if isinstance(index, slice):
            return list(self)[index]
        return Candidate(self, range(len(self.lists["turns"]))[index])


class View:
    """The game as a contestant sees it when it is asked for an answer."""

    __slots__ = ("_board", "_candidates", "_first_line", "_line", "setup")

    def __init__(self, setup: Setup, line: str, first_line: str) -> None:
        self.setup = setup
        self._line = line
        # Only the first message about a piece lists its candidates.
        self._first_line = first_line
        self._board: Board | None = None
        self._candidates: _Candidates | None = None

    @property
    def board(self) -> Board:
        """The settled cells, without the active piece."""
        if self._board is None:
            self._board = Board(_part(self._line, '"board":'), self._parsed_candidates)
        return self._board

    @property
    def piece(self) -> Piece:
        """The active piece's type."""
        index: int = _part(self._line, '"piece_index":')
        return self.setup.pieces[index]

    @property
    def next_piece(self) -> Piece | None:
        """The next piece's type; hidden under `research`."""
        index: int | None = _part(self._line, '"next_piece_index":')
        return None if index is None else self.setup.pieces[index]

    @property
    def falling(self) -> Falling:
        """Where the active piece is now."""
        falling = _part(self._line, '"falling":')
        return Falling(falling["turns"], Position(falling["row"], falling["column"]))

    @property
    def is_new_piece(self) -> bool:
        """Whether this is the first answer for the active piece."""
        return self._line is self._first_line

    @property
    def points(self) -> int:
        """The points earned so far."""
        return int(_part(self._line, '"points":'))

    @property
    def time_to_go(self) -> int:
        """The milliseconds left of the budget; 2,147,483,647 if there is none."""
        return int(_part(self._line, '"time_to_go":'))

    @property
    def candidates(self) -> Sequence[Candidate]:
        """The legal placements of the active piece, by turn and then by column; at least one."""
        return self._parsed_candidates()

    @property
    def reachable(self) -> Sequence[Candidate]:
        """The candidates, and then every other place where the piece can lock."""
        if '"slides":' not in self._first_line:
            raise RuntimeError(
                "set `needs_reachable = True` beside `place` to get `view.reachable`"
            )
        return [*self.candidates, *_Candidates(self.setup, self._first_line, slides=True)]

    def choose(
        self, quality: Callable[[Candidate], float], among: Sequence[Candidate] | None = None
    ) -> Placement:
        """The first candidate of the highest quality. One that tops out only if all do."""
        best, most = None, math.nan
        for candidate in self.candidates if among is None else among:
            if not candidate.tops_out:
                rating = quality(candidate)
                if rating > most or best is None or (math.isnan(most) and not math.isnan(rating)):
                    best, most = candidate, rating
        return (best or self.candidates[0]).placement

    def observation(self) -> dict[str, Any]:
        """What `TetrisArena/Place-v0` would observe here; in `tetris`, `TetrisArena/Tick-v0`."""
        import numpy as np

        board, next_piece = self.board._array(), self.next_piece
        observation: dict[str, Any] = {"board": board, "piece": np.int64(self.piece.index)}
        if next_piece is not None:
            observation["next_piece"] = np.int64(next_piece.index)
        if self._line.startswith('{"type":"tick"'):
            (turns, position), active = self.falling, np.zeros_like(board)
            for row, column in self.piece.shape(turns).cells:
                if position.row + row >= 0:
                    active[position.row + row, position.column + column] = 1
            observation.update(active=active, position=np.array(position), turns=np.int64(turns))
        return observation

    def action_masks(self) -> NDArray[np.bool_]:
        """The environment's action mask, as booleans."""
        import numpy as np

        if self._line.startswith('{"type":"tick"'):
            return np.ones(len(Move), np.bool_)
        return self._parsed_candidates().mask()

    def afterstates(self) -> Afterstates:
        """The board and the features after every candidate, as the environment gives them."""
        return self._parsed_candidates().afterstates(self.board._array())

    def _parsed_candidates(self) -> _Candidates:
        if self._candidates is None:
            self._candidates = _Candidates(self.setup, self._first_line)
        return self._candidates
