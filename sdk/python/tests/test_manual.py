"""The examples in the manual."""

import re
from pathlib import Path
from typing import Any

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def test_the_examples_run_one_after_the_other() -> None:
    blocks = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)
    names: dict[str, Any] = {}
    # PyTorch is too large to install for one example.
    for block in (block for block in blocks if "sb3_contrib" not in block):
        exec(block, names)
    assert names["info"]["end"] == "topped_out"
    assert names["infos"]["rows"].sum() > 1000
    # An environment has the same `afterstates` as a view.
    names["env"].reset(seed=1)
    assert names["env"].unwrapped.action_masks()[names["place"](names["env"].unwrapped)]
