"""The package beside the arena, which must be on PATH."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from tetris_arena.gym import PlaceEnv

TESTS = Path(__file__).parent


@pytest.fixture(autouse=True)
def empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))


def arena(*words: str) -> Any:
    return json.loads(subprocess.check_output(["arena", *words, "--json"]))


@pytest.mark.parametrize(
    ("function", "scenario"),
    [
        ("place", {"rules": "research", "width": 6, "height": 8}),
        ("place", {"rules": "research", "pieces": "pentominoes", "max_pieces": 20}),
        ("place", {"rules": "homework", "width": 6, "height": 8, "order": "bag"}),
        ("place", {"rules": "challenge", "width": 6, "height": 10, "max_pieces": 300}),
        ("tetris", {"width": 4, "height": 8, "pieces": ["##/#.", "#.#", "#"], "order": [2, 0, 1]}),
    ],
)
def test_the_arena_and_the_environment_play_one_game(
    function: str, scenario: dict[str, Any]
) -> None:
    command = [sys.executable, str(TESTS / "lockstep.py"), function, json.dumps(scenario), "41"]
    manifest = {
        "games": 1,
        "seed": 41,
        "contestants": [{"name": "lockstep", "command": command}],
        "scenarios": [{**scenario, "time": "none"}],
        "limits": {"startup": "2m"},
    }
    Path("match.json").write_text(json.dumps(manifest))
    game = arena("games", arena("run", "match.json")["games"][0]["id"])[0]
    assert game["end"] in ("topped_out", "piece_limit"), game["output"]
    in_environment = json.loads(game["output"])
    assert in_environment == {key: game[key] for key in ("end", "points", "pieces", "rows")}


def test_the_examples_policy_plays_its_match_as_it_plays_in_the_environment() -> None:
    example = str(TESTS.parent / "examples" / "learn.py")
    subprocess.run([sys.executable, example, "--rounds", "20", "--games", "2"], check=True)
    games = [game for game in arena("games") if game["contestant"] == "learn"]
    assert len(games) == 2
    contestant = runpy.run_path(example)["Contestant"]("policy.npz")
    for game in games:
        env = PlaceEnv(height=10)
        info = env.reset(seed=game["seed"])[1]
        while "end" not in info:
            info = env.step(contestant.place(env))[4]
        assert (info["end"], info["pieces"]) == (game["end"], game["pieces"])
