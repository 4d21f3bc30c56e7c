"""The 17 claims of "Static versus Plastic Controllers in Evolutionary Robotics", each as a measure and a range."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

import behaviour
from curves import Curves, against, gain, levels_off, spread_over_rise, top
from evidence import HOLDS, Estimate, Finding, Range, bootstrap, ratio
from lab import Lab
from runs import (
    GREY_CONDITIONS,
    GREY_PLASTIC,
    GREY_STATIC,
    HIDDEN_PLASTIC,
    HIDDEN_STATIC,
    LIGHT_PLASTIC,
    LIGHT_STATIC,
    TRIALS,
    Key,
    Result,
    Run,
)

# The paper's text gives no fitness at which a task counts as done.
SUCCESS = 0.5
UNCHANGED = Range(0.9, 1.1)


# A measure takes the lab, and a Result for each of a claim's conditions.
Measure = Callable[..., Estimate]


@dataclass(frozen=True)
class Claim:
    text: str
    measured_as: str
    true_for: Range
    measure: Measure
    conditions: tuple[Key, ...]
    form: str = ".2f"
    # A claim that controllers fail gradient grey says something only if others do it.
    needs_control: bool = False

    def finding(self, lab: Lab, run: Run) -> Finding:
        measured = self.measure(lab, *(run[key] for key in self.conditions))
        lacks_control = self.needs_control and not any(succeeds(run[key]) for key in GREY_CONDITIONS)
        return Finding(self.text, self.measured_as, self.true_for, measured, self.form, lacks_control)


def succeeds(result: Result) -> bool:
    return top(result.curves) >= SUCCESS and Range(SUCCESS).verdict(bootstrap(top, result.curves)) == HOLDS


def of_curves(statistic: Callable[..., float]) -> Measure:
    return lambda _, *results: bootstrap(statistic, *(result.curves for result in results))


def ratio_of(height: Callable[[Curves], float]) -> Measure:
    """Measures the first condition's height over the greatest of the others."""
    return lambda _, *results: against(height, *(result.curves for result in results))


@functools.cache
def kept_in_the_dark(lab: Lab, experiment: str, label: str) -> Estimate:
    flags = ["--condition", label, "--set", "wall_brightness=0.7", "--trials", TRIALS, "--threads", str(lab.threads)]
    champions = lab.read("test", experiment, "--each", *flags)
    return bootstrap(lambda rows: ratio(fmean(r["changed"] for r in rows), fmean(r["fresh"] for r in rows)), champions)


def wall_shares(lab: Lab, result: Result) -> tuple[list[float], list[float]]:
    """Returns how much the final champions drive along walls, and how much the unevolved ones do."""
    shares = functools.partial(behaviour.along_walls, lab, result.experiment, result.label, len(result.curves))
    return shares(), shares("--generation", "0")


def wall_gain(lab: Lab, result: Result) -> Estimate:
    return bootstrap(fmean, [evolved - unevolved for evolved, unevolved in zip(*wall_shares(lab, result), strict=True)])


def upper_start_deficit(lab: Lab, result: Result) -> Estimate:
    starts = behaviour.from_each_start(lab, result.experiment, result.label)
    return bootstrap(lambda upper, *others: min(map(fmean, others)) - fmean(upper), *starts.values())


RATIOS = tuple(
    Claim(text, measured_as, true_for, ratio_of(top), conditions)
    for text, measured_as, true_for, conditions in (
        ("Light switching: static and plastic are about 5% apart", "plastic / static", UNCHANGED, (LIGHT_PLASTIC, LIGHT_STATIC)),
        ("Gradient grey: static is about 30% higher", "static / plastic", Range(1, 1.6), (GREY_STATIC, GREY_PLASTIC)),
        (
            "With hidden neurons, plastic is about three times static",
            "plastic / static",
            Range(2, 4.5),
            (HIDDEN_PLASTIC, HIDDEN_STATIC),
        ),
        (
            "Plasticity and hidden neurons are both needed",
            "both / the better of one alone",
            Range(1.5),
            (HIDDEN_PLASTIC, GREY_PLASTIC, HIDDEN_STATIC),
        ),
        ("Hidden neurons do little for static", "with / without", Range(0.67, 1.5), (HIDDEN_STATIC, GREY_STATIC)),
    )
)

LIGHT_CLAIMS = (
    Claim(
        "Plastic levels off sooner (generation 40 against 60)",
        "generation, static − plastic",
        Range(1),
        of_curves(lambda a, b: levels_off(a) - levels_off(b)),
        (LIGHT_STATIC, LIGHT_PLASTIC),
        ".0f",
    ),
    *(
        Claim(
            f"Walls 30% darker do not change {key[1]}",
            "fresh fitness, darker / white",
            UNCHANGED,
            lambda lab, result: kept_in_the_dark(lab, result.experiment, result.label),
            (key,),
        )
        for key in (LIGHT_STATIC, LIGHT_PLASTIC)
    ),
    *(
        Claim(
            f"{key[1].capitalize()} champions follow the wall",
            "share of the way to the lamp near a wall, evolved − unevolved",
            Range(0),
            wall_gain,
            (key,),
        )
        for key in (LIGHT_STATIC, LIGHT_PLASTIC)
    ),
)

GREY_CLAIMS = (
    Claim(
        "Without hidden neurons both fail gradient grey",
        "the higher top line",
        Range(high=SUCCESS),
        of_curves(lambda a, b: max(top(a), top(b))),
        (GREY_STATIC, GREY_PLASTIC),
        needs_control=True,
    ),
    Claim(
        "Without hidden neurons, fitness improves little after the first generation",
        "top line, end / start, the larger of two",
        Range(high=1.5),
        of_curves(lambda a, b: max(gain(a), gain(b))),
        (GREY_STATIC, GREY_PLASTIC),
    ),
    Claim(
        "With hidden neurons, static still fails",
        "top line",
        Range(high=SUCCESS),
        of_curves(top),
        (HIDDEN_STATIC,),
        needs_control=True,
    ),
    Claim("With hidden neurons, plastic does the task", "top line", Range(SUCCESS), of_curves(top), (HIDDEN_PLASTIC,)),
    Claim(
        "Its fitness rises for about 120 generations",
        "generation at which it levels off",
        Range(80, 160),
        of_curves(levels_off),
        (HIDDEN_PLASTIC,),
        ".0f",
    ),
    Claim(
        "Its deviation grows, but less than its mean",
        "growth of the deviation / growth of the mean",
        Range(0, 1),
        of_curves(spread_over_rise),
        (HIDDEN_PLASTIC,),
    ),
    Claim(
        "Its best champion fails from the upper start alone",
        "fitness from the worse of the others − from there",
        Range(SUCCESS / 2),
        upper_start_deficit,
        (HIDDEN_PLASTIC,),
    ),
)

CLAIMS = RATIOS + LIGHT_CLAIMS + GREY_CLAIMS
