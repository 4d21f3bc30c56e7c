"""Evaluates a function that does nothing, for the part `python` of scripts/bench.

Usage: python_side.py WAY REALS GENERATIONS
"""

import multiprocessing
import sys
import tempfile
from typing import Any

import numpy as np

POPULATION = 256


def nothing(genome: Any) -> float:
    return 0.0


def run_brood(reals: int, generations: int, vectorised: bool) -> None:
    import brood

    many = brood.vectorized(batch=POPULATION)(lambda genomes: np.zeros(len(genomes)))
    keys = {
        "genome": {"reals": reals},
        "optimizer": "ga",
        "population": POPULATION,
        "generations": generations,
    }
    experiment = {"name": "nothing", "replications": 1, "evolution": keys}
    with tempfile.TemporaryDirectory() as data:
        brood.run(experiment, many if vectorised else nothing, data=data)


def run_pool(reals: int, generations: int) -> None:
    genomes = list(np.random.default_rng(1).random((POPULATION, reals)))
    with multiprocessing.get_context("spawn").Pool() as pool:
        for _ in range(generations):
            pool.map(nothing, genomes)
        pool.close()
        pool.join()


def run_optuna(reals: int, generations: int) -> None:
    import optuna

    def objective(trial: optuna.Trial) -> float:
        return nothing([trial.suggest_float(f"x{i}", -5, 5) for i in range(reals)])

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=1))
    study.optimize(objective, n_trials=POPULATION * generations)


if __name__ == "__main__":
    way, reals, generations = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    if way == "pool":
        run_pool(reals, generations)
    elif way == "optuna":
        run_optuna(reals, generations)
    else:
        run_brood(reals, generations, way == "vectorised")
