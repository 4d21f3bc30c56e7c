"""Answers the program's requests with a Python function. docs/reference/evaluators.md has the protocol."""

from __future__ import annotations

import copy
import json
import math
import sys
import traceback
from typing import IO, Any

import numpy as np

from ._call import Call, leading
from ._functions import Function, Notes
from ._program import to_json

_SERIAL_BATCH = 1024


def serve(function: Function, version: str, requests: IO[bytes], answers: IO[bytes], caller: Notes | None = None) -> None:
    """Answer requests until they end. A caller is told the first answer, to compare it with its own."""
    call = Call(function)
    accepts = {"batch": call.batch or _SERIAL_BATCH, "binary": True, "serial": call.batch is None}
    about: dict[str, Any] = {"version": version, "accepts": accepts}
    untold = caller
    checked = caller.read("parameters") if caller else None
    for line in requests:
        request = json.loads(line.decode())
        batched, parameters = "seeds" in request, request["parameters"]
        genomes = _read_genomes(request, requests) if batched else [request["genome"]]
        seeds = request["seeds"] if batched else [request["seed"]]
        if about and caller is None:  # A caller has looked for these mistakes itself.
            _warn(call, parameters)
        # The function may change what it is given.
        first = copy.deepcopy({"id": 1, "seed": seeds[0], "genome": genomes[0], "parameters": parameters}) if untold else None
        try:
            if checked is not None and (unused := [name for name in parameters if name not in checked and not call.takes(name)]):
                raise TypeError(f"the function does not name the parameter {unused[0]}, which the optimizer has given it")
            fitness, metrics = call(genomes, seeds, parameters, request.get("folder"))
            if call.batch and accepts["batch"] > (fitting := _rows_that_fit(metrics)):
                about["accepts"] = accepts = {**accepts, "batch": fitting}
            if batched:
                answer = to_json({"id": request["id"], "fitness": fitness, "metrics": metrics, **about})
            else:
                first_metrics = {name: values[0] for name, values in metrics.items()}
                answer = to_json({"id": request["id"], "fitness": fitness and fitness[0], "metrics": first_metrics, **about})
        except Exception as error:  # noqa: BLE001 - The user gets it back.
            answer = json.dumps({"id": request["id"], "error": describe(error), **about})
        else:
            if untold and math.isfinite(number := leading(fitness, metrics)):
                untold.write("answer", (to_json(first), number))
                untold = None
        answers.write(answer.encode(errors="replace") + b"\n")
        answers.flush()
        about = {}  # It holds for all later answers.


def _rows_that_fit(metrics: dict[str, Any]) -> int:
    """Return how many rows with such metrics an answer can hold. The function still gets its full batch, padded."""
    answer_bytes, number_bytes = 31 << 20, 26
    return max(1, answer_bytes // (number_bytes * (1 + sum(int(np.size(rows[0])) for rows in metrics.values()))))


def _warn(call: Call, parameters: dict[str, Any]) -> None:
    if mistake := call.seed_mistake(parameters):
        print(mistake, file=sys.stderr)
    if unused := [name for name in parameters if not call.takes(name)]:
        print(f"the function does not name the parameter {', '.join(unused)}, and so does not get it", file=sys.stderr)


def _read_genomes(request: dict[str, Any], requests: IO[bytes]) -> Any:
    if "bytes" not in request:
        return request["genomes"]
    bits = request["type"] == "uint8"
    values = np.frombuffer(requests.read(request["bytes"]), np.uint8 if bits else "<f8")
    # Bits become ordinary integers, so that arithmetic on them does not wrap round. Call copies the rows.
    return values.astype(np.int64 if bits else np.float64, copy=False).reshape(len(request["seeds"]), -1)


def describe(error: BaseException) -> str:
    """Give an exception's traceback from the user's function on, after a line that names it."""
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    headline = f"{type(error).__name__}: {error}".partition("\n")[0]
    return headline + "\n" + "".join(lines) if frames is not None else "".join(lines)
