"""A place-level contestant: Pierre Dellacherie's controller, on the arena's features."""

from tetris_arena import Candidate, Placement, View, play

weights = {"holes": -4.0}


def configure(key: str, value: str) -> None:
    if key != "holes":
        raise ValueError("the only param is `holes`")
    weights[key] = float(value)


def rate(view: View, candidate: Candidate) -> float:
    after = candidate.features
    roughness = after.row_transitions + after.column_transitions + after.wells
    return after.eroded_cells - after.landing_height - roughness + weights["holes"] * after.holes


def place(view: View) -> Placement:
    return view.choose(lambda candidate: rate(view, candidate))


if __name__ == "__main__":
    play()
