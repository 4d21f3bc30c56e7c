"""The open readings of the static-versus-plastic paper, and the rules that judge a claim across them.

open-readings.yaml is the design. Neither it nor these rules may be changed to suit a result.
The page names the rules that were made stricter after the design had run.
"""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from evidence import DEPENDS, FAILS, HOLDS
from lab import Row

UNCLEAR = "unclear"

# A factor decides a claim if its levels' mean scores differ by this much. See score.
DECISIVE = 1 / 3


class Reading(NamedTuple):
    """One level of each factor."""

    activation: str = "halved"
    weights: str = "redrawn"
    mutation: str = "flips"
    camera: str = "analogue"

    def acting_on(self, task: str, controller: str) -> "Reading":
        """Returns the reading with each level that has no effect on a condition set to the default."""
        reading = self if task == "light-switching" else self._replace(camera="analogue")
        if controller == "plastic":
            return reading
        return reading._replace(weights="redrawn", activation="clamped" if self.activation == "clamped" else "halved")


def reading_of(row: Row) -> Reading:
    """Returns the reading of an exported row. A key that its experiment does not sweep has the default."""
    return Reading(
        "clamped" if row.get("clamp_output") else "clipped" if row.get("clip_learning") else "halved",
        "carried" if row.get("carry_weights") else "redrawn",
        "redraws" if row.get("mutation") == 0.025 else "flips",
        "thresholded" if row.get("camera_threshold") else "analogue",
    )


def overall(verdicts: Sequence[str]) -> str:
    """Returns a claim's verdict over all readings, from its verdict under each.

    >>> [overall(v) for v in ([HOLDS, HOLDS, UNCLEAR], [HOLDS, HOLDS, FAILS], [HOLDS, UNCLEAR], [FAILS])]
    ['**holds**', '**depends on the reading**', 'unclear', '**does not hold**']
    """
    if HOLDS in verdicts and FAILS in verdicts:
        return DEPENDS
    return next((clear for clear in (HOLDS, FAILS) if 2 * verdicts.count(clear) > len(verdicts)), UNCLEAR)


def score(verdict: str) -> float:
    return {HOLDS: 1.0, FAILS: 0.0}.get(verdict, 0.5)


def deciding(verdicts: dict[Reading, str], conditions: Iterable[tuple[str, str]]) -> list[tuple[str, str, str]]:
    """Returns each factor that decides a claim on some tasks and controllers, with its best and worst level.

    A factor that cannot act on those conditions is left out: any effect of it would be an alias.

    >>> verdicts = {Reading(): FAILS, Reading(mutation="redraws", camera="thresholded"): HOLDS}
    >>> deciding(verdicts, [("gradient-grey", "static")])
    [('mutation', 'redraws', 'flips')]
    """
    acting = [reading.acting_on(*condition) for condition in conditions for reading in verdicts]
    found = []
    for i, factor in enumerate(Reading._fields):
        if len({reading[i] for reading in acting}) == 1:
            continue
        levels = dict.fromkeys(reading[i] for reading in verdicts)
        means = {level: fmean(score(v) for reading, v in verdicts.items() if reading[i] == level) for level in levels}
        best, worst = max(means, key=means.__getitem__), min(means, key=means.__getitem__)
        if means[best] - means[worst] >= DECISIVE - 1e-9:
            found.append((factor, best, worst))
    return found
