import re
from pathlib import Path

import pytest


def test_the_examples_of_the_manual_run():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), names)
    assert len(names["spikes"]) == 7
    assert list(names["curve"].status) == ["ok"] * 64
    assert names["peak"].shape == (81, 61)
    assert names["frame"].time == pytest.approx(100)
