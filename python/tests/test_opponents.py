"""The built-in simulators from Python: evolved soccer, and groups that evolve against each other."""

from typing import Any

import pytest

import brood

SMALL: dict[str, Any] = {"network": "feedforward", "population": 4, "generations": 3, "epochs": 1}


def test_soccer_against_the_control_team_and_against_champions() -> None:
    rules = {"field_length": 1, "field_width": 0.5, "robot_speed": 0.4, "points": 2, "steps_per_point": 40}
    evolution = SMALL | {"task": "soccer", "soccer": rules}
    fixed = brood.run({"name": "fixed", "replications": 2, "evolution": evolution}, threads=1)
    assert fixed.best.genome.shape == (24,)
    assert set(fixed.best.metrics) == {"conceded", "scored", "share", "stalls"}
    assert fixed.replay("fixed.svg").stat().st_size > 0

    evolution["soccer"] = rules | {"opponent": "champions"}
    duel = brood.run({"name": "duel", "replications": 2, "evolution": evolution}, threads=1)
    assert "group" not in duel.table()
    assert duel.settings["evolution"]["opponents"] == 5
    assert list(duel.test(trials=2, threads=1)["generation"]) == [2, 2]
    assert len(duel.table("tournament")) == 2 * 3 * 3
    assert len(duel.compare(fixed, trials=2, threads=1, set={"opponent": "control"}).pairs) == 1


def test_groups_have_a_column_and_no_best_of_all() -> None:
    evolution = SMALL | {"task": "pursuit", "cycles": 20, "groups": {"predator": {"sensors": {"camera": 2}}, "prey": {}}}
    result = brood.run({"name": "chase", "replications": 2, "evolution": evolution}, threads=1)
    assert list(result.table()["group"]) == ["predator", "prey"] * 6
    tests = result.test(trials=2, threads=1)
    assert list(zip(tests["group"], tests["generation"], strict=True)) == [("predator", 2)] * 2 + [("prey", 2)] * 2
    assert {type(rivals) for rivals in tests["rivals"]} == {str}
    assert result.replay("chase.svg", group="prey", opponent_generation=0).stat().st_size > 0
    with pytest.raises(brood.Error, match="opponents"):
        _ = result.best
