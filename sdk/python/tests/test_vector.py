"""The vector environments, and the afterstates of batches."""

import sys
import threading
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode

from tetris_arena.gym import PlaceEnv, PlaceVectorEnv, TickVectorEnv

RULES = ["research", "challenge", "homework"]
SHAPES: list[dict[str, Any]] = [
    {"height": 10},
    {"width": 4, "height": 3},
    {"width": 1, "height": 5, "pieces": ["#", "#/#"]},
    {"width": 5, "height": 9, "pieces": ["#.#", "#../.../..#", "#/#/#/#/#/#/#", "##"]},
    {"width": 32, "height": 6, "pieces": "pentominoes"},
    {"width": 33, "height": 5},
    {"width": 4, "height": 70, "order": "bag"},
]


def random_actions(rng: np.random.Generator, mask: Any) -> Any:
    return (mask * rng.uniform(1, 2, mask.shape)).argmax(axis=-1)


def as_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: as_lists(part) for key, part in value.items()}
    if isinstance(value, np.ndarray) and value.dtype == object:
        return [as_lists(part) for part in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def without_absent(info: dict[str, Any]) -> dict[str, Any]:
    """Only the values whose flags say that they are there."""
    return {
        key: without_absent(value) if isinstance(value, dict) else value[info[f"_{key}"]]
        for key, value in info.items()
        if not key.startswith("_")
    }


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("name", ["TetrisArena/Place-v0", "TetrisArena/Tick-v0"])
def test_it_plays_as_gymnasiums_own_vector_of_single_environments(
    name: str, mode: AutoresetMode
) -> None:
    scenario: dict[str, Any] = {"width": 5, "height": 8, "max_pieces": 6}
    native = gymnasium.make_vec(name, 5, autoreset_mode=mode, **scenario)
    plain = gymnasium.make_vec(name, 5, "sync", {"autoreset_mode": mode}, **scenario)
    assert isinstance(native, PlaceVectorEnv | TickVectorEnv)
    assert native.observation_space == plain.observation_space
    assert native.action_space == plain.action_space
    observation, info = native.reset(seed=7)
    assert data_equivalence(observation, plain.reset(seed=7)[0], exact=True)
    rng, ends = np.random.default_rng(1), set()
    for _ in range(300):
        actions = random_actions(rng, info["action_mask"])
        (*ours, info), (*theirs, their_info) = native.step(actions), plain.step(actions)
        assert data_equivalence(ours, theirs, exact=True)
        assert as_lists(without_absent(info)) == as_lists(without_absent(their_info))
        assert ours[0] in native.observation_space
        ends.update(info.get("final_info", info).get("end", []))
        if mode is AutoresetMode.DISABLED and "end" in info:
            with pytest.raises(ResetNeeded):
                native.step(actions)
            plain.reset(options={"reset_mask": info["_end"]})
            info = native.reset(options={"reset_mask": info["_end"]})[1]
    assert ends >= {"topped_out", "piece_limit"}


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("scenario", SHAPES)
def test_the_afterstates_are_what_the_referee_then_makes(
    rules: str, scenario: dict[str, Any]
) -> None:
    envs = PlaceVectorEnv(16, rules=rules, **scenario)
    (observation, info), each, rng = envs.reset(seed=1), np.arange(16), np.random.default_rng(1)
    running = np.ones(16, np.bool_)
    for _ in range(60):
        after, rows = envs.afterstates(), info["rows"]
        assert np.array_equal(after.mask, info["action_mask"])
        chosen = each, random_actions(rng, after.mask)
        observation, _, terminated, _, info = envs.step(chosen[1])
        assert terminated[running & after.tops_out[chosen]].all()
        locked = running & ~after.tops_out[chosen]
        boards = observation["board"][locked]
        assert np.array_equal(after.boards[chosen][locked], boards)
        heights = np.maximum.accumulate(boards, axis=1).sum(axis=1)
        assert np.array_equal(after.heights[chosen][locked], heights)
        assert np.array_equal(after.features[chosen][locked, -1], (info["rows"] - rows)[locked])
        running = ~terminated


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("scenario", SHAPES)
def test_any_boards_and_pieces_broadcast(rules: str, scenario: dict[str, Any]) -> None:
    env, rng = PlaceEnv(rules=rules, **scenario), np.random.default_rng(1)
    size = env.reset(seed=1)[0]["board"].shape
    boards = rng.random((12, *size)) < np.linspace(0, 1, 12)[:, None, None]
    together = env.afterstates({"board": boards[:, None], "piece": [0, 1]})
    for index, board in enumerate(boards):
        alone = env.afterstates({"board": np.asfortranarray(board * 1.0), "piece": 1})
        for field in alone._fields:
            assert np.array_equal(getattr(together, field)[index, 1], getattr(alone, field))


def test_each_game_has_its_own_seed() -> None:
    envs = PlaceVectorEnv(3)
    assert envs.reset(seed=5)[1]["seed"].tolist() == [5, 6, 7]
    assert envs.reset(seed=[9, 2, 9])[1]["seed"].tolist() == [9, 2, 9]
    assert len(set(PlaceVectorEnv(3).reset()[1]["seed"])) == 3


@pytest.mark.parametrize("actions", [[0, 40], [0, -1], [0], [[0, 0]], [0.0, 0.0], None, [0, 2**70]])
def test_one_bad_action_stops_the_whole_step(actions: Any) -> None:
    envs = PlaceVectorEnv(2)
    envs.reset(seed=1)
    with pytest.raises((TypeError, ValueError), match="action"):
        envs.step(actions)
    assert envs.step(np.zeros(4, np.uint8)[::2])[4]["pieces"].tolist() == [1, 1]


@pytest.mark.parametrize("count", [0, -1, 10**12, 2**20])
def test_an_impossible_number_of_environments_is_refused(count: int) -> None:
    with pytest.raises(ValueError, match="num_envs"):
        PlaceVectorEnv(count, width=256, height=256)


def test_other_threads_run_during_a_native_step() -> None:
    count = 20_000
    batch, has_run = PlaceVectorEnv(count)._games.batch, threading.Event()
    actions, rewards, gate = np.zeros(count, np.int64), np.zeros(count), threading.Lock()

    def run() -> None:
        with gate:
            has_run.set()

    thread, interval = threading.Thread(target=run), sys.getswitchinterval()
    # The other thread now gets the GIL only when this one gives it up.
    sys.setswitchinterval(1000)
    try:
        with gate:
            thread.start()
        for _ in range(5000):
            batch.step(actions, rewards)
            if has_run.is_set():
                break
        assert has_run.is_set()
    finally:
        sys.setswitchinterval(interval)
        thread.join()
