"""The package beside the arena, which must be on PATH."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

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


def test_the_example_learns_and_plays_its_match() -> None:
    example = TESTS.parent / "examples" / "learn.py"
    subprocess.run([sys.executable, example, "--rounds", "150", "--games", "2"], check=True)
    games = arena("games")
    assert [game["end"] for game in games] == ["topped_out"] * 4
    assert min(game["rows"] for game in games) >= 10
