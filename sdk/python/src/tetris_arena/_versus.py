"""What a contestant sees in one turn of the two-player game. A piece is its letter."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ._game import Features, _Grid


class VersusBoard(_Grid):
    """A board of 10 by 40 cells, with row 0 at the top."""

    @property
    def heights(self) -> list[int]:
        """For each column, how far its highest filled cell is above the floor."""
        return [len("".join(column).lstrip(".")) for column in zip(*self.rows)]


class VersusCandidate(NamedTuple):
    """A legal move."""

    number: int
    """Its place among the candidates."""
    piece: str
    orientation: str
    """`north`, `east`, `south` or `west`."""
    x: int
    """The column of the piece's centre, from the left."""
    y: int
    """The row of the piece's centre, from the bottom."""
    spin: str
    """`none`, `mini` or `full`."""
    attack: int
    """Rows of garbage, before any cancel your own."""
    tops_out: bool
    """Whether the piece locks so high that it loses the game."""
    holds: bool
    features: Features
    """Of the board that the move leaves, before any garbage rises."""


class VersusView:
    """The argument of `versus`."""

    def __init__(self, message: dict[str, Any]) -> None:
        self.board = VersusBoard(message["board"])
        self.opponent_board = VersusBoard(message["opponent_board"])
        self.piece: str = message["piece"]
        self.queue: list[str] = message["queue"]
        self.hold: str | None = message["hold"]
        self.bag: list[str] = message["bag"]
        """The pieces from which the one after the queue is drawn."""
        self.pending: int = message["pending"]
        """The rows of garbage that rise unless this move clears a row."""
        self.opponent_pending: int = message["opponent_pending"]
        self.combo: int = message["combo"]
        """How many moves in a row have just cleared rows."""
        self.back_to_back: bool = message["back_to_back"]
        self.time_to_go: int = message["time_to_go"]
        """The time for this move, in milliseconds."""
        lists = message["candidates"]
        fields = zip(
            range(len(lists["piece"])),
            *[lists[key] for key in ("piece", "orientation", "x", "y", "spin", "attack")],
            map(bool, lists["tops_out"]),
            map(self.piece.__ne__, lists["piece"]),
            map(Features, *[message["features"][name] for name in Features._fields]),
        )
        self.candidates = list(map(VersusCandidate._make, fields))
        """Every legal move: those of the current piece, and then those that hold."""

    def choose(self, quality: Callable[[VersusCandidate], float]) -> VersusCandidate:
        """The first best candidate. One that tops out is chosen only if all do."""

        def rating(candidate: VersusCandidate) -> float:
            value = quality(candidate)
            return -math.inf if math.isnan(value) else value

        safe = (candidate for candidate in self.candidates if not candidate.tops_out)
        return max(safe, key=rating, default=self.candidates[0])
