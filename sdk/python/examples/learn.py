"""Learns to play `research` on 10x10 with numpy alone, and then plays a match against `dt10`.

    python learn.py

A small network learns the logarithm of a board's risk: the discounted chance that the game ends
soon. The policy plays the placement that leaves the least risk. When the stack is high, it also
looks at every piece that could come next.
"""

import argparse
import shlex
import shutil
import subprocess
import sys
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tetris_arena import Afterstates, View, play
from tetris_arena.gym import PlaceEnv

Array = NDArray[Any]
INPUTS, LAYERS, DISCOUNT, SAFE_HEIGHT = 184, [64, 32, 1], 0.98, 5
BOARDS, MEMORY, BATCH, UPDATES = 64, 1 << 15, 256, 10
STEP_CODES = np.eye(7, dtype="f4")
SCALES = np.array([16, 8, 4, 8, 8, 4, 4, 4, 40, 16], "f4")


def encode(boards: Array, heights: Array, features: Array) -> Array:
    """The network's inputs: the cells, the heights, the steps between columns, and the features."""
    steps = STEP_CODES.take(np.diff(heights).clip(-3, 3) + 3, axis=0).reshape(-1, 63)
    parts = [boards.reshape(-1, 100), heights / np.float32(5), steps, features[:, 2:12] / SCALES]
    return np.hstack([*parts, np.ones((len(boards), 1), "f4")])


def forward(weights: list[Array], inputs: Array) -> list[Array]:
    """The values of every layer."""
    layers = [inputs]
    for matrix in weights[:-1]:
        layers.append(np.maximum(layers[-1] @ matrix, 0))
    return [*layers, layers[-1] @ weights[-1]]


def log_risks(weights: list[Array], after: Afterstates) -> Array:
    """For every action; infinity for one that is masked."""
    mask, risks = after.mask, np.full(after.mask.shape, np.inf, "f4")
    inputs = encode(after.boards[mask], after.heights[mask], after.features[mask])
    risks[mask] = forward(weights, inputs)[-1][:, 0]
    return risks


def look_ahead(
    weights: list[Array], env: PlaceEnv, boards: Array
) -> tuple[Afterstates, Array, Array]:
    """For each board and piece: the afterstates, their log risks, and the risk after the best."""
    after = env.afterstates({"board": boards[:, None], "piece": np.arange(7)})
    risks, lost = log_risks(weights, after), (after.mask & after.tops_out).any(axis=2)
    return after, risks, np.where(lost, 1, DISCOUNT * np.exp(risks.min(axis=2).clip(-40, 0)))


def choose(weights: list[Array], env: PlaceEnv, after: Afterstates) -> int:
    """The policy. A contestant's view and an environment give it the same afterstates."""
    risks = log_risks(weights, after)
    best = risks.argsort()[: min(3, after.mask.sum())]
    if after.heights[best[0]].max() <= SAFE_HEIGHT:
        return int(best[0])
    return int(best[look_ahead(weights, env, after.boards[best])[2].mean(axis=1).argmin()])


def train(env: PlaceEnv, rounds: int) -> list[Array]:
    rng, each = np.random.default_rng(1), np.arange(BOARDS)
    weights = [rng.normal(0, 0.1, shape).astype("f4") for shape in pairwise([INPUTS, *LAYERS])]
    means, squares = ([np.zeros_like(matrix) for matrix in weights] for _ in range(2))
    memory, targets = np.zeros((MEMORY, INPUTS), "f4"), np.zeros((MEMORY, 1), "f4")
    boards, inputs = np.zeros((BOARDS, 10, 10), "u1"), np.zeros((2, BOARDS, INPUTS), "f4")
    for done in range(rounds):
        # A board's risk is the mean over all seven pieces, so the targets have no sampling noise.
        after, risks, by_piece = look_ahead(weights, env, boards)
        lost = by_piece == 1
        slots = (2 * BOARDS * done + np.arange(2 * BOARDS).reshape(2, -1)) % MEMORY
        memory[slots], targets[slots] = inputs, np.log(by_piece.mean(axis=1, keepdims=True))

        # Risky pieces and a few random moves keep the training on dangerous boards.
        piece = (np.log(by_piece) / 4 + rng.gumbel(size=lost.shape) - 99 * lost).argmax(axis=1)
        noise = 99 * (rng.random((BOARDS, 1)) < 0.01) * rng.random((BOARDS, 40))
        chosen = each, piece, (risks[each, piece] + noise).argmin(axis=1)
        boards, heights = after.boards[chosen], after.heights[chosen]
        features, is_over = after.features[chosen], lost[each, piece]
        boards[is_over] = heights[is_over] = features[is_over] = 0
        # A mirrored board is as risky.
        inputs = np.stack([encode(boards[..., ::s], heights[:, ::s], features) for s in (1, -1)])

        for _ in range(UPDATES):  # Adam, on the squared error.
            sample = rng.integers(min(MEMORY, 2 * BOARDS * (done + 1)), size=BATCH)
            layers = forward(weights, memory[sample])
            error, rate = (layers.pop() - targets[sample]) / BATCH, 0.002 * (1 - done / rounds)
            for index, layer in reversed(list(enumerate(layers))):
                gradient = layer.T @ error
                if index:
                    error = error @ weights[index].T * (layer > 0)
                means[index] += 0.1 * (gradient - means[index])
                squares[index] += 0.001 * (gradient**2 - squares[index])
                weights[index] -= rate * means[index] / (np.sqrt(squares[index]) + 1e-6)
        if done % 100 == 99:
            print(f"\rtraining: round {done + 1} of {rounds}", end="", file=sys.stderr)
    print(file=sys.stderr)
    return weights


class Contestant:
    def __init__(self, file: str) -> None:
        self.weights, self.env = list(np.load(file).values()), PlaceEnv(height=10)

    def place(self, view: View) -> int:
        return choose(self.weights, self.env, view.afterstates())


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a policy, and enters it in a match.")
    parser.add_argument("--rounds", type=int, default=9000, help="rounds of training")
    parser.add_argument("--games", type=int, default=4, help="games in the match")
    parser.add_argument("--play", metavar="FILE", help="be a contestant with these weights")
    arguments = parser.parse_args()
    if arguments.play:
        play(Contestant(arguments.play))

    np.savez("policy.npz", *train(PlaceEnv(height=10), arguments.rounds))
    contestant = shlex.join([sys.executable, __file__, "--play", "policy.npz"])
    match = ["arena", "run", "--command", contestant, "--builtin", "dt10", "--rules", "research"]
    match += ["--height", "10", "--max-pieces", "50000", "--startup", "1m"]
    match += ["--games", str(arguments.games)]
    print(shlex.join(match), flush=True)
    if shutil.which("arena") is None:
        sys.exit("The policy is saved. Install the arena, and run that command to play the match.")
    sys.exit(subprocess.run(match, check=False).returncode)


if __name__ == "__main__":
    main()
