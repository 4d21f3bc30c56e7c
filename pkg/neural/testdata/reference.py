"""The real-valued networks in NumPy, in float64, written from the equations of docs/design/model.md.

It reads a list of cases as JSON, and prints each one's motor outputs and last weights.
"""

import json
import sys
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

Array = npt.NDArray[np.float64]


@dataclass
class Case:
    network: str
    sizes: list[int]  # inputs, hidden neurons or layers, and motors
    plastic: bool
    modulated: bool
    inside: bool
    bounds: list[float]
    genome: list[float]
    drawn: list[float]  # the first weights of a plastic network without modulation
    inputs: list[list[float]]


def take(values: list[float], *shape: int) -> Array:
    """Removes an array from the front of a list."""
    count = int(np.prod(shape))
    taken = np.array(values[:count], dtype=np.float64).reshape(shape)
    del values[:count]
    return taken


def sigmoid(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


class Layer:
    def __init__(self, case: Case, receivers: int, senders: int) -> None:
        self.case = case
        low, high = case.bounds
        self.gate = take(case.genome, receivers, 2) if case.modulated else np.zeros(0)
        self.w = take(case.drawn if case.plastic and not case.modulated else case.genome, receivers, senders)
        self.bias = take(case.genome, receivers)
        if case.network == "ctrnn":
            self.tau = 100 ** ((take(case.genome, receivers) - low) / (high - low))
        if case.plastic:
            self.rule = 2 * (take(case.genome, receivers, senders, 5) - low) / (high - low) - 1

    def learn(self, x: Array, y: Array, modulators: Array) -> None:
        if not self.case.plastic:
            return
        a, b, c, d, rate = np.moveaxis(self.rule, 2, 0)
        change = 0.1 * rate * (a * np.outer(y, x) + b * x[None, :] + c * y[:, None] + d)
        if self.case.modulated:
            change *= np.tanh(self.gate @ modulators / 2)[:, None]
        self.w = np.clip(self.w + change, self.case.bounds[0], self.case.bounds[1])


def run(case: Case) -> list[float]:
    inputs, neurons = case.sizes[0], sum(case.sizes)
    shapes = {
        "feedforward": list(zip(case.sizes[1:], case.sizes, strict=False)),
        "recurrent": [(neurons, neurons)],
        "ctrnn": [(neurons - inputs, neurons)],
    }[case.network]
    modulators = 2 if case.modulated else 0
    modulator_w, modulator_bias = take(case.genome, modulators, shapes[0][1]), take(case.genome, modulators)
    layers = [Layer(case, *shape) for shape in shapes]
    assert not case.genome, "genes are left over"

    results: list[float] = []
    state = np.zeros(shapes[0][0])
    for reading in map(np.array, case.inputs):
        x = reading
        if case.network == "recurrent":
            x = state
        if case.network == "ctrnn":
            x = np.concatenate([reading, sigmoid(state + layers[0].bias)])
        m = np.tanh(modulator_w @ x + modulator_bias)
        for layer in layers:
            if case.network == "ctrnn":
                state = state + (-state + layer.w @ x) / layer.tau
                y = sigmoid(state + layer.bias)
            elif case.network == "recurrent":
                fed = np.pad(reading, (0, neurons - inputs))
                total = layer.w @ x + layer.bias
                y = state = sigmoid(total + fed) if case.inside else sigmoid(total) + fed
            else:
                y = (sigmoid if layer is layers[-1] else np.tanh)(layer.w @ x + layer.bias)
            layer.learn(x, y, m)
            x = y
        results.extend(x[-2:])
    return [*results, *layers[-1].w.flat]


json.dump([run(Case(**case)) for case in json.load(sys.stdin)], sys.stdout)
