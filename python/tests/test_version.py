import importlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

import brood
from brood._version import Fingerprint

SOURCE = """
import dataclasses, functools
import numpy as np, pandas as pd
TARGET, GAITS, RNG = np.array([1.0, 2.0]), {"walk", "trot", "hop"}, np.random.default_rng()
UNUSED = 0
LEGS = pd.Series({"left": 1, "right": 2})

@dataclasses.dataclass
class Body:
    mass: float
    def weight(self):
        return 9.8 * self.mass
    @functools.cache
    def __call__(self):
        return 1234

BODY = Body(3.0)

@functools.cache
def helper(n):
    return n and helper(n - 1) + 7

def make(gain):
    def score(x, power=2):
        import lazy
        return gain * sum((v - TARGET) ** power for v in x) + helper(len(GAITS)) + BODY.weight() + RNG.random() + LEGS.left
    return score

score = make(0.5)
score.offset = 77
"""


def version_of(source: str) -> str:
    names: dict[str, Any] = {"__name__": "__main__"}
    exec(source, names)  # noqa: S102 - as a notebook runs a cell
    return Fingerprint(names["score"]).version


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("2.0]", "2.5]"),
        ('"hop"', '"run"'),
        ("9.8", "1.6"),
        ("3.0", "4.0"),
        ("+ 7", "+ 8"),
        ("0.5", "0.6"),
        ("=2", "=4"),
        ("v - T", "v + T"),
        ("1234", "4321"),
        ("77", "78"),
        ('"left": 1, "right": 2', '"right": 1, "left": 2'),
    ],
)
def test_an_edit_changes_the_version(old: str, new: str) -> None:
    assert version_of(SOURCE.replace(old, new)) != version_of(SOURCE)


def test_the_version_is_the_same_in_a_module_in_another_process() -> None:
    Path("sim.py").write_text("# a comment\n\n" + SOURCE.replace("UNUSED = 0", "UNUSED = 1"))
    request = '{"id": 1, "seed": 0, "genome": [0.0], "parameters": {}}'
    answer = subprocess.run([sys.executable, "-m", "brood", "sim:score"], input=request, capture_output=True, text=True, check=True)
    assert f'"version": "{version_of(SOURCE)}"' in answer.stdout


@pytest.mark.parametrize(
    "source",
    [
        "def score(x):\n import parts.leg",
        "def score(x):\n from parts import leg",
        "def score(x):\n import parts.body",
        "from parts import leg\ndef score(x, part=leg): return part.LENGTH",
    ],
)
def test_a_module_that_the_function_uses_counts(source: str, monkeypatch: pytest.MonkeyPatch) -> None:
    Path("parts").mkdir()
    Path("parts/body.py").write_text("from .leg import LENGTH")
    monkeypatch.syspath_prepend(Path.cwd())
    versions = set()
    for length in (1, 10):
        Path("parts/leg.py").write_text(f"LENGTH = {length}")
        versions.add(version_of(source))
        for name in ("parts", "parts.leg"):
            sys.modules.pop(name, None)
    assert len(versions) == 2


MODULE = """
GAIN, CALLS = 1, 0
def score(x, power=2):
    global CALLS
    CALLS += 1
    return GAIN * x[0] ** power + 3
"""
OWN = {"name": "own", "evolution": {"genome": {"reals": 1}, "generations": 1}}


@pytest.fixture
def own(monkeypatch: pytest.MonkeyPatch) -> Iterator[Any]:
    Path("own.py").write_text(MODULE)
    monkeypatch.syspath_prepend(Path.cwd())
    yield importlib.import_module("own")
    del sys.modules["own"]


@pytest.mark.parametrize(("old", "new"), [("+ 3", "+ 30"), ("= 1, 0", "= 10, 0"), ("=2", "=20")])
def test_a_module_that_was_edited_since_its_import_is_refused(own: Any, old: str, new: str) -> None:
    Path("own.py").write_text(MODULE.replace(old, new))
    with pytest.raises(brood.Error, match="own:score is not the same in a fresh process"):
        brood.run(OWN, own.score)


def test_a_value_that_was_set_after_the_import_is_refused(own: Any) -> None:
    own.GAIN = 5
    with pytest.raises(brood.Error, match="own:GAIN is not the same in a fresh process"):
        brood.run(OWN, lambda x: own.GAIN * x[0])


def test_a_function_that_was_tried_first_runs_and_is_tested_until_it_is_edited(own: Any) -> None:
    own.score([1.0])
    result = brood.run(OWN, own.score, threads=1)
    assert result.best.fitness == own.score(result.best.genome)
    Path("own.py").write_text(MODULE.replace("+ 3", "+ 30"))
    with pytest.raises(brood.Error, match="own:score is not the same in a fresh process"):
        result.test()
