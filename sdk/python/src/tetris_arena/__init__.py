"""Tetris Arena's client for Python 3.9 and later.

A contestant defines one of these functions, and calls `play()`:

    def tetris(view: View) -> Move
    def place(view: View) -> Placement
    def versus(view: VersusView) -> VersusCandidate
    def compute_move_quality(board: Board, piece: Shape, position: Position,
                             next_piece: Piece | None) -> float

It may also define:

    def configure(key: str, value: str) -> None     # once a param; ValueError refuses it
    def init(setup: Setup) -> None                  # once a game, on the clock
    def rate(view: View, candidate: Candidate) -> float     # beside place, for `arena watch`

What it prints is kept with the game. Parsing is on its clock, so each part of a message is parsed
when it is first used.

`place` and `tetris` may also return an action of the environments in `tetris_arena.gym`, which
comes with the installed package. The client needs no installation, and imports numpy only when a
method that returns arrays is called.
"""

import os
import sys

from ._client import play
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
)
from ._launch import _adapt_to_sandbox
from ._launch import _run as _run
from ._versus import VersusBoard, VersusCandidate, VersusView
from ._view import Candidate, View

# The arena and `arena new` put a copy of the client beside a contestant, where it hides the
# installed package. This lets `import tetris_arena.gym` find the rest of that package.
__path__ += [os.path.join(folder, "tetris_arena") for folder in sys.path]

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
    "VersusBoard",
    "VersusCandidate",
    "VersusView",
    "View",
    "play",
]

if "ARENA_MEMORY" in os.environ:
    _adapt_to_sandbox()
