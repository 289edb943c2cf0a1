"""Tetris Arena's client for Python 3.9 and later.

A contestant defines one of these functions, and calls `play()`:

    def tetris(view: View) -> Move
    def place(view: View) -> Placement
    def compute_move_quality(board: Board, piece: Shape, position: Position,
                             next_piece: Piece | None) -> float

It may also define:

    def configure(key: str, value: str) -> None     # once a param; ValueError refuses it
    def init(setup: Setup) -> None                  # once a game, on the clock
    def rate(view: View, candidate: Candidate) -> float     # beside place, for `arena watch`

What it prints is kept with the game. Parsing is on its clock, so each part of a message is parsed
when it is first used.

`place` and `tetris` may also return an action of the environments in `tetris_arena.gym`, which
comes with the installed package. This module needs no installation, and imports numpy only when a
method that returns arrays is called.
"""

from __future__ import annotations

import json
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from functools import cache, cached_property
from itertools import repeat
from types import TracebackType
from typing import TYPE_CHECKING, Any, NamedTuple, overload

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# The arena and `arena new` put a copy of this file beside a contestant, where it hides the
# installed package. This lets `import tetris_arena.gym` find the rest of that package.
if "__path__" not in globals():
    __path__ = [os.path.join(folder, "tetris_arena") for folder in sys.path]

__all__ = [
    "Afterstates",
    "Board",
    "Candidate",
    "Falling",
    "Features",
    "Move",
    "Piece",
    "Placement",
    "Position",
    "Setup",
    "Shape",
    "View",
    "play",
]

_PROTOCOL = 1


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
        return Placement(lists["turns"][self._index], lists["column"][self._index])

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
    def __init__(self, setup: Setup, line: str) -> None:
        self._setup = setup
        self._line = line
        self.lists = _Lists()
        self.lists.text = line[line.index('"candidates":') :]

    @cached_property
    def piece(self) -> Piece:
        index: int = _part(self._line, '"piece_index":')
        return self._setup.pieces[index]

    @cached_property
    def features(self) -> list[Features]:
        lists = _part(self._line, '"features":')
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

    def choose(self, quality: Callable[[Candidate], float]) -> Placement:
        """The first candidate of the highest quality. One that tops out only if all do."""
        best, most = None, math.nan
        for candidate in self.candidates:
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


def play(player: object = None) -> None:
    """Plays one game with the main module's functions, or with the methods of `player`."""
    if sys.stdin.isatty():
        sys.exit(f"This is a contestant. Play it with: arena run {sys.argv[0]}")
    _Client(sys.modules["__main__"] if player is None else player).serve()
    sys.exit()


class _Client:
    def __init__(self, player: Any) -> None:
        self._player = player
        self._answers = _take_standard_output()
        self._lines = map(bytes.decode, sys.stdin.buffer)
        self._level = ""

    def serve(self) -> None:
        rules = ""
        for line in self._lines:
            message = json.loads(line)
            if message["type"] == "hello":
                rules = message["rules"]
                _send(self._greet(rules, message["params"]))
            elif message["type"] == "init":
                setup = Setup(rules, message)
                if hasattr(self._player, "init"):
                    self._player.init(setup)
                _send({})
                self._play(setup)
            else:
                _send({})

    def _greet(self, rules: str, params: dict[str, str]) -> dict[str, object]:
        functions = {"place": "place", "quality": "compute_move_quality", "tick": "tetris"}
        levels = [level for level, name in functions.items() if hasattr(self._player, name)]
        if not levels:
            return {"error": "it defines none of `tetris`, `place` and `compute_move_quality`"}
        self._level = levels[-1] if rules == "challenge" and "tick" in levels else levels[0]
        for key, value in params.items():
            if not hasattr(self._player, "configure"):
                return {"error": "this contestant takes no params", "param": key}
            try:
                self._player.configure(key, value)
            except (ValueError, KeyError) as error:
                reason = "it is not known" if isinstance(error, KeyError) else str(error)
                return {"error": reason, "param": key}
        rates = hasattr(self._player, "rate")
        return {"protocol": _PROTOCOL, "level": self._level, "rates": rates}

    def _play(self, setup: Setup) -> None:
        """Every step of this loop is on the contestant's clock."""
        player, answers, write, first_line = self._player, self._answers, os.write, ""
        for line in self._lines:
            if line.startswith('{"type":"place"'):
                write(answers, _placement(player.place(View(setup, line, line)), setup.width))
            elif line.startswith('{"type":"tick"'):
                if '"is_new_piece":true' in line:
                    first_line = line
                write(answers, _move(player.tetris(View(setup, line, first_line))))
            elif line.startswith('{"type":"rate"'):
                ratings = ",".join(map(_number, self._ratings(View(setup, line, line))))
                _write(b'{"ratings":[%s]}\n' % ratings.encode())
            else:
                sys.stderr.flush()
                _send({})

    def _ratings(self, view: View) -> list[float]:
        if self._level != "quality":
            return [self._player.rate(view, candidate) for candidate in view.candidates]
        quality, board, next_piece = self._player.compute_move_quality, view.board, view.next_piece
        return [
            math.nan if c.tops_out else quality(board, c.shape, c.position, next_piece)
            for c in view.candidates
        ]


def _action(answer: Any) -> int | None:
    """The answer as an environment's action, if it is one integer."""
    try:
        return None if isinstance(answer, bool) else int(answer.__index__())
    except (TypeError, AttributeError):
        return None


def _placement(answer: Any, width: int) -> bytes:
    try:
        if type(answer) is Candidate:
            lists, index = answer._all.lists, answer._index
            answer = lists["turns"][index], lists["column"][index]
        elif not isinstance(answer, tuple) and (action := _action(answer)) is not None:
            answer = divmod(action, width)
        turns, column = answer
        return b'{"turns":%d,"column":%d}\n' % (turns.__index__(), column.__index__())
    except (TypeError, ValueError, AttributeError):
        raise TypeError(f"`place` must return a Placement of integers, not {answer!r}") from None


def _move(answer: object) -> bytes:
    if not isinstance(answer, Move):
        action = _action(answer)
        if action is None or not 0 <= action < len(Move):
            raise TypeError(f"`tetris` must return a Move, not {answer!r}")
        answer = list(Move)[action]
    return b'{"move":"%s"}\n' % answer.value.encode()


def _number(rating: float) -> str:
    try:
        text = repr(float(rating))
    except (TypeError, ValueError):
        raise TypeError(f"a rating must be a number, not {rating!r}") from None
    return _NOT_IN_JSON.get(text, text)


_NOT_IN_JSON = {"nan": "null", "inf": "1e999", "-inf": "-1e999"}


def _send(answer: dict[str, object]) -> None:
    _write(json.dumps(answer).encode() + b"\n")


def _write(line: bytes) -> None:
    while line:
        line = line[os.write(_take_standard_output(), line) :]


@cache
def _take_standard_output() -> int:
    """Keeps standard output for answers. What anything else prints goes to standard error."""
    answers = os.dup(1)
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    sys.excepthook = _report
    return answers


def _report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """Prints an uncaught exception, and tells the arena of it with the contestant's line."""
    folder, where, frame = os.getcwd(), "", trace
    while frame:
        file = os.path.relpath(frame.tb_frame.f_code.co_filename, folder)
        if (
            os.path.isfile(file)
            and not file.startswith("..")
            and not os.path.samefile(file, __file__)
        ):
            where = f" ({file}, line {frame.tb_lineno})"
        frame = frame.tb_next
    sys.__excepthook__(kind, error, trace)
    sys.stderr.flush()
    text = str(error) or ("it reached the memory limit" if kind is MemoryError else "")
    _send({"error": f"{kind.__name__}{': ' if text else ''}{text[:500]}{where}"})


def _run(file: str) -> None:
    """Runs a contestant's file as the main module, and plays it if it does not call `play`."""
    sys.argv = [file]
    names = vars(sys.modules["__main__"])
    names["__file__"] = os.path.abspath(file)
    # Relative imports work in a file that is part of a package.
    package, folder = [], os.path.dirname(os.path.normpath(file))
    while folder and os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, name = os.path.split(folder)
        package.append(name)
    names["__package__"] = ".".join(reversed(package)) or None
    # A package's modules must not hide those of the standard library.
    del sys.path[0]
    sys.path.insert(len(sys.path) if package else 0, os.path.dirname(os.path.abspath(file)))
    with open(file, "rb") as source:
        code = compile(source.read(), os.path.normpath(file), "exec", dont_inherit=True)
    exec(code, names)
    play()


def _keep_semaphores_in(folder: str) -> None:
    """Lets `multiprocessing` lock where the sandbox has no /dev/shm, which `sem_open` needs."""
    import ctypes
    import importlib
    import mmap

    module: Any = importlib.import_module("_multiprocessing")
    native, sem_init, mappings = module.SemLock, ctypes.CDLL(None).sem_init, []

    class SemLock(native):  # type: ignore[misc, valid-type]
        name = None

        def __new__(cls, kind: int, value: int, maximum: int, name: str, unlink: bool) -> Any:
            with open(folder + name, "xb") as file:
                file.truncate(mmap.PAGESIZE)
            lock = cls._rebuild(0, kind, maximum, name)
            sem_init(ctypes.c_void_p(lock.handle), 1, value)
            if unlink:
                os.unlink(folder + name)
                lock.name = None
            return lock

        @classmethod
        def _rebuild(cls, handle: int, kind: int, maximum: int, name: str) -> Any:
            with open(folder + name, "r+b") as file:
                mappings.append(mmap.mmap(file.fileno(), 0))
            address = ctypes.addressof(ctypes.c_char.from_buffer(mappings[-1]))
            lock = super()._rebuild(address, kind, maximum, None)
            lock.name = name
            return lock

    module.SemLock, module.sem_unlink = SemLock, lambda name: os.unlink(folder + name)


# Under the arena, what the contestant prints or raises while it loads is caught as well.
if "ARENA_MEMORY" in os.environ:
    _take_standard_output()
    if "ARENA_NO_SHM" in os.environ:
        _keep_semaphores_in(os.environ["TMPDIR"])
    if sys.version_info >= (3, 14) and sys.platform == "linux":
        import multiprocessing.context

        # The default is now a fork server, which needs a socket. A contestant can still choose.
        _contexts: Any = vars(multiprocessing.context)["_default_context"]
        _contexts._default_context = multiprocessing.get_context("fork")
