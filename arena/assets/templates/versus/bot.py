"""Rates every legal move by its attack and by the board that it leaves, and plays the best."""

from tetris_arena import VersusCandidate, VersusView, play


def quality(view: VersusView, candidate: VersusCandidate) -> float:
    """Higher is better. tetris_arena/_versus.py lists what else a view and a candidate have."""
    after = candidate.features
    is_safe = after.max_height + view.pending < 10
    is_weak = is_safe and after.rows_cleared > 0 and candidate.attack < 2
    mess = after.row_transitions + after.column_transitions + 7 * after.holes
    shape = 0.6 * after.landing_height + 0.4 * after.bumpiness
    return 5 * candidate.attack - 4 * is_weak - mess - shape


def versus(view: VersusView) -> VersusCandidate:
    """Answers once in each turn."""
    return view.choose(lambda candidate: quality(view, candidate))


if __name__ == "__main__":
    play()
