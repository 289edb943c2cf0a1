"""Turns what `tmux capture-pane -p -e -N` prints into an SVG, from standard input to output.

Blocks and frames are drawn as shapes, as a good terminal draws them, so no font leaves seams.
"""

from __future__ import annotations

import html
import re
import sys
from dataclasses import dataclass

WIDTH, HEIGHT, MARGIN = 10, 20, 16
INK, PAPER = "#dde1ea", "#0e1016"
# The top and the height of a block, in eighths of a line.
BLOCKS = {"█": (0, 8), "▀": (0, 4), "▄": (4, 4), "▂": (6, 2), "▁": (7, 1), "░": (0, 8)}
FRAMES = {
    "─": "m0 10h10",
    "│": "m5 0v20",
    "╭": "m5 20v-5q0-5 5-5",
    "╮": "m5 20v-5q0-5-5-5",
    "╰": "m5 0v5q0 5 5 5",
    "╯": "m5 0v5q0 5-5 5",
}


@dataclass
class Pen:
    ink: str = INK
    paper: str = PAPER
    bold: bool = False
    dim: bool = False
    reverse: bool = False


def colour(index: int) -> str:
    """One of the colours 16 to 255, which are the same in every terminal."""
    if index >= 232:
        return "#" + f"{8 + 10 * (index - 232):02x}" * 3
    levels = ((index - 16) // step % 6 for step in (36, 6, 1))
    return "#" + "".join(f"{level and 55 + 40 * level:02x}" for level in levels)


def restyled(pen: Pen, parameters: str) -> Pen:
    codes = (int(code or 0) for code in parameters.split(";"))
    for code in codes:
        if code == 0:
            pen = Pen()
        elif code in (38, 39):
            pen.ink = colour(next(codes) and next(codes)) if code == 38 else INK
        elif code in (48, 49):
            pen.paper = colour(next(codes) and next(codes)) if code == 48 else PAPER
        pen.bold |= code == 1
        pen.dim |= code == 2
        pen.reverse |= code == 7
    return pen


def shapes(character: str, x: int, y: int, pen: Pen) -> str:
    ink, paper = (pen.paper, pen.ink) if pen.reverse else (pen.ink, pen.paper)
    opacity = 0.3 if character == "░" else 0.55 if pen.dim else 1

    def block(top: float, height: float, fill: str, opacity: float) -> str:
        return (
            f'<rect x="{x}" y="{y + top * HEIGHT / 8}" width="{WIDTH}" '
            f'height="{height * HEIGHT / 8}" fill="{fill}" opacity="{opacity}"/>'
        )

    ground = "" if paper == PAPER else block(0, 8, paper, 1)
    if character == " ":
        return ground
    if character in BLOCKS:
        return ground + block(*BLOCKS[character], ink, opacity)
    if character in FRAMES:
        path = f"M{x} {y}{FRAMES[character]}"
        return f'{ground}<path d="{path}" fill="none" stroke="{ink}" opacity="{opacity}"/>'
    return (
        f'{ground}<text x="{x}" y="{y + 15}" fill="{ink}" fill-opacity="{opacity}" '
        f'font-weight="{700 if pen.bold else 400}">{html.escape(character)}</text>'
    )


def main() -> None:
    lines, pen, drawn = sys.stdin.read().splitlines(), Pen(), []
    for row, line in enumerate(lines):
        column = 0
        for parameters, character in re.findall(r"\x1b\[([\d;]*)m|(.)", line):
            if character:
                drawn.append(shapes(character, column * WIDTH, row * HEIGHT, pen))
                column += 1
            else:
                pen = restyled(pen, parameters)
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" style="background:{PAPER}" '
        f'font-family="DejaVu Sans Mono, monospace" font-size="16">'
        f'<g transform="translate({MARGIN} {MARGIN})">{"".join(drawn)}</g></svg>'
    )


if __name__ == "__main__":
    main()
