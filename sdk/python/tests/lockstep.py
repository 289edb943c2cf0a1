"""A contestant that plays the same game in an environment, and crashes if the two ever differ.

Its arguments are `place` or `tetris`, the scenario as JSON, and the seed. It prints how the
environment's game ended.
"""

import json
import sys
from types import SimpleNamespace

import numpy as np
from gymnasium.utils.env_checker import data_equivalence

from tetris_arena import View, play
from tetris_arena.gym import PlaceEnv, TickEnv

function, scenario, seed = sys.argv[1:]
env = (PlaceEnv if function == "place" else TickEnv)(**json.loads(scenario))
observation = env.reset(seed=int(seed))[0]
rng = np.random.default_rng(1)


def answer(view: View) -> int:
    global observation
    after = view.afterstates()
    assert data_equivalence(view.observation(), observation, exact=True)
    assert data_equivalence(view.action_masks(), env.action_masks(), exact=True)
    assert data_equivalence(after, env.afterstates(), exact=True)
    # Good enough to clear rows, and bad enough to lose.
    costs = np.where(after.mask, after.features[:, 0] + after.features[:, 4], np.inf)
    action = int(costs.argmin() if function == "place" else rng.integers(6))
    observation, _, _, _, info = env.step(action)
    if "end" in info:
        print(json.dumps({key: info[key] for key in ("end", "points", "pieces", "rows")}))
    return action


play(SimpleNamespace(**{function: answer}))
