"""Estimates with intervals, and the verdicts that follow from them."""

import math
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

HOLDS, FAILS, DEPENDS = "**holds**", "**does not hold**", "**depends on the reading**"
VACUOUS = "unclear: nothing succeeds"
RESAMPLES = 2000
Z = 1.959964  # the normal quantile of a 95% interval


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def text(self, form: str = ".2f") -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


def bootstrap(statistic: Callable[..., float], *samples: Sequence[Any]) -> Estimate:
    """Returns a statistic of independent samples, with its 95% percentile interval.

    >>> bootstrap(lambda a, b: min(a) - max(b), [5, 6], [1])
    Estimate(value=4, low=4, high=5)
    """
    draw = random.Random(0).random  # the one method whose numbers Python keeps from version to version
    resampled = sorted(
        statistic(*([sample[int(draw() * len(sample))] for _ in sample] for sample in samples)) for _ in range(RESAMPLES)
    )
    tail = RESAMPLES // 40
    return Estimate(statistic(*samples), resampled[tail], resampled[-1 - tail])


def proportion(outcomes: Sequence[bool]) -> Estimate:
    """Returns the share of true outcomes with Wilson's interval, which keeps its width at 0 and 1.

    >>> proportion([True] * 10).text(".4f")
    '1.0000 (0.7225 to 1.0000)'
    """
    n, share = len(outcomes), sum(outcomes) / len(outcomes)
    centre = (share + Z * Z / (2 * n)) / (1 + Z * Z / n)
    reach = Z * math.sqrt(share * (1 - share) / n + Z * Z / (4 * n * n)) / (1 + Z * Z / n)
    return Estimate(share, max(0.0, centre - reach), min(1.0, centre + reach))


def ratio(a: float, b: float) -> float:
    """Returns a / b, where two zeros count as equal."""
    if b == 0:
        return math.copysign(math.inf, a) if a else 1.0
    return a / b


@dataclass(frozen=True)
class Range:
    """The values of a measure for which a claim is true."""

    low: float = -math.inf
    high: float = math.inf

    def text(self) -> str:
        if self.high == math.inf:
            return f"≥ {self.low:g}"
        return f"≤ {self.high:g}" if self.low == -math.inf else f"{self.low:g} to {self.high:g}"

    def verdict(self, measured: Estimate) -> str:
        """
        >>> [Range(1, 2).verdict(Estimate(x, x - 0.2, x + 0.2)) for x in (0.5, 0.9, 1.1, 1.5)]
        ['**does not hold**', 'unclear, leans no', 'unclear, leans yes', '**holds**']
        """
        if self.low <= measured.low and measured.high <= self.high:
            return HOLDS
        if measured.high < self.low or measured.low > self.high:
            return FAILS
        return "unclear, leans " + ("yes" if self.low <= measured.value <= self.high else "no")


@dataclass(frozen=True)
class Finding:
    claim: str
    measure: str
    true_for: Range
    measured: Estimate
    form: str = ".2f"
    # Set for a claim that some controllers fail, where no other succeeds.
    lacks_control: bool = False

    def verdict(self) -> str:
        """
        >>> [Finding("", "", Range(0), Estimate(x, x, x), lacks_control=True).verdict() for x in (1, -1)]
        ['unclear: nothing succeeds', '**does not hold**']
        """
        verdict = self.true_for.verdict(self.measured)
        return VACUOUS if self.lacks_control and verdict == HOLDS else verdict


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, cells)) + " |" for cells in lines)


def judge(findings: Iterable[Finding]) -> str:
    return table(
        ["Claim", "Measure", "True for", "Measured", "Verdict"],
        ([f.claim, f.measure, f.true_for.text(), f.measured.text(f.form), f.verdict()] for f in findings),
    )


def tally(verdicts: Sequence[str]) -> str:
    """
    >>> tally([HOLDS, HOLDS, FAILS, "unclear, leans no"])
    '2 hold, 1 does not, and 1 is unclear'
    """
    holds, fails, depends = (verdicts.count(verdict) for verdict in (HOLDS, FAILS, DEPENDS))
    counts = [
        (holds, "holds", "hold"),
        (fails, "does not", "do not"),
        (depends, "depends on the reading", "depend on the reading"),
        (len(verdicts) - holds - fails - depends, "is unclear", "are unclear"),
    ]
    *first, last = (f"{n} {one if n == 1 else many}" for n, one, many in counts if n or one in ("holds", "does not"))
    return f"{', '.join(first)}, and {last}"
