"""What works with Gymnasium's own environments works with these."""

import pickle
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

from tetris_arena.gym import PlaceEnv, PlaceVectorEnv

PLACE, TICK = "TetrisArena/Place-v0", "TetrisArena/Tick-v0"


@pytest.mark.parametrize("name", [PLACE, TICK])
def test_a_pickled_environment_plays_on_alike(name: str) -> None:
    env = gymnasium.make(name, width=4, height=40, pieces=["#", "##"])
    info, rng = env.reset(seed=1)[1], np.random.default_rng(1)
    for _ in range(40):
        twin = pickle.loads(pickle.dumps(env))
        for _ in range(50):
            action = rng.choice(info["action_mask"].nonzero()[0])
            results = [one.reset() if "end" in info else one.step(action) for one in (env, twin)]
            assert data_equivalence(results[0], results[1], exact=True)
            info = results[0][-1]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_a_step_limit_acts_as_gymnasiums_own(mode: AutoresetMode) -> None:
    keys: dict[str, Any] = {"num_envs": 4, "height": 8, "max_episode_steps": 5}
    native = gymnasium.make_vec(PLACE, autoreset_mode=mode, **keys)
    plain = gymnasium.make_vec(
        PLACE, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **keys
    )
    assert data_equivalence(native.reset(seed=1)[0], plain.reset(seed=1)[0])
    rng, cut = np.random.default_rng(1), 0
    for _ in range(40):
        actions = rng.integers(6, size=4)
        ours, theirs = native.step(actions), plain.step(actions)
        assert data_equivalence(ours[:4], theirs[:4])
        cut += ours[3].sum()
    assert cut > 5


def test_an_assigned_generator_decides_the_next_game() -> None:
    seeds = set()
    for first in (1, 5):
        env = PlaceEnv()
        env.reset(seed=first)
        env.np_random = np.random.default_rng(5)
        seeds.add(env.reset()[1]["seed"])
    assert len(seeds) == 1


@pytest.mark.parametrize("seed", [2**53, 2**63 + 1, 2**200])
def test_a_large_seed_gives_a_game_that_the_arena_can_play(seed: int) -> None:
    observation, info = PlaceEnv().reset(seed=seed)
    assert info["seed"] < 2**53
    assert data_equivalence(PlaceEnv().reset(seed=info["seed"]), (observation, info))
    assert PlaceVectorEnv(2).reset(seed=seed - 1)[1]["seed"][1] == info["seed"]


def test_a_configuration_dictionary_is_a_scenario() -> None:
    env = PlaceEnv({"height": 10, "render_mode": "ansi"}, width=6)
    assert env.reset(seed=1)[0]["board"].shape == (10, 6)
    assert isinstance(env.render(), str)


@pytest.mark.parametrize("mode", ["vector_entry_point", "async"])
def test_the_standard_vector_wrappers_work_also_under_spawn(mode: str) -> None:
    options = {"context": "spawn"} if mode == "async" else None
    envs = gymnasium.make_vec(PLACE, 2, vectorization_mode=mode, vector_kwargs=options, height=4)
    envs = wrappers.NormalizeObservation(wrappers.FlattenObservation(envs))
    envs = wrappers.NormalizeReward(
        wrappers.ClipReward(wrappers.RecordEpisodeStatistics(envs), 0, 1)
    )
    listed: Any = wrappers.DictInfoToList(envs)
    listed.reset(seed=2**64)
    infos = [info for _ in range(10) for info in listed.step(np.array([0, 0]))[4]]
    listed.close()
    assert {info["end"] for info in infos if "episode" in info} == {"topped_out"}
