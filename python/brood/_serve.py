"""Answers the program's requests with a Python function. docs/reference/evaluators.md has the protocol."""

from __future__ import annotations

import inspect
import json
import traceback
from collections.abc import Mapping
from typing import IO, Any

import numpy as np

from ._functions import Function, batch_of
from ._program import to_json

_RETURNS = "the function must return its fitness, or that and a dict of metrics"


def serve(function: Function, version: str, requests: IO[bytes], answers: IO[bytes]) -> None:
    """Answer requests until they end."""
    call = _Call(function)
    about: dict[str, Any] = {"version": version, "accepts": {"batch": call.batch or 1, "binary": True}}
    for line in requests:
        request = json.loads(line.decode())
        batched = "seeds" in request
        genomes = _read_genomes(request, requests) if batched else [request["genome"]]
        seeds = request["seeds"] if batched else [request["seed"]]
        try:
            # For one genome brood takes bare values, whichever form its request had.
            fitness, metrics = call(genomes, seeds, request["parameters"])
            answer = to_json({"id": request["id"], "fitness": fitness, "metrics": metrics, **about})
        except Exception as error:  # noqa: BLE001 - The user gets it back.
            answer = json.dumps({"id": request["id"], "error": _describe(error), **about})
        answers.write(answer.encode(errors="replace") + b"\n")
        answers.flush()
        about = {}  # It holds for all later answers.


def _read_genomes(request: dict[str, Any], requests: IO[bytes]) -> Any:
    if "bytes" not in request:
        return request["genomes"]
    bits = request["type"] == "uint8"
    values = np.frombuffer(requests.read(request["bytes"]), np.uint8 if bits else "<f8")
    # Bits become ordinary integers, so that arithmetic on them does not wrap round. The copy is writable.
    return values.astype(np.int64 if bits else np.float64).reshape(len(request["seeds"]), -1)


def _describe(error: Exception) -> str:
    """Give an exception's traceback from the user's function on, after a line that names it."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    headline = f"{type(error).__name__}: {error}".partition("\n")[0]
    return headline + "\n" + "".join(lines) if frames is not None else "".join(lines)


class _Call:
    """Calls a function with the arguments that it names."""

    def __init__(self, function: Function) -> None:
        self.batch = batch_of(function)
        self._function = function
        try:
            arguments = list(inspect.signature(function).parameters.values())[1:]
        except ValueError:  # Some compiled functions have no signature.
            arguments = []
        self._names = {argument.name for argument in arguments}
        self._takes_any = any(argument.kind is argument.VAR_KEYWORD for argument in arguments)

    def __call__(self, genomes: Any, seeds: list[int], parameters: dict[str, Any]) -> tuple[Any, Mapping[str, Any]]:
        if self.batch is None:
            genome = genomes[0]
            fitness, metrics = self._call(np.array(genome) if isinstance(genome, list) else genome, "seed", seeds[0], parameters)
            try:
                return float(fitness), metrics
            except (TypeError, ValueError):
                raise TypeError(f"{_RETURNS}, but its fitness was {fitness!r:.80}") from None

        rows = np.minimum(np.arange(self.batch), len(seeds) - 1)  # The last row fills the batch.
        if isinstance(genomes[0], dict):
            padded: Any = {name: np.array([genomes[row][name] for row in rows]) for name in genomes[0]}
        else:
            padded = np.asarray(genomes)[rows]
        fitness, metrics = self._call(padded, "seeds", np.array(seeds, np.int64)[rows], parameters)
        return (
            self._column("the fitness", fitness, len(seeds)),
            {name: self._column(f"the metric {name}", values, len(seeds)) for name, values in metrics.items()},
        )

    def _call(self, genome: Any, seed_name: str, seed: Any, parameters: dict[str, Any]) -> tuple[Any, Mapping[str, Any]]:
        arguments = {name: value for name, value in parameters.items() if self._takes_any or name in self._names}
        if seed_name in self._names:
            if seed_name in arguments:
                raise TypeError(f"brood passes {seed_name} itself, so the parameter needs another name")
            arguments[seed_name] = seed
        returned = self._function(genome, **arguments)
        if not isinstance(returned, tuple):
            return returned, {}
        if len(returned) != 2 or not isinstance(returned[1], Mapping):
            raise TypeError(f"{_RETURNS}, but it returned {returned!r:.80}")
        return returned[0], returned[1]

    def _column(self, what: str, values: Any, wanted: int) -> Any:
        column = np.asarray(values, np.float64)
        if column.shape != (self.batch,):
            raise ValueError(f"{what} must have one value for each of the {self.batch} rows, but its shape is {column.shape}")
        return column[:wanted].tolist() if wanted > 1 else float(column[0])
