"""Checks of the arguments that users pass."""

import operator
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any, TypedDict

import numpy as np

from .._native import DEFAULT_MAX_PIECES, Batch

SEED_LIMIT = 2**53
_MAX_ORDER = 4096


class Scenario(TypedDict, total=False):
    """The keys of a manifest's scenario."""

    name: str | None
    rules: str | None
    width: int | None
    height: int | None
    pieces: str | Sequence[str] | None
    order: str | Sequence[int] | None
    time: str | None
    max_pieces: int | str | None


def integer(name: str, value: Any, low: int, high: int | None = None) -> int:
    """`value` as an int from `low` to `high`."""
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool):
        raise TypeError(f"{name} must be an integer, not {value!r}")
    if high is None and number < low:
        raise ValueError(f"{name} must be at least {low}, not {number}")
    if high is not None and not low <= number <= high:
        raise ValueError(f"{name} must be from {low} to {high}, not {number}")
    return number


def arena_seed(seed: int) -> int:
    """The seed itself if the arena can play it, or else a hash of it."""
    if seed < SEED_LIMIT:
        return seed
    return int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0]) % SEED_LIMIT


def merged(
    config: Any, render_mode: str | None, scenario: Mapping[str, Any]
) -> tuple[str | None, dict[str, Any]]:
    """The render mode and the scenario, from a configuration dictionary and the keywords."""
    if not isinstance(config, Mapping | None):
        raise TypeError(f"config must be a dict such as {{'height': 10}}, not {config!r}")
    keys = {**(config or {}), **scenario}
    configured = keys.pop("render_mode", None)
    return render_mode or configured, keys


def new_batch(
    count: int, by_ticks: bool, scenario: Mapping[str, Any]
) -> tuple[Batch, tuple[int, int]]:
    """The games of a scenario, and the height and width of their boards."""
    for key in scenario:
        if key not in Scenario.__annotations__:
            close = get_close_matches(key, Scenario.__annotations__, 1)
            keys = ", ".join(Scenario.__annotations__)
            hint = f"did you mean `{close[0]}`?" if close else f"a scenario's keys are {keys}"
            raise TypeError(f"unknown argument `{key}`; {hint}")
    given = {key: value for key, value in scenario.items() if value is not None}
    if not _is_none(given.get("time")):
        raise ValueError("time: an environment has no clock; limit its games with max_pieces")

    rules = given.get("rules", "challenge" if by_ticks else "research")
    if not isinstance(rules, str):
        raise TypeError(f"rules must be a name such as 'research', not {rules!r}")
    width = integer("width", given.get("width", 10), 1, 256)
    height = integer("height", given.get("height", 20), 1, 256)

    pieces = given.get("pieces", "tetrominoes")
    if not isinstance(pieces, str):
        pieces = _list("pieces", pieces)
        if not all(isinstance(drawing, str) for drawing in pieces):
            raise TypeError(f"pieces must be drawings such as '##/#.', not {pieces!r}")
    order = given.get("order", "uniform")
    if not isinstance(order, str):
        order = [integer("an index in order", index, 0, 127) for index in _list("order", order)]

    limit = scenario.get("max_pieces", DEFAULT_MAX_PIECES.get(rules.lower()))
    max_pieces = None if _is_none(limit) else integer("max_pieces", limit, 1, 2**63 - 1)
    count = integer("num_envs", count, 1, 2**20)
    batch = Batch(count, by_ticks, rules, (width, height), pieces, order, max_pieces)
    return batch, (height, width)


def _is_none(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.lower() == "none")


def _list(name: str, value: Any) -> list[Any]:
    try:
        length = len(value)
    except TypeError:
        raise TypeError(f"{name} must be a name or a list, not {value!r}") from None
    if length > _MAX_ORDER:
        raise ValueError(f"{name} is too long: it has {length} items")
    return list(value)
