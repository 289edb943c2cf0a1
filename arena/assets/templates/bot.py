"""Rates every way to place the piece by the board that it leaves, and plays the best."""

from tetris_arena import Candidate, Placement, View, play


def quality(candidate: Candidate) -> float:
    """Pierre Dellacherie's formula. tetris_arena/_game.py lists the other features."""
    after = candidate.features
    mess = after.row_transitions + after.column_transitions + 4 * after.holes + after.wells
    return after.eroded_cells - after.landing_height - mess


def place(view: View) -> Placement:
    """Answers once for each piece."""
    return view.choose(quality)


if __name__ == "__main__":
    play()
