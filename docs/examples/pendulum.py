#!/usr/bin/env python3
"""An evaluator for brood: swing a pendulum up with a weak motor, and hold it there.

The genome holds the 20 weights of a neural network with four hidden neurons.

    brood run pendulum.yaml --evaluator pendulum='python3 pendulum.py'
"""

import hashlib
import json
import math
import random
import sys
from pathlib import Path

STEPS = 150
STEP = 0.05  # seconds
GRAVITY = 10.0  # the angular acceleration of the level pendulum, in rad/s²
FRICTION = 0.05  # per second

# An experiment pins the first version that it sees, so no edit to this file mixes into a run.
VERSION = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]


def squash(x: float) -> float:
    return x / (1 + abs(x))


def control(weights: list[float], side: float, height: float, spin: float) -> float:
    """Return the motor's command, between -1 and 1."""
    total = 0.0
    for first in range(0, len(weights), 5):
        a, b, c, bias, out = weights[first : first + 5]
        total += out * squash(a * side + b * height + c * spin / 4 + bias)
    return squash(total)


def simulate(
    weights: list[float], seed: int, motor: float
) -> tuple[float, dict[str, float]]:
    """Return the tip's mean height, less a penalty for whirling, and some metrics.

    The state is the tip's position and not an angle: + - * / and sqrt give the same
    bits on every machine, while math.sin depends on the C library.
    """
    rng = random.Random(seed)  # the only source of chance
    side, height, spin = 0.0, -1.0, 2 * rng.random() - 1
    reward = effort = upright = 0.0
    for _ in range(STEPS):
        command = control(weights, side, height, spin)
        spin += STEP * (GRAVITY * side + motor * command - FRICTION * spin)
        side, height = side + STEP * spin * height, height - STEP * spin * side
        length = math.sqrt(side * side + height * height)
        side, height = side / length, height / length
        reward += height - 0.02 * spin * spin
        effort += abs(command)
        upright += height > 0.95
    return reward / STEPS, {"upright": upright / STEPS, "effort": effort / STEPS}


def main() -> None:
    for line in sys.stdin:
        request = json.loads(line)
        motor = request["parameters"].get("motor", 5.0)  # in rad/s², like GRAVITY
        fitness, metrics = simulate(request["genome"], request["seed"], motor)
        answer = {
            "id": request["id"],
            "fitness": fitness,
            "metrics": metrics,
            "version": VERSION,
        }
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
