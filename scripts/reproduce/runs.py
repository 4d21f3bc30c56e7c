"""The conditions of the static-versus-plastic paper, and their results in an experiment."""

import functools
from dataclasses import dataclass

from curves import Curves
from evidence import Estimate
from lab import Lab, Row

PAPER = "static-vs-plastic"
LIGHT, GREY = "light-switching", "gradient-grey"
TRIALS = "100"
SMALL = ["replications=4", "population=10", "generations=10", "epochs=1", "cycles=100"]

# A task, a controller and a number of hidden neurons.
Key = tuple[str, str, int]

LIGHT_STATIC, LIGHT_PLASTIC = (LIGHT, "static", 0), (LIGHT, "plastic", 0)
GREY_STATIC, GREY_PLASTIC = (GREY, "static", 0), (GREY, "plastic", 0)
HIDDEN_STATIC, HIDDEN_PLASTIC = (GREY, "static", 2), (GREY, "plastic", 2)
GREY_CONDITIONS = (GREY_STATIC, GREY_PLASTIC, HIDDEN_STATIC, HIDDEN_PLASTIC)
CONDITIONS = (LIGHT_STATIC, LIGHT_PLASTIC, *GREY_CONDITIONS)


@dataclass(frozen=True)
class Result:
    """One condition of an experiment."""

    experiment: str
    label: str
    # Any exported row of it, which holds the values of the swept keys.
    row: Row
    curves: Curves

    def key(self) -> Key:
        return self.row["task"], self.row["controller"], self.row["hidden"]


Run = dict[Key, Result]


def results(lab: Lab, spec: str, *sets: str) -> list[Result]:
    """Runs or resumes an experiment, and returns its conditions."""
    name = lab.run(spec, list(sets), SMALL)
    return [
        Result(name, label, replications[0][0], [[row["best"] for row in rows] for rows in replications])
        for label, replications in lab.histories(name, "generations").items()
    ]


def by_key(conditions: list[Result]) -> Run:
    return {result.key(): result for result in conditions}


def label(key: Key) -> str:
    return f"task={key[0]},controller={key[1]},hidden={key[2]}"


def title(key: Key) -> str:
    return f"{key[0].replace('-', ' ').capitalize()}, {key[1]}" + (f", {key[2]} hidden" if key[2] else "")


@functools.cache
def compare(lab: Lab, *names: str, condition: str, rule: str = "last") -> Row:
    flags = ["--condition", condition, "--champion", rule, "--trials", TRIALS, "--threads", str(lab.threads)]
    return lab.read("compare", *names, *flags)[0]


def mean_of(summary: Row) -> Estimate:
    return Estimate(summary["mean"], summary["mean_low"], summary["mean_high"])


def winner(comparison: Row, first: str, second: str) -> str | None:
    """Returns the name of the better of two conditions, if a difference is shown."""
    pair = comparison["pairs"][0]
    if pair["verdict"] != "different":
        return None
    return first if pair["a"] > 0.5 else second


def tested(comparison: Row, first: str, second: str) -> list[str]:
    """Returns the cells for a comparison of two conditions."""
    pair, better = comparison["pairs"][0], winner(comparison, first, second)
    outcome = f"**{better} is better**" if better else pair["verdict"]
    return [*(mean_of(c).text() for c in comparison["conditions"]), f"{pair['p']:.2g}", f"{pair['a']:.2f}", outcome]
