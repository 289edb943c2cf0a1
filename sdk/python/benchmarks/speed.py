"""Placements per second on one core, on 10x10, beside Tetris-Gymnasium in the same run.

    pip install tetris-gymnasium
    python speed.py

Every environment plays random actions that its mask allows. Only its own calls are timed, in CPU
time, and a step that only starts a new game is timed but not counted.
"""

import importlib
import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np

import tetris_arena.gym

SECONDS = 2.0
rng = np.random.default_rng(1)


def rate(step: Callable[[], tuple[int, float]]) -> float:
    """`step` gives the placements that it made, and the seconds that they took."""
    placements, seconds = 0, 0.0
    while seconds < SECONDS:
        made, taken = step()
        placements, seconds = placements + made, seconds + taken
    return placements / seconds


def random_actions(mask: Any) -> Any:
    return (mask * rng.uniform(1, 2, mask.shape)).argmax(axis=-1)


def vector(with_afterstates: bool, rules: str = "research") -> float:
    envs = gymnasium.make_vec("TetrisArena/Place-v0", num_envs=256, height=10, rules=rules)
    assert isinstance(envs, tetris_arena.gym.PlaceVectorEnv)
    info, restarting = envs.reset(seed=1)[1], 0

    def step() -> tuple[int, float]:
        nonlocal info, restarting
        actions, start = random_actions(info["action_mask"]), time.thread_time()
        observation, _, terminated, truncated, info = envs.step(actions)
        if with_afterstates:
            envs.afterstates(observation)
        taken, made = time.thread_time() - start, envs.num_envs - restarting
        restarting = int((terminated | truncated).sum())
        return made, taken

    return rate(step)


def single(env: gymnasium.Env[Any, Any]) -> float:
    info = env.reset(seed=1)[1]

    def step() -> tuple[int, float]:
        nonlocal info
        action, start = int(random_actions(info["action_mask"])), time.thread_time()
        _, _, terminated, truncated, info = env.step(action)
        if terminated or truncated:
            info = env.reset()[1]
        return 1, time.thread_time() - start

    return rate(step)


def tetris_gymnasium() -> float:
    """Its wrapper for whole placements also gives the board after each one."""
    importlib.import_module("tetris_gymnasium.envs")
    grouped = importlib.import_module("tetris_gymnasium.wrappers.grouped")
    env = gymnasium.make("tetris_gymnasium/Tetris", height=10, gravity=False)
    return single(grouped.GroupedActionsObservations(env))


def main() -> None:
    baseline = tetris_gymnasium()
    figures = {
        "Tetris-Gymnasium": baseline,
        "Place-v0": single(gymnasium.make("TetrisArena/Place-v0", height=10)),
        "Place-v0, 256 at once": vector(False),
        "Place-v0, 256 at once, with afterstates": vector(True),
        "Place-v0, 256 at once, challenge rules": vector(False, "challenge"),
    }
    for name, figure in figures.items():
        print(f"{name:<42}{figure:>12,.0f} placements per second {figure / baseline:>10,.0f}x")


if __name__ == "__main__":
    main()
