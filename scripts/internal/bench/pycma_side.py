"""Runs pycma for `scripts/bench cma`, and prints JSON lines.

pycma_side.py solve SEEDS [FUNCTION REALS]   prints each problem, with pycma's evaluations to 1e-8
pycma_side.py time REALS GENERATIONS         prints pycma's own CPU seconds for an evaluation
"""

import importlib
import json
import os
import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads would count as CPU time

import numpy as np
from numpy.typing import NDArray

warnings.simplefilter("ignore")
cma = importlib.import_module("cma")  # it has no type hints

Array = NDArray[np.float64]
TARGET, BOUND, SIGMA, RESTARTS, BUDGET_PER_REAL = 1e-8, 5.0, 2.0, 9, 10_000


def ramp(z: Array) -> Array:
    return np.linspace(0.0, 1.0, z.shape[1])


def rosenbrock(z: Array) -> Array:
    x = z + 1
    return np.asarray((100 * (x[:, :-1] ** 2 - x[:, 1:]) ** 2 + z[:, :-1] ** 2).sum(1))


def ackley(z: Array) -> Array:
    funnel = 20 - 20 * np.exp(-0.2 * np.sqrt((z**2).mean(1)))
    return np.asarray(funnel + np.e - np.exp(np.cos(2 * np.pi * z).mean(1)))


def slope(z: Array) -> Array:
    """The first half of the optimum lies on the upper bound, where the slope is not zero."""
    return np.asarray((z**2).sum(1) - z[:, : z.shape[1] // 2].sum(1))


# Each takes a row for each point, measured from the optimum. cma.go has the same functions.
FUNCTIONS: dict[str, Callable[[Array], Array]] = {
    "sphere": lambda z: (z**2).sum(1),
    "rotated ellipsoid": lambda z: (1e6 ** ramp(z) * z**2).sum(1),
    "rotated discus": lambda z: 1e6 * z[:, 0] ** 2 + (z[:, 1:] ** 2).sum(1),
    "rotated cigar": lambda z: z[:, 0] ** 2 + 1e6 * (z[:, 1:] ** 2).sum(1),
    "rotated different powers": lambda z: (np.abs(z) ** (2 + 4 * ramp(z))).sum(1),
    "Rosenbrock": rosenbrock,
    "rotated Ackley": ackley,
    "optimum on a bound": slope,
    "rotated Rastrigin": lambda z: (z**2 + 10 - 10 * np.cos(2 * np.pi * z)).sum(1),
}


def start(reals: int, population: int, rng: np.random.Generator) -> Any:
    options = {"bounds": [-BOUND, BOUND], "popsize": population, "seed": int(rng.integers(1, 2**31)), "verbose": -9}
    return cma.CMAEvolutionStrategy(rng.uniform(-BOUND, BOUND, reals), SIGMA, options)


def default_population(reals: int) -> int:
    return 4 + int(3 * np.log(reals))


def evaluations_to_target(f: Callable[[Array], Array], reals: int, seed: int) -> int:
    """Runs IPOP-CMA-ES, and returns 0 if the budget ends first."""
    rng, used = np.random.default_rng(seed), 0
    for restart in range(RESTARTS + 1):
        strategy = start(reals, default_population(reals) << restart, rng)
        while not strategy.stop():
            points = strategy.ask()
            values = f(np.array(points))
            used += len(points)
            if values.min() <= TARGET:
                return used
            if used >= BUDGET_PER_REAL * reals:
                return 0
            strategy.tell(points, values.tolist())
    return 0


def solve(name: str, reals: int, seeds: int) -> dict[str, object]:
    rng = np.random.default_rng([list(FUNCTIONS).index(name), reals])
    optimum = rng.uniform(-3, 3, reals)
    if name == "optimum on a bound":
        optimum[: reals // 2] = BOUND
    rotation = np.linalg.qr(rng.normal(size=(reals, reals)))[0] if name.startswith("rotated") else np.eye(reals)

    def f(points: Array) -> Array:
        return FUNCTIONS[name]((points - optimum) @ rotation.T)

    return {
        "function": name,
        "optimum": optimum.tolist(),
        "rotation": rotation.tolist(),
        "at_origin": float(f(np.zeros((1, reals)))[0]),
        "budget": BUDGET_PER_REAL * reals,
        "evaluations": [evaluations_to_target(f, reals, seed) for seed in range(seeds)],
    }


def seconds_per_evaluation(reals: int, generations: int) -> float:
    strategy, spent = start(reals, default_population(reals), np.random.default_rng(0)), 0.0
    for _ in range(generations):
        before = time.process_time()
        points = strategy.ask()
        spent += time.process_time() - before
        values = FUNCTIONS["rotated ellipsoid"](np.array(points)).tolist()
        before = time.process_time()
        strategy.tell(points, values)
        spent += time.process_time() - before
    return spent / (generations * default_population(reals))


def main(mode: str, *args: str) -> None:
    if mode == "time":
        print(json.dumps(seconds_per_evaluation(int(args[0]), int(args[1]))))
        return
    cells = [(name, reals) for name in FUNCTIONS for reals in (5, 10, 20)]
    cells.remove(("rotated Rastrigin", 20))  # it needs more than the budget
    for name, reals in [(args[1], int(args[2]))] if args[1:] else cells:
        print(json.dumps(solve(name, reals, int(args[0]))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
