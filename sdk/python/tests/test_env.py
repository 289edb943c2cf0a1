"""The single environments."""

import copy
from typing import Any

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence

from tetris_arena import Features, _native
from tetris_arena.gym import PlaceEnv, TickEnv

PLACE, TICK = "TetrisArena/Place-v0", "TetrisArena/Tick-v0"


@pytest.mark.parametrize(
    ("name", "scenario"),
    [
        (PLACE, {}),
        (PLACE, {"height": 10, "order": "bag"}),
        (PLACE, {"rules": "challenge", "pieces": "pentominoes"}),
        (PLACE, {"rules": "homework", "name": "class", "time": "none"}),
        (TICK, {}),
        (TICK, {"width": 4, "height": 6, "pieces": ["##/#.", "###"], "order": [0, 0, 1]}),
    ],
)
def test_gymnasium_accepts_the_environment(name: str, scenario: dict[str, Any]) -> None:
    check_env(gymnasium.make(name, **scenario).unwrapped)


def test_a_seed_deals_the_pieces_that_the_rules_name() -> None:
    env = PlaceEnv()
    dealt = [env.reset(seed=1)[0]["piece"]] + [env.step(0)[0]["piece"] for _ in range(2)]
    assert dealt == [3, 5, 6]


def test_an_action_is_turns_times_width_plus_column_and_earns_its_points() -> None:
    env = PlaceEnv(width=3, height=4, pieces=["###"])
    assert env.reset(seed=1)[1]["action_mask"].nonzero()[0].tolist() == [0, 3, 4, 5]
    observation, reward, *_ = env.step(1 * 3 + 2)
    assert (observation["board"].sum(axis=0).tolist(), reward) == ([0, 0, 3], 0)
    env.step(3)
    observation, reward, terminated, truncated, info = env.step(4)
    assert (reward, terminated, truncated, observation["board"].any()) == (3, False, False, False)
    assert (info["points"], info["pieces"], info["rows"], info["seed"]) == (3, 3, 3, 1)


def test_the_mask_leaves_out_what_tops_out_unless_everything_does() -> None:
    env = PlaceEnv(width=3, height=2, pieces=["##/##"])
    assert env.reset(seed=1)[1]["action_mask"].nonzero()[0].tolist() == [0, 1]
    assert env.step(0)[4]["action_mask"].nonzero()[0].tolist() == [0, 1]
    assert env.afterstates().tops_out.nonzero()[0].tolist() == [0, 1]
    *_, terminated, _, info = env.step(1)
    assert (terminated, info["end"]) == (True, "topped_out")
    env = PlaceEnv(width=5, height=2, pieces=["##/##"])
    env.reset(seed=1)
    assert env.step(0)[4]["action_mask"].nonzero()[0].tolist() == [2, 3]


def test_a_placement_off_the_board_ends_the_game_as_in_the_arena() -> None:
    env = PlaceEnv(pieces=["##"])
    env.reset(seed=1)
    _, reward, terminated, _, info = env.step(9)
    assert (reward, terminated, info["end"]) == (0, True, "illegal_placement")
    with pytest.raises(ResetNeeded, match="illegal_placement"):
        env.step(0)


def test_max_pieces_truncates() -> None:
    env = PlaceEnv(max_pieces=2)
    env.reset(seed=1)
    assert [env.step(0)[2:4] for _ in range(2)] == [(False, False), (False, True)]


def test_a_later_game_can_be_played_again_by_its_seed() -> None:
    env = PlaceEnv()
    env.reset(seed=1)
    seed = env.reset()[1]["seed"]
    first = [env.step(0)[0] for _ in range(5)]
    env.reset(seed=seed)
    assert 1 < seed < 2**53
    assert data_equivalence(first, [env.step(0)[0] for _ in range(5)], exact=True)


def test_unseeded_environments_play_different_games() -> None:
    assert PlaceEnv().reset()[1]["seed"] != PlaceEnv().reset()[1]["seed"]


def test_a_deep_copy_plays_on_by_itself() -> None:
    env = PlaceEnv()
    env.reset(seed=1)
    twin = copy.deepcopy(env)
    stepped = env.step(0)
    assert data_equivalence(twin.step(0), stepped, exact=True)


def test_a_game_is_drawn_with_its_piece_above_the_board() -> None:
    scenario: dict[str, Any] = {"width": 4, "height": 2, "pieces": ["##"]}
    text = PlaceEnv(render_mode="ansi", **scenario)
    picture = PlaceEnv(render_mode="rgb_array", **scenario)
    for env in (text, picture):
        env.reset(seed=1)
        env.step(0)
    assert text.render() == "    \n @@ \n....\n##..\n"
    assert picture.render().shape == (64, 64, 3)
    assert len(np.unique(picture.render()[8::16, 8::16].reshape(-1, 3), axis=0)) == 4


def test_the_features_are_in_the_order_of_the_client() -> None:
    assert list(Features._fields) == _native.FEATURES


@pytest.mark.parametrize(
    ("scenario", "error", "message"),
    [
        ({"heigth": 10}, TypeError, "did you mean `height`"),
        ({"width": 0}, ValueError, "width must be from 1 to 256, not 0"),
        ({"height": -(10**30)}, ValueError, "height must be from 1 to 256"),
        ({"height": 10.5}, TypeError, "height must be an integer"),
        ({"height": True}, TypeError, "height must be an integer"),
        ({"width": 3}, ValueError, "wider than the board"),
        ({"rules": "reserch"}, ValueError, "use one of challenge, homework, research"),
        ({"rules": 3}, TypeError, "rules must be a name"),
        ({"pieces": "hexominoes"}, ValueError, "pieces: use"),
        ({"pieces": []}, ValueError, "1 to 128 piece types"),
        ({"pieces": ["##", "#x"]}, ValueError, r"pieces\[1\]"),
        ({"pieces": [""]}, ValueError, r"pieces\[0\]"),
        ({"pieces": [1]}, TypeError, "must be drawings"),
        ({"pieces": 7}, TypeError, "a name or a list"),
        ({"order": []}, ValueError, "order: the list is empty"),
        ({"order": [7]}, ValueError, "from 0 to 6, not 7"),
        ({"order": [-1]}, ValueError, "an index in order"),
        ({"order": range(10**9)}, ValueError, "order is too long"),
        ({"order": "sorted"}, ValueError, "order: use"),
        ({"max_pieces": 0}, ValueError, "max_pieces must be from 1"),
        ({"time": "1s"}, ValueError, "no clock"),
        ({"render_mode": "human"}, ValueError, "'ansi' or 'rgb_array'"),
    ],
)
def test_a_bad_argument_is_named(
    scenario: dict[str, Any], error: type[Exception], message: str
) -> None:
    with pytest.raises(error, match=message):
        PlaceEnv(**scenario)


def test_only_the_challenge_is_played_by_ticks() -> None:
    with pytest.raises(ValueError, match="use TetrisArena/Place-v0"):
        TickEnv(rules="research")


@pytest.mark.parametrize("action", [-1, 40, 2**70, 1.0, None, "left", [1], np.array([1, 2])])
def test_a_bad_action_is_refused_and_changes_nothing(action: Any) -> None:
    env = PlaceEnv()
    env.reset(seed=1)
    with pytest.raises((TypeError, ValueError), match="an action must be"):
        env.step(action)
    assert env.step(np.array(0))[4]["pieces"] == 1


@pytest.mark.parametrize("seed", [-1, 1.5, "1"])
def test_a_bad_seed_is_refused(seed: Any) -> None:
    with pytest.raises((TypeError, ValueError), match="seed must be"):
        PlaceEnv().reset(seed=seed)


def test_nothing_is_played_before_a_reset() -> None:
    with pytest.raises(ResetNeeded):
        PlaceEnv().step(0)


@pytest.mark.parametrize(
    ("observation", "message"),
    [
        (np.zeros((20, 10)), "is a dict"),
        ({"board": np.zeros((10, 20)), "piece": 0}, r"shape \(20, 10\)"),
        ({"board": np.zeros((20, 10)), "piece": 7}, "from 0 to 6, not 7"),
        ({"board": np.zeros((20, 10)), "piece": 0.5}, "must be an integer"),
        ({"board": np.full((20, 10), "#"), "piece": 0}, "must hold numbers"),
    ],
)
def test_a_bad_observation_is_refused(observation: Any, message: str) -> None:
    with pytest.raises((TypeError, ValueError), match=message):
        PlaceEnv().afterstates(observation)
