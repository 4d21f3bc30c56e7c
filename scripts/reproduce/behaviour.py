"""What the robots do, measured on replays."""

import csv
import functools
import itertools
import math
from statistics import fmean

from lab import Lab

# Where the centre of a robot in the light-switching room comes within infrared range of a wall, in mm.
NEAR_X, NEAR_Y = 300 - 27.5 - 45, 200 - 27.5 - 45
STARTS = {"upper": "0,240,0", "left": "-240,0,0", "lower": "0,-240,0"}
EPOCHS_PER_START = 20
GAMES = 10


def replayed(lab: Lab, *args: str) -> list[dict[str, str]]:
    return list(csv.DictReader(lab.text("replay", *args, "--format", "csv", "--data", lab.data).splitlines()))


@functools.cache
def along_walls(lab: Lab, name: str, condition: str, replications: int, *flags: str) -> list[float]:
    """Returns the share of the distance to the first fitness that each champion drives near a wall."""
    shares = []
    for replication in range(replications):
        cycles = replayed(lab, name, "--condition", condition, "--replication", str(replication), *flags)
        near = driven = 0.0
        for _, epoch in itertools.groupby(cycles, key=lambda cycle: cycle["epoch"]):
            way = itertools.takewhile(lambda cycle: float(cycle["fitness"]) == 0, epoch)
            for before, (x, y) in itertools.pairwise((float(cycle["x"]), float(cycle["y"])) for cycle in way):
                step = math.dist(before, (x, y))
                driven += step
                near += step * (abs(x) > NEAR_X or abs(y) > NEAR_Y)
        shares.append(near / driven if driven else 0.0)
    return shares


@functools.cache
def from_each_start(lab: Lab, name: str, condition: str) -> dict[str, list[float]]:
    """Returns the best champion's fitness in some epochs from each of gradient grey's starts."""
    return {
        start: [
            lab.read("replay", name, "--condition", condition, f"--start={pose}", "--seed", str(seed))[0]["fitness"]
            for seed in range(2 if lab.small else EPOCHS_PER_START)
        ]
        for start, pose in STARTS.items()
    }


def spreads(lab: Lab, team: str) -> list[float]:
    """Returns the mean distance between team-mates in each of some games against the control team."""

    def spread(step: dict[str, str]) -> float:
        robots = [(float(step[f"team_{i}_x"]), float(step[f"team_{i}_y"])) for i in range(4)]
        return fmean(math.dist(a, b) for a, b in itertools.combinations(robots, 2))

    return [
        fmean(map(spread, replayed(lab, "--team", team, "--seed", str(seed), "--points", "1" if lab.small else "5")))
        for seed in range(GAMES)
    ]
