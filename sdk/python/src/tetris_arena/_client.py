"""Speaks the protocol on behalf of a contestant."""

from __future__ import annotations

import json
import math
import os
import sys
from functools import cache
from types import TracebackType
from typing import Any

from ._game import Move, Setup, Slide
from ._versus import VersusCandidate, VersusView
from ._view import Candidate, View

_PROTOCOL = 1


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
                _send(self._greet("versus" if message.get("versus") else rules, message["params"]))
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
        functions["versus"] = "versus"
        levels = [level for level, name in functions.items() if hasattr(self._player, name)]
        if not levels:
            return {
                "error": "it defines none of `tetris`, `place`, `versus` and `compute_move_quality`"
            }
        own = {"challenge": "tick", "versus": "versus"}.get(rules, "")
        self._level = own if own in levels else levels[0]
        for key, value in params.items():
            if not hasattr(self._player, "configure"):
                return {"error": "this contestant takes no params", "param": key}
            try:
                self._player.configure(key, value)
            except (ValueError, KeyError) as error:
                reason = "it is not known" if isinstance(error, KeyError) else str(error)
                return {"error": reason, "param": key}
        rates = hasattr(self._player, "rate")
        reachable = bool(getattr(self._player, "needs_reachable", False))
        return {"protocol": _PROTOCOL, "level": self._level, "rates": rates, "reachable": reachable}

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
            elif line.startswith('{"type":"versus"'):
                write(answers, _candidate(player.versus(VersusView(json.loads(line)))))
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
            answer = answer.placement
        if type(answer) is Slide:
            return b'{"turns":%d,"column":%d,"landing_row":%d}\n' % (*answer, answer.landing_row)
        if not isinstance(answer, tuple) and (action := _action(answer)) is not None:
            answer = divmod(action, width)
        turns, column = answer
        return b'{"turns":%d,"column":%d}\n' % (turns.__index__(), column.__index__())
    except (TypeError, ValueError, AttributeError):
        raise TypeError(f"`place` must return a Placement of integers, not {answer!r}") from None


def _candidate(answer: object) -> bytes:
    if not isinstance(answer, VersusCandidate):
        raise TypeError(f"`versus` must return one of view.candidates, not {answer!r}")
    return b'{"candidate":%d}\n' % answer.number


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
            (os.path.isfile(file) or ", cell " in file)
            and not file.startswith(".site-packages")
            and not file.startswith("..")
            and not os.path.samefile(os.path.dirname(file) or ".", os.path.dirname(__file__))
        ):
            where = f" ({file}, line {frame.tb_lineno})"
        frame = frame.tb_next
    sys.__excepthook__(kind, error, trace)
    sys.stderr.flush()
    text = str(error) or ("it reached the memory limit" if kind is MemoryError else "")
    _send({"error": f"{kind.__name__}{': ' if text else ''}{text[:500]}{where}"})
