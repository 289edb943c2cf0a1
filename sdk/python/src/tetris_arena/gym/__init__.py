"""Importing this module registers `TetrisArena/Place-v0` and `TetrisArena/Tick-v0`.

import gymnasium
import tetris_arena.gym

env = gymnasium.make("TetrisArena/Place-v0", height=10)
envs = gymnasium.make_vec("TetrisArena/Place-v0", num_envs=256, height=10)
"""

import gymnasium

from ._env import PlaceEnv, TickEnv
from ._vector import PlaceVectorEnv, TickVectorEnv

__all__ = ["PlaceEnv", "PlaceVectorEnv", "TickEnv", "TickVectorEnv"]

for _level in ("Place", "Tick"):
    gymnasium.register(
        f"TetrisArena/{_level}-v0",
        entry_point=f"{__name__}:{_level}Env",
        vector_entry_point=f"{__name__}:{_level}VectorEnv",
    )
