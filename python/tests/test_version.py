import importlib
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import brood
from brood._version import Fingerprint

SOURCE = """
import dataclasses, functools
import numpy as np
TARGET, GAITS, RNG = np.array([1.0, 2.0]), {"walk", "trot", "hop"}, np.random.default_rng()
UNUSED = 0

@dataclasses.dataclass
class Body:
    mass: float
    def weight(self):
        return 9.8 * self.mass

BODY = Body(3.0)

@functools.cache
def helper(n):
    return n and helper(n - 1) + 7

def make(gain):
    def score(x, power=2):
        import lazy
        return gain * sum((v - TARGET) ** power for v in x) + helper(len(GAITS)) + BODY.weight() + RNG.random()
    return score

score = make(0.5)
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
    ],
)
def test_an_edit_changes_the_version(old: str, new: str) -> None:
    assert version_of(SOURCE.replace(old, new)) != version_of(SOURCE)


def test_the_version_is_the_same_in_a_module_in_another_process() -> None:
    Path("sim.py").write_text("# a comment\n\n" + SOURCE.replace("UNUSED = 0", "UNUSED = 1"))
    request = '{"id": 1, "seed": 0, "genome": [0.0], "parameters": {}}'
    answer = subprocess.run([sys.executable, "-m", "brood", "sim:score"], input=request, capture_output=True, text=True, check=True)
    assert f'"version": "{version_of(SOURCE)}"' in answer.stdout


def test_a_module_that_the_function_imports_counts(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("lazy.py").write_text("A = 1")
    monkeypatch.syspath_prepend(Path.cwd())
    before = version_of(SOURCE)
    Path("lazy.py").write_text("A = 2")
    assert version_of(SOURCE) != before


def test_a_module_that_was_edited_since_its_import_is_refused(monkeypatch: pytest.MonkeyPatch) -> None:
    Path("edited.py").write_text("def score(x): return 1")
    monkeypatch.syspath_prepend(Path.cwd())
    score = importlib.import_module("edited").score
    Path("edited.py").write_text("def score(x): return 2")
    with pytest.raises(brood.Error, match="edited.py has changed since score was imported"):
        brood.run({"name": "own", "evolution": {"genome": {"reals": 1}}}, score)
