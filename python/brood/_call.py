"""Calls a user's function with the arguments that it names, and reads what it returns."""

from __future__ import annotations

import copy
import functools
import inspect
import json
import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ._functions import Function, batch_of
from ._program import to_json

_RETURNS = "the function must return its fitness, or that and a dict of metrics, or with objectives only the dict"


def leading(fitness: list[float] | None, metrics: Mapping[str, Any]) -> float:
    """Return the number by which two calls are compared: the first genome's fitness, or else its first metric that is a number."""
    numbers = fitness or [float(values[0]) for values in metrics.values() if isinstance(values[0], Real)]
    return float(numbers[0]) if numbers else math.nan


class Call:
    """A function of one genome or of a batch, as one that gives lists."""

    def __init__(self, function: Function) -> None:
        self.batch = batch_of(function)
        self._function = function
        try:
            arguments = list(inspect.signature(function).parameters.values())[1:]
        except (TypeError, ValueError):  # Some compiled functions have no signature.
            arguments = []
        self._defaults = {argument.name: argument.default for argument in arguments}
        self.names = list(self._defaults)
        self._takes_any = any(argument.kind is argument.VAR_KEYWORD for argument in arguments)
        self._seed, self._other_seed = ("seed", "seeds") if self.batch is None else ("seeds", "seed")

    def takes(self, parameter: str) -> bool:
        return self._takes_any or parameter in self._defaults

    def seed_mistake(self, parameters: Collection[str]) -> str:
        """Say so if the function names its seed as the other kind of function does, and so gets none."""
        name = self._other_seed
        bound = self._function.keywords if isinstance(self._function, functools.partial) else {}
        if name not in self._defaults or self._seed in self._defaults or name in parameters or name in bound:
            return ""
        if isinstance(self._defaults[name], list | tuple | range):  # It has seeds of its own.
            return ""
        kind = "a function of one genome" if self.batch is None else "a vectorised function"
        return f"the function names {name}, which it would never get: brood passes {self._seed} to {kind}"

    def __call__(
        self, genomes: Any, seeds: list[int], parameters: dict[str, Any], folder: str | None = None
    ) -> tuple[list[float] | None, dict[str, Any]]:
        """Return the fitness, if there is one, and each metric, with an item for each genome."""
        arguments = self._arguments(parameters, folder)
        if self.batch is None:
            return self._in_turn(genomes, seeds, arguments)

        rows = np.minimum(np.arange(self.batch), len(seeds) - 1)  # The last row fills the batch.
        if isinstance(genomes[0], dict):
            padded: Any = {name: np.array([genomes[row][name] for row in rows]) for name in genomes[0]}
        else:
            padded = np.asarray(genomes)[rows]
        fitness, metrics = self._call(padded, np.array(seeds, np.int64)[rows], arguments)
        columns = {name: self._rows(f"the metric {name}", values)[: len(seeds)].tolist() for name, values in metrics.items()}
        if fitness is None and metrics:
            return None, columns
        fitness = self._rows("the fitness", fitness)
        if fitness.size != self.batch:
            raise ValueError(f"the fitness must have one value for each of the {self.batch} rows, but its shape is {fitness.shape}")
        return fitness.ravel()[: len(seeds)].tolist(), columns

    def _in_turn(self, genomes: Any, seeds: list[int], arguments: dict[str, Any]) -> tuple[list[float] | None, dict[str, Any]]:
        """Call a function of one genome for each. No call sees what another has changed, or changes what it has returned."""
        if len(seeds) == 1:
            number, metrics = self._one(genomes[0], seeds[0], arguments)
            return None if number is None else [number], {name: [value] for name, value in metrics.items()}
        changeable = any(isinstance(value, list | dict) for value in arguments.values())
        fitness, columns = [math.nan] * len(seeds), defaultdict[str, list[Any]](lambda: [None] * len(seeds))
        without_fitness = 0
        for row, (genome, seed) in enumerate(zip(genomes, seeds, strict=True)):
            try:
                number, metrics = self._one(genome, seed, copy.deepcopy(arguments) if changeable else arguments)
            except Exception:  # noqa: BLE001, S112 - brood asks again for a genome without a fitness, and then gets the cause.
                continue
            if number is None:
                without_fitness += 1
            else:
                fitness[row] = number
            for name, value in metrics.items():
                columns[name][row] = value if isinstance(value, float | int) else json.loads(to_json(value))
        return None if without_fitness == len(seeds) else fitness, columns

    def _one(self, genome: Any, seed: int, arguments: dict[str, Any]) -> tuple[float | None, Mapping[str, Any]]:
        fitness, metrics = self._call(genome if isinstance(genome, dict) else np.array(genome), seed, arguments)
        if fitness is None and metrics:
            return None, metrics
        try:
            return float(fitness.item() if hasattr(fitness, "item") else fitness), metrics
        except (TypeError, ValueError, RuntimeError):
            raise TypeError(f"{_RETURNS}, but its fitness was {fitness!r:.80}") from None

    def _arguments(self, parameters: dict[str, Any], folder: str | None) -> dict[str, Any]:
        """Return the keyword arguments that all the genomes of a request share."""
        arguments = {name: value for name, value in parameters.items() if self.takes(name)}
        if self._seed in self._defaults:
            if self._seed in arguments:
                raise TypeError(f"brood passes {self._seed} itself, so the parameter needs another name")
        elif self._defaults.get(self._other_seed) is inspect.Parameter.empty and self._other_seed not in arguments:
            raise TypeError(self.seed_mistake(parameters))
        if "folder" in self._defaults and folder is not None:
            arguments["folder"] = folder
        elif self._defaults.get("folder") is inspect.Parameter.empty:
            arguments.setdefault("folder", None)
        return arguments

    def _call(self, genome: Any, seed: Any, arguments: dict[str, Any]) -> tuple[Any, Mapping[str, Any]]:
        if self._seed in self._defaults:
            arguments[self._seed] = seed
        returned = self._function(genome, **arguments)
        if isinstance(returned, float):
            return returned, {}
        if isinstance(returned, Mapping):
            return returned.get("fitness"), {name: value for name, value in returned.items() if name != "fitness"}
        if not isinstance(returned, tuple):
            return returned, {}
        if len(returned) != 2 or not isinstance(returned[1], Mapping):
            raise TypeError(f"{_RETURNS}, but it returned {returned!r:.80}")
        return returned[0], returned[1]

    def _rows(self, what: str, values: Any) -> Any:
        rows = np.asarray(values, np.float64)
        if rows.shape[:1] != (self.batch,):
            raise ValueError(f"{what} must have one value for each of the {self.batch} rows, but its shape is {rows.shape}")
        return rows
