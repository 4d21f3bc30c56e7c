"""The lines of the paper's figures, from the best fitness of each replication in each generation."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

from evidence import Estimate, bootstrap, ratio

# The best fitness in each generation, for each replication.
Curves = Sequence[Sequence[float]]


def final(line: Callable[[Sequence[float]], float], curves: Curves) -> float:
    """Returns the height at which a line ends: its mean over the last tenth of the generations."""
    tenth = max(1, len(curves[0]) // 10)
    return fmean(line(bests) for bests in zip(*(curve[-tenth:] for curve in curves), strict=True))


def initial(line: Callable[[Sequence[float]], float], curves: Curves) -> float:
    return line([curve[0] for curve in curves])


def top(curves: Curves) -> float:
    return final(max, curves)


def mean_best(curves: Curves) -> float:
    return final(fmean, curves)


def against(height: Callable[[Curves], float], curves: Curves, *others: Curves) -> Estimate:
    """Returns the height of one condition over the greatest of the others."""
    return bootstrap(lambda first, *rest: ratio(height(first), max(map(height, rest))), curves, *others)


def gain(curves: Curves) -> float:
    return ratio(top(curves), initial(max, curves))


def stdev(values: Sequence[float]) -> float:
    """Does what statistics.stdev does, whose exact fractions are too slow for a bootstrap.

    >>> stdev([1, 3, 5])
    2.0
    """
    mean = fmean(values)
    return math.sqrt(math.fsum((x - mean) ** 2 for x in values) / (len(values) - 1))


def spread_over_rise(curves: Curves) -> float:
    """Returns how much the deviation of the bests grows, over how much their mean does."""
    return ratio(final(stdev, curves) - initial(stdev, curves), mean_best(curves) - initial(fmean, curves))


def levels_off(curves: Curves) -> float:
    """Applies the rule of `brood compare`, which cannot be asked about resamples.

    A curve that is still changing counts as levelling off at its end.

    >>> levels_off([[min(generation, 40) for generation in range(100)]])
    38
    """
    curve = [fmean(bests) for bests in zip(*curves, strict=True)]
    n = len(curve)
    change = fmean(curve[n - n // 10 :]) - curve[0]
    for i in range(n - n // 5):
        reach = min(n // 40, i)
        if change == 0 or (fmean(curve[i - reach : i + reach + 1]) - curve[0]) / change >= 0.95:
            return i
    return n
